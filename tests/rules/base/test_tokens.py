"""Tokens are found however they are escaped, and harmless text is left alone."""

import pytest

from crawlerhub.rules.base.templates import build_link, redact, reveal
from crawlerhub.rules.base.tokens import REMEMBERED, Tokens


@pytest.mark.parametrize(
    ("value", "text", "expected"),
    [
        ("ab/cd+ef==", r"ab\/cd\u002Bef\u003d= ab%2fcd%2Bef%253D%3D ab&#x2F;cd&#43;ef==", "# # #"),
        ("tok-1", "tok-1 tok-10 stok-1 %3Dtok-1", "# tok-10 stok-1 %3D#"),
        ("Bearer", "Bearer", "Bearer"),
        ("12345", "12345", "12345"),
        ("a1", "a1", "a1"),
    ],
)
def test_a_value_is_hidden_if_it_cannot_be_there_by_chance(value, text, expected):
    tokens = Tokens()
    tokens.add("login.t", value)
    assert tokens.replace(text, lambda _: "#") == expected


def test_only_the_latest_values_of_a_living_session_are_kept():
    tokens = Tokens()
    for number in range(REMEMBERED + 1):
        tokens.add("login.t", f"value-{number:03}")
        tokens.add("login.same", "constant-1")
    text = f"value-000 value-{REMEMBERED:03} constant-1"
    assert redact(text) == "value-000 ${login.t} ${login.same}"
    del tokens
    assert redact(text) == text


def test_a_param_may_be_named_like_a_token():
    link = build_link("http://a.test/?a=${login.a}&b=${login.b}", "p", {"login.a": "${login.b}"})
    assert reveal(link, {"login.b": "/"}).url == "http://a.test/?a=%24%7Blogin.b%7D&b=%2F"
