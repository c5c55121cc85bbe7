"""One page, fetched as a crawl would fetch it."""

import json

from tests.crawl.helpers import rule
from tests.crawl.render.helpers import rendered, scripted
from tests.crawl.tinyproxy import via
from tests.sites import redirect


def test_try_logs_in_takes_the_proxy_renders_and_stores_nothing(project, site, proxies):
    site["/login"] = lambda hit: (
        '<form method="post"><input name="user"></form>'
        if hit.method == "GET"
        else redirect("/a", cookie=f"user={hit.form['user']}")
    )
    site["/a"], site["/me"] = scripted("get('/me').then(add)"), lambda hit: hit.cookies["user"]
    login = {"url": f"{site.url}/login", "form": {"user": "ann"}, "check": "ul"}
    proxy = proxies("one").start()
    project.rule("js", rendered(site, {"a": {}}, proxies=proxy.url) | {"login": login})
    project.settings("print('from the settings'); FEEDS = {'feed.jsonl': {'format': 'jsonl'}}")
    result = project.cli("try", "js", f"{site.url}/a", "--json")

    assert json.loads(result.out[result.out.index("{") :])["items"][0]["rows"] == ["ann"]
    assert {via(hit) for hit in site.log} == {"one"}
    assert not (project.folder / ".crawlerhub").exists()
    assert not (project.folder / "feed.jsonl").exists()


def test_try_says_why_a_crawl_would_not_fetch_a_page(project, site):
    site["/robots.txt"] = "User-agent: *\nDisallow: /"
    project.rule("shop", rule(site.url))
    result = project.cli("try", "shop", f"{site.url}/a", status=1)
    assert f"cannot fetch {site.url}/a: forbidden by robots.txt." in result.err
    assert not site.hits()
