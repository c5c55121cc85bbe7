"""A page loses its tokens, and only the links in which the site has put one get it back."""

import json

import pytest

from crawlerhub.crawl.state.echoes import Echoes
from crawlerhub.extract import Page
from crawlerhub.rules import Link, absolute
from crawlerhub.rules.base.templates import conceal, reveal
from crawlerhub.rules.base.tokens import Tokens

BASE = "http://a.test/"


def hide(body, url=BASE, value="old-token"):
    tokens, page = Tokens(), Page(url, body.encode(), "", Link(url, "p"))
    tokens.add("login.t", value)
    (echoes := Echoes(tokens)).hide(page, url)
    return echoes, page


def sent(echoes, link):
    return reveal(echoes.restore(link), {"login.t": "new"})


@pytest.mark.parametrize(
    ("body", "found", "expected"),
    [
        ('<a href="a?x=1&amp;t=old-token#top">', "a?x=1&t=${login.t}#top", "a?x=1&t=new"),
        (r'{"next": "\/a?x=1\u0026t=old-token"}', "/a?x=1&t=${login.t}", "a?x=1&t=new"),
        ('<a href="/old-token/a">', "/${login.t}/a", "new/a"),
        ('"/a?t=old-token&u=${login.t}"', "/a?t=${login.t}&u=${login.t}", "a?t=new&u=${login.t}"),
        ('"/a?t=old-token" "/b?t=${login.t}"', "/b?t=${login.t}", "b?t=${login.t}"),
        ('"/a?t=old-token" "/a?t=&#36;{login.t}&b"', "/a?t=${login.t}&b", "a?t=${login.t}&b"),
    ],
)
def test_a_link_gets_the_current_token_only_where_the_site_has_put_one(body, found, expected):
    echoes, page = hide(body)
    assert b"old-token" not in page.body
    assert sent(echoes, Link(absolute(found, BASE), "p")).url == BASE + expected


def test_a_relative_link_keeps_the_token_in_its_pages_path():
    echoes, page = hide("", f"{BASE}old-token/1")
    assert page.url == BASE + "${login.t}/1"
    link = Link(absolute("2?q=${login.t}", page.url), "p")
    assert sent(echoes, link).url == BASE + "new/2?q=${login.t}"


def test_a_links_body_stays_text_and_its_secret_stays_hidden(monkeypatch):
    monkeypatch.setenv("CRAWLERHUB_SECRET_KEY", "login")
    echoes, _ = hide('"/a?t=old-token&k=login"')
    link = Link(BASE + "a?t=${login.t}&k=login", "p")
    assert echoes.restore(conceal(link)).url == BASE + "a?t=${login.t}&k=${secret.KEY}"
    posted = sent(echoes, link._replace(extra={"body": "${secret.KEY}"}))
    assert (posted.url, posted.extra) == (BASE + "a?t=new&k=login", {"body": "${secret.KEY}"})


def test_json_stays_valid_when_the_token_is_a_number():
    _, page = hide('{"a": 12345678, "b": "x, 12345678", "c": 123456789}', value="12345678")
    assert json.loads(page.body) == {"a": "${login.t}", "b": "x, ${login.t}", "c": 123456789}
