"""Requests are sent as the rule describes them, and secrets go only where they belong."""

import json

import pytest

from tests.crawl.helpers import TITLED, rule, titles
from tests.sites import Reply, page, redirect

KEY = "k3y-of-mine"


@pytest.mark.usefixtures("handler")
def test_the_server_sees_what_the_rule_says(project, site):
    site["/"] = Reply(page("index", "/below"), headers={"Set-Cookie": "theme=dark"})
    site["/form"], site["/kept"] = redirect("/kept", 307), redirect("/seen", 303)
    site["/*"] = lambda hit: page(hit.path)
    start = [
        {"url": f"{site.url}/form", "form": {"q": "a&b é"}},
        {"url": f"{site.url}/json", "method": "PUT", "body": {"n": 1, "q": 'say "é"'}},
    ]
    headers = {"Cookie": "consent=yes", "accept-language": "de", "User-Agent": "ruled"}
    project.rule("ask", rule(site.url, *start, headers=headers, cookies={"theme": "light"}))
    project.crawl("ask")

    (first,), (below,), (kept,), (seen,), (put,) = map(
        site.hits, ["/", "/below", "/kept", "/seen", "/json"]
    )
    assert first.cookies == {"consent": "yes", "theme": "light"}
    assert below.cookies == {"consent": "yes", "theme": "dark"}
    assert first.headers.get_all("Accept-Language") == ["de"]
    assert first.headers["User-Agent"] == "ruled"
    assert (first.headers["Referer"], below.headers["Referer"]) == (None, f"{site.url}/")
    assert (kept.method, kept.form) == ("POST", {"q": "a&b é"})
    assert (seen.method, seen.body, seen.headers["Content-Type"]) == ("GET", b"", None)
    assert (put.method, json.loads(put.body)) == ("PUT", {"n": 1, "q": 'say "é"'})
    assert put.headers["Content-Type"] == "application/json"


@pytest.mark.usefixtures("handler")
def test_secrets_reach_their_host_and_nothing_else(project, site, sites):
    other = sites()
    other["/*"] = page("other")
    site["/api"] = lambda hit: page("api", f"/more?key={hit.query['key']}", f"/bad?key={KEY}")
    site["/more"] = page("more")
    site["/away"] = redirect(f"{other.url}/landed")
    site["/post"] = redirect(f"{other.url}/posted", 307)
    site["/bad"] = redirect(f"{other.url}/?key={KEY}")
    start = [
        site.url + "/api?key=${secret.KEY}",
        f"{site.url}/away",
        {"url": f"{site.url}/post", "form": {"key": "${secret.KEY}"}},
    ]
    headers = {"X-Key": "${secret.KEY}", "Authorization": "Bearer open", "X-Plain": "yes"}
    scope = {"scope": {"hosts": ["127.0.0.1"]}, "archive": "all"}
    project.rule(
        "api", rule(*start, pages={"page": TITLED}, headers=headers, cookies={"a": "b"}) | scope
    )
    result = project.crawl("api", "-L", "DEBUG", env={"CRAWLERHUB_SECRET_KEY": KEY})

    assert titles(project.items("api")) == ["api", "more", "other"]
    assert site.hits("/more")[0].query == {"key": KEY}
    assert {hit.headers["X-Key"] for hit in site.log} == {KEY}
    assert [hit.path for hit in other.log] == ["/robots.txt", "/landed"]
    for hit in other.log:
        assert {"X-Key", "Authorization", "Cookie", "X-Plain"} & set(hit.headers) == {"X-Plain"}
    assert KEY not in result.err
    assert not any(
        KEY.encode() in path.read_bytes() for path in project.folder.glob(".crawlerhub/*")
    )
