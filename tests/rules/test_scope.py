from crawlerhub.rules import scope
from tests.rules.helpers import rule


def allowed(loaded, hosts: list[str], **options) -> list[str]:
    return [host for host in hosts if loaded.refusal(f"http://{host}/", **options) is None]


def test_the_default_scope_is_the_hosts_of_start_and_added_urls():
    loaded = rule(
        """
        start:
          - https://www.a.test/{1..9000000}
          - {url: 'http://${city}.test:{81..82}/', for: {city: [b, c]}}
          - file: urls.txt
        """,
        files={"urls.txt": "http://d.test/\nhttp://e.test/"},
    )
    inside = ["a.test", "www.a.test", "b.test:81", "www.c.test:82", "e.test", "added.test"]
    outside = ["sub.a.test", "a.test:81", "b.test", "b.test:83", "a.test@x.test", "aa.test"]
    assert allowed(loaded, inside + outside, added="added.test".__eq__) == inside


def test_listed_hosts_replace_the_default():
    loaded = rule("""
        start: http://s.test/
        scope: {hosts: ['*.A.test', www.b.test, 'c.test:81', 'https://d.test/', bücher.test]}
        """)
    inside = ["a.test", "x.y.a.test:9", "b.test:9", "c.test:81", "d.test", "xn--bcher-kva.test"]
    outside = ["s.test", "xa.test", "a.test.x.test", "x.b.test", "c.test", "added.test"]
    assert allowed(loaded, inside + outside, added=lambda host: True) == inside


def test_a_star_allows_every_host():
    assert allowed(rule("scope: {hosts: '*'}"), ["a.test:9"]) == ["a.test:9"]


def test_each_refusal_has_its_reason():
    loaded = rule("scope: {hosts: a.test, allow: [/p/, '/(x|xx)+$'], deny: print}")
    urls = ["a.test/p/1", "b.test/p/1", "a.test/p/1?print", "a.test/q", f"a.test/{'x' * 99}!"]
    assert [loaded.refusal(f"http://{url}") for url in urls] == [
        None,
        scope.OTHER_HOST,
        scope.DENIED,
        scope.NOT_ALLOWED,
        scope.RUNAWAY,
    ]
