import pytest
from ada_url import normalize_url
from hypothesis import given, settings
from hypothesis import strategies as st

from crawlerhub.rules import absolute, host_of, is_private, scope_host


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("\n ..\\p 1 ", "http://a.test/p%201"),
        ("//Bücher.test:80/书", "http://xn--bcher-kva.test/%E4%B9%A6"),
        ("?p=2#top", "http://a.test/cat/list?p=2#top"),
    ],
)
def test_a_link_is_resolved_as_in_a_browser(text, url):
    assert absolute(text, "http://a.test/cat/list") == url


@pytest.mark.parametrize("text", ["mailto:a@a.test", "http://[x]/", "/" + "x" * 9000, "\ud800"])
def test_what_cannot_be_fetched_is_a_value_error(text):
    with pytest.raises(ValueError, match=r"URL|longer"):
        absolute(text, "http://a.test/")


def test_a_host_name_that_no_index_could_hold_is_no_link():
    with pytest.raises(ValueError, match="host name longer"):
        absolute(f"//{'a.' * 2000}test/", "http://a.test/")


@pytest.mark.parametrize(
    ("url", "polite", "scoped"),
    [
        ("https://www.a.test/x@y", "www.a.test:443", "a.test"),
        ("http://u:p@a.test:81?x", "a.test:81", "a.test:81"),
        ("http://[::1]/", "[::1]:80", "[::1]"),
    ],
)
def test_hosts_for_politeness_and_scope(url, polite, scoped):
    assert (host_of(url), scope_host(url)) == (polite, scoped)


def test_private_hosts_are_told_by_their_spelling_alone():
    private = ["localhost:1", "a.localhost.", "0x7f.1", "10.0.0.1", "169.254.0.9", "0.0.0.0"]
    private += ["[::1]:80", "[fd00::1]", "[::ffff:127.0.0.1]", "a.test@192.168.0.1"]
    public = ["a.test", "localhost.a.test", "8.8.8.8", "[2606:4700::1]", "host1"]
    assert [h for h in private + public if is_private(absolute(f"http://{h}/"))] == private


def _written(*parts):
    return st.lists(st.sampled_from(parts), max_size=5).map("".join)


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(
    _written("a", "b.", ".", "xn--", "0x1", "1", "-", "A", ":80"),
    _written("/", "a", ".", "..", "%2e", "~", "?", "=", "%", "'", "_"),
)
def test_the_shortcut_for_plain_urls_agrees_with_the_parser(host, rest):
    text = f"http://{host}/{rest}"
    try:
        expected = normalize_url(text)
    except ValueError:
        with pytest.raises(ValueError, match="not a valid URL"):
            absolute(text)
    else:
        assert absolute(text) == expected
