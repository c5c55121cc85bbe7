import pytest

from crawlerhub.rules.base.templates import reveal_text
from tests.rules.helpers import rule

SHOP = """
params: {shop: a, unused: b}
fetch: {delay: 1}
pages:
  p:
    fields: {title: h1, shop: {value: '${shop}'}}
    revisit: 1d
  q: {each: li}
"""


@pytest.mark.parametrize(
    ("old", "new", "page_changes", "field_changes"),
    [
        ("delay: 1", "delay: 2", False, False),
        ("1d", "2d", False, False),
        ("each: li", "each: tr", False, False),
        ("unused: b", "unused: c", False, False),
        ("shop: a", "shop: z", True, False),
        ("revisit: 1d", "follow: a", True, False),
        ("delay: 1", "render: true", True, False),
        ("h1", "h2", True, True),
        ("revisit: 1d", "each: li", True, True),
    ],
)
def test_a_signature_changes_only_with_what_is_extracted(old, new, page_changes, field_changes):
    before, after = rule(SHOP), rule(SHOP.replace(old, new))
    fields = before.field_signature("p", "title"), after.field_signature("p", "title")
    assert (before.signature("p") != after.signature("p")) is page_changes
    assert (fields[0] != fields[1]) is field_changes


def test_a_page_type_overrides_only_the_fetch_keys_it_names():
    loaded = rule("""
        fetch: {delay: 2, retries: 0, headers: {Accept: a, X: x}}
        pages: {p: {fetch: {delay: 0.25, headers: {accept: b}}}, q: {}}
        """)
    own, top = loaded.fetch_for("p"), loaded.fetch_for("q")
    assert (own.delay, own.retries, own.headers) == (0.25, 0, {"X": "x", "accept": "b"})
    assert (top.delay, top.headers) == (2, {"Accept": "a", "X": "x"})


def test_headers_keep_secrets_for_the_worker_and_an_override_names_none(monkeypatch):
    monkeypatch.setenv("CRAWLERHUB_SECRET_KEY", "hidden")
    text = "params: {a: x}\nfetch: {headers: {A: '${a} ${secret.KEY}'}}"
    header = rule(text, {"a": "${secret.KEY}"}).fetch_for("p").headers["A"]
    assert "hidden" not in header
    assert reveal_text(header) == "${secret.KEY} hidden"


@pytest.mark.parametrize(
    ("text", "sticky"),
    [
        ("pages: {p: {follow: {css: a}, next: a}}", False),
        ("login: {url: 'http://a.test', check: a}", True),
        ("pages: {p: {next: [a, {submit: form}]}}", True),
        ("pages: {p: {fetch: {session: sticky}}}", True),
    ],
)
def test_a_session_makes_a_run_sticky(text, sticky):
    assert rule(text).sticky is sticky


def test_a_task_is_public_unless_a_start_url_is_private():
    assert rule("start: http://a.test/").public
    assert not rule("start: [http://a.test/, http://127.0.0.1:8000/]").public
