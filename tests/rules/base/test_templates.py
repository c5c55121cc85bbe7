import json
from urllib.parse import parse_qsl, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawlerhub.errors import UsageError
from crawlerhub.rules.base.templates import build_link, expand, redact, reveal, reveal_text

SECRET = 'p&ss "w"/é'
BASE = "http://a.test/list/"


@pytest.fixture(autouse=True, scope="module")
def secret():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CRAWLERHUB_SECRET_KEY", SECRET)
        yield


def test_plain_text_takes_values_once_and_no_secret():
    values = {"a": "${b}", "b": 0, "c": None}
    assert expand("${a} ${b}${c} $${a} $a${secret.KEY}", values) == "${b} 0 ${a} $a"


@pytest.mark.parametrize(
    ("template", "value", "url"),
    [
        ("/s?q=${value}", "a&b=c #é", "/s?q=a%26b%3Dc%20%23%C3%A9"),
        ("${value}", "/p?id=1&x=2", "/p?id=1&x=2"),
        ("${value}&n=${value}", "?p=2", "/list/?p=2&n=%3Fp%3D2"),
        ("/tag/${value}/top", "C# why? 5%", "/tag/C%23%20why%3F%205%25/top"),
        ("/${value}", "a/b?id=3", "/a/b?id=3"),
    ],
)
def test_a_value_is_encoded_for_its_place_in_a_url(template, value, url):
    assert build_link(template, "p", {"value": value}, base=BASE).url == f"http://a.test{url}"


@pytest.mark.parametrize(
    ("body", "sent"),
    [
        ({"n": "${n}", "in": ["${q}!"]}, {"n": 2, "in": ['a"<&!']}),
        ('{"q": "${q}", "r": ${q}, "n": ${n}}', r'{"q": "a\"<&", "r": "a\"<&", "n": 2}'),
        ("q=${q}&n=${n}", "q=a%22%3C%26&n=2"),
        ("<q>${q}</q>", "<q>a&quot;&lt;&amp;</q>"),
        ("find ${q}", 'find a"<&'),
    ],
)
def test_a_value_is_encoded_for_the_kind_of_body(body, sent):
    link = build_link(BASE, "p", {"q": 'a"<&', "n": 2}, body=body)
    assert link.extra == {"method": "POST", "body": sent}


def test_a_form_is_posted_as_pairs_or_with_get_joins_the_query():
    form = {"q": "${q}", "tag": [1, True]}
    posted = build_link(BASE, "p", {"q": "a b"}, form=form)
    got = build_link(f"{BASE}?x=1", "p", {"q": "a b"}, form=form, method="get")
    assert posted.extra == {"method": "POST", "form": [["q", "a b"], ["tag", "1"], ["tag", "true"]]}
    assert (got.url, got.extra) == (f"{BASE}?x=1&q=a%20b&tag=1&tag=true", None)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(st.sampled_from(["$", "{", "}", "${secret.KEY}", "secret.KEY", '"', "\\", "&"])))
def test_scraped_text_stays_text_beside_a_secret(pieces):
    scraped, both = "".join(pieces), "${value}${secret.KEY}"
    values = {"value": scraped}
    links = [
        build_link(f"{BASE}?q={both}", "p", values, form={"q": both}),
        build_link(BASE, "p", values, body={"q": both}),
        build_link(BASE, "p", values, body=f'{{"q": "{both}"}}'),
    ]
    assert "p&ss" not in repr(links)
    form, data, text = map(reveal, links)
    wanted = {"q": scraped + SECRET}
    assert dict(parse_qsl(urlsplit(form.url).query)) == dict(form.extra["form"]) == wanted
    assert data.extra["body"] == json.loads(text.extra["body"]) == wanted


def test_a_link_whose_rule_names_no_secret_is_never_filled_in():
    link = build_link("${value}", "p", {"value": "?k=${secret.KEY}"}, base=BASE)
    assert reveal(link).url == f"{BASE}?k=${{secret.KEY}}"


def test_only_secret_variables_are_read(monkeypatch):
    monkeypatch.setenv("OTHER", "private")
    assert reveal_text("${secret.KEY}${OTHER}${token}", {"token": "!"}) == f"{SECRET}!"
    with pytest.raises(UsageError, match="set the variable CRAWLERHUB_SECRET_OTHER"):
        reveal_text("${secret.OTHER}")


def test_redact_hides_a_secret_however_it_was_sent():
    sent = reveal(build_link(BASE + "${secret.KEY}", "p", {}, body='["${secret.KEY}"]'))
    hidden = redact(f"{SECRET} {sent.url} {sent.extra['body']}")
    assert hidden == f'${{secret.KEY}} {BASE}${{secret.KEY}} ["${{secret.KEY}}"]'


def test_a_json_body_may_have_very_many_slots():
    body = "[" + r'"\"${a}", ${a}, ' * 20_000 + "0]"
    link = build_link("http://a.test/", "p", {"a": 'x"'}, body=body)
    assert json.loads(link.extra["body"]) == ['"x"', 'x"'] * 20_000 + [0]


def test_redact_hides_a_secret_that_is_logged_as_a_header(monkeypatch):
    monkeypatch.setenv("CRAWLERHUB_SECRET_UM", "Passwört-2027")
    sent = "Passwört-2027".encode()
    assert redact(f"{sent} {sent.decode('latin-1')}") == "b'${secret.UM}' ${secret.UM}"
