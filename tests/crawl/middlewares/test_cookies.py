"""Cookies stay with their dataset and their site."""

import pytest

from crawlerhub.crawl.state.cookies import PER_DOMAIN, Cookies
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
    assert cookies.header(url) == b"own=1; site=1"
    assert cookies.header("http://shop.example.co.uk/") == b"site=1"


@pytest.mark.usefixtures("handler")
def test_a_cookie_is_sent_back_in_the_same_bytes(project, site):
    pair = "city=北京".encode("gbk").decode("latin-1") + "\xa0é"
    site["/"] = Reply(page("index", "/next"), headers={"Set-Cookie": f"{pair}; Max-Age=3600.0"})
    site["/next"] = page("next")
    project.rule("bytes", rule(site.url))
    project.crawl("bytes")
    assert site.hits("/next")[0].headers["Cookie"] == pair


HOME = "http://shop.test/a/b"


@pytest.mark.parametrize(
    ("source", "lines", "target", "sent"),
    [
        (
            HOME,
            ["a=1; Max-Age=3600.0", "b=2; Max-Age=", "c=3; Expires=never"],
            HOME,
            "a=1; b=2; c=3",
        ),
        (HOME, ["a=1; Domain=", "b=2; Version=1; Port=1", "$c=3"], HOME, "a=1; b=2; $c=3"),
        (
            HOME,
            ["expires=1", "bare", ' q = "x y" ', "e=", "=", "n=\0"],
            HOME,
            'expires=1; bare; q="x y"; e=',
        ),
        ("http://intranet/", ["a=1; Domain=intranet"], "http://intranet:81/", "a=1"),
        ("http://localhost/", ["a=1; Domain=.LOCALHOST"], "http://localhost/", "a=1"),
        ("http://[::1]:81/", ["a=1", "b=2; Domain=[::1]"], "http://[::1]:82/", "a=1; b=2"),
        (
            "http://10.0.0.1/",
            ["a=1; Domain=0.0.1", "b=2; Domain=10.0.0.1"],
            "http://10.0.0.1/",
            "b=2",
        ),
        (HOME, ["a=1", "b=2; Domain=shop.test"], "http://www.shop.test/a/", "b=2"),
        (HOME, ["a=1; Domain=hop.test", "b=2; Domain=www.shop.test"], HOME, ""),
        ("http://github.io/", ["a=1; Domain=github.io"], "http://me.github.io/", ""),
        (HOME, ["a=1", "a=2; Domain=shop.test"], HOME, "a=2"),
        (HOME, ["a=1", "a=; Expires=Thu, 01-Jan-70 00:00:01 GMT"], HOME, ""),
        (HOME, ["a=1", "a=; expires=Thursday, 1 January 1970 0:0:0 UTC"], HOME, ""),
        (HOME, ["a=1", "a=; Expires=Mon, 01-Jan-0001 00:00:00 GMT"], HOME, ""),
        (HOME, ["a=1", "a=; Expires=Sun Nov  6 08:49:37 1994"], HOME, ""),
        (
            HOME,
            ["a=1; Expires=01-Jan-69 00:00:00", "b=2; Expires=31 Feb 1999 0:0:0"],
            HOME,
            "a=1; b=2",
        ),
        (HOME, ["a=1", "a=; Max-Age=-1", "b=2; Max-Age=99; Expires=1 Jan 1999 0:0:0"], HOME, "b=2"),
        (
            HOME,
            ["a=1; Path=/", "b=2", "c=3; Path=/a/b", "d=4; Path=x", "b=5"],
            HOME,
            "c=3; b=5; d=4; a=1",
        ),
        (HOME, ["a=1", "b=2; Path=/"], "http://shop.test/ab", "b=2"),
        (HOME, ["a=1; Secure", "b=2; secure=no"], HOME, ""),
        (HOME, ["a=1; Secure"], "https://shop.test/a?x", "a=1"),
    ],
)
def test_cookies_are_kept_and_sent_as_rfc_6265_says(source, lines, target, sent):
    cookies = Cookies()
    cookies.keep(source, [line.encode() for line in lines])
    assert cookies.header(target).decode() == sent


def test_a_site_that_sets_ever_new_cookies_loses_the_oldest():
    cookies = Cookies()
    for number in range(PER_DOMAIN + 5):
        cookies.keep(HOME, [b"session=1", b"n%d=1" % number])
    assert cookies.header(HOME).startswith(b"session=1; n6=1")
