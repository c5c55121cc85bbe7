"""A rule's request hook and its meta reach every request, and get round no guard."""

import hmac
import json

import pytest

from tests.crawl.helpers import TITLED, rule, titles
from tests.sites import Reply, page, redirect

HOOKS = """
    import hmac, json
    import crawlerhub

    @crawlerhub.hook("sign")
    def sign(request):
        path = "/" + request.url.split("/", 3)[3]
        if path == "/broken":
            raise KeyError("no key")
        if path in request.meta["moves"]:
            return request.replace(url=request.meta["moves"][path])
        signed = path.encode() + request.body + request.headers["X-Key"]
        request.headers["X-Meta"] = json.dumps([request.meta["crawlerhub"], request.meta["add"]])
        return request.replace(url=f"{request.url}?sig={hmac.new(b'k', signed, 'md5').hexdigest()}")
"""


@pytest.mark.usefixtures("handler")
def test_a_hook_signs_each_hop_and_retry(project, sites):
    site, other = sites(), sites()
    moves = {
        "/old": f"{site.url}/new",
        "/far": f"{other.url}/",
        "/sly": f"{site.url}/denied",
        "/shy": f"{site.url}/hidden",
        "/local": (project.folder / "scrapy.cfg").as_uri(),
    }
    site["/robots.txt"] = "User-agent: *\nDisallow: /hidden"
    site["/"] = page("index", "/hop", "/flaky", "/broken", *moves)
    site["/hop"], site["/flaky"] = redirect("/landed"), [Reply(status=500), page("flaky")]
    site["/*"] = lambda hit: page(hit.path)
    post = {"url": f"{site.url}/post", "body": {"a": 1}, "to": "own"}
    pages = {"page": TITLED, "own": TITLED | {"fetch": {"meta": {"add": "${secret.KEY}"}}}}
    headers = {"X-Key": "${secret.KEY}", "X-Null": "${last_run | upper}", "X-Sum": "${n + 1}"}
    meta = {"add": {"n": "${n}"}, "moves": moves}
    more = {"hooks": {"request": "sign"}, "params": {"n": 2}, "scope": {"deny": "denied"}}
    project.rule("api", rule(site.url, post, pages=pages, headers=headers, meta=meta) | more)
    project.write("hooks.py", HOOKS)
    project.crawl("api", env={"CRAWLERHUB_PLUGINS": "hooks", "CRAWLERHUB_SECRET_KEY": "hush"})

    items, urls = project.items("api"), project.urls("api")
    assert titles(items) == ["/landed", "/new", "/post", "flaky", "index"]
    paths = {item["_url"].removeprefix(site.url) for item in items}
    assert paths == {"/", "/landed", "/old", "/post", "/flaky"}
    for hit in site.log:
        signature = hmac.new(b"k", hit.path.encode() + hit.body + b"hush", "md5").hexdigest()
        assert hit.target in (f"{hit.path}?sig={signature}", "/new")
        assert (hit.headers["X-Null"], hit.headers["X-Sum"]) == (None, "3")
    assert [json.loads(site.hits(path)[0].headers["X-Meta"]) for path in ("/", "/post")] == [
        [{"task": "api", "run": 1, "page": "page"}, {"n": 2}],
        [{"task": "api", "run": 1, "page": "own"}, "hush"],
    ]
    assert urls["/broken"].reason == "the request hook sign failed: KeyError: 'no key'"
    assert "not an http(s) URL" in urls["/local"].reason
    assert {urls[path].state for path in ("/far", "/sly", "/shy")} == {"skipped"}
    assert not (other.log or site.hits("/denied") or site.hits("/hidden"))
