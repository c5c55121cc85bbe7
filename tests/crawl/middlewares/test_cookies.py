"""Cookies stay with their dataset and their site."""

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from crawlerhub.crawl.middlewares.cookies import keep
from crawlerhub.rules import RuleFolder
from tests.crawl.helpers import rule
from tests.programs import wait_for
from tests.sites import Reply, page


def test_one_worker_keeps_the_cookies_of_datasets_apart(project, site):
    site["/set/*"] = lambda hit: Reply(
        page("set", "/show"), headers={"Set-Cookie": f"{hit.path[5:]}=1; Path=/"}
    )
    site["/show"] = page("show")
    project.rule("jar", rule(site.url + "/set/${name}") | {"params": {"name": "a"}})
    with project.hub() as hub:
        hub.publish(RuleFolder(project.folder / "rules").read("jar"))
        project.start_crawl(None)
        for name in "bc":
            run = hub.start("jar", {"name": name})
            wait_for(lambda run=run: hub.run(run).state == "finished", "the run")
    assert [hit.cookies for hit in site.hits()] == [{}, {"b": "1"}, {}, {"c": "1"}]


def test_a_cookie_for_a_public_suffix_is_refused():
    jar, request = CookieJar(), Request("http://www.example.co.uk/")
    cookies = ["own=1", "site=1; Domain=example.co.uk", "wide=1; Domain=co.uk"]
    keep(jar, request, Response(request.url, headers={"Set-Cookie": cookies}))
    assert {cookie.name for cookie in jar} == {"own", "site"}
