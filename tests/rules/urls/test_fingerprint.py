import pytest

from crawlerhub.rules import Link
from tests.rules.helpers import rule

URL = "http://a.test/p?a=1&b=x%20y,z"


@pytest.mark.parametrize(
    "spelling",
    [
        "HTTP://A.test:80/q/../%70?a=1&b=x y%2cz",
        "http://a.test/p?b=x+y,z&&a=1#top",
        "http://a.test/p;JSESSIONID=A1?a=1&utm_source=x&b=x%20y,z&PHPSESSID=2&gclid",
        "http://a.test/(S(abc123))/p?a=1&b=x%20y,z&sort_by=name&%E6%9D%A5%E6%BA%90=1",
    ],
)
def test_spellings_of_one_url_share_a_key(spelling):
    loaded = rule("scope: {ignore_params: ['sort_*', 来源]}")
    assert loaded.key(Link(spelling, "", {"a": 1}, 5)) == loaded.key(Link(URL, "p"))


def test_different_requests_have_different_keys():
    urls = ["/p", "/p/", "/P", "/a%2Fb", "/a/b", "/p?sid=1", "/p?a=1&a=2", "/p?a=2&a=1"]
    urls += ["/p?a=1%26a=2", "/p?a=%2B", "/p?a=+", "/p?utm=1"]
    extras = [
        {"method": "POST"},
        {"method": "POST", "form": [["a", "1"]]},
        {"method": "POST", "form": [["a", "2"]]},
        {"method": "POST", "body": {"a": 1}},
        {"sitemap": True},
    ]
    links = [Link(f"http://a.test{url}", "p") for url in urls] + [Link(URL, "p"), Link(URL, "q")]
    links += [Link(URL, "p", extra=extra) for extra in extras]
    links += [Link(URL, "p", {"city": city}, extra={"distinct": ["city"]}) for city in "xy"]
    assert len(set(map(rule("").key, links))) == len(links)


def test_paging_state_is_no_part_of_a_key():
    key = rule("").key
    assert key(Link(URL, "p", extra={"paging": {"n": 1}, "method": "GET"})) == key(Link(URL, "p"))


def test_fragments_count_when_the_scope_keeps_them():
    assert rule("scope: {keep_fragments: true}").normalise("http://a.test/?#/x").endswith("/#/x")
