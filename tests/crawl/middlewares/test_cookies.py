"""Cookies stay with their dataset and their site."""

import pytest

from crawlerhub.crawl.state.cookies import Cookies
from crawlerhub.rules import RuleFolder
from tests.crawl.helpers import rule
from tests.programs import wait_for
from tests.sites import Reply, page


@pytest.mark.usefixtures("handler")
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
    cookies, url = Cookies(), "http://me:secret@www.example.co.uk/"
    cookies.keep(url, [b"own=1", b"site=1; Domain=example.co.uk", b"wide=1; Domain=co.uk"])
    assert {cookie.name for cookie in cookies.near(url)} == {"own", "site"}
    assert cookies.header("http://shop.example.co.uk/") == b"site=1"
