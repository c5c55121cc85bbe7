"""The built-in cleaners."""

import pytest

from tests.extract.helpers import value_of


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("Q2Fmw6k=", "Café"),
        ("Q2Fmw6k", "Café"),
        ("Q2Fmw6k%3D", "Café"),
        (" Q2Fm\r\nw6k= ", "Café"),
        ("Pz8/Pj4+", "???>>>"),
        ("Pz8_Pj4-", "???>>>"),
        ("data:text/plain;charset=utf-8;base64,YQpi", "a\nb"),
        ("not base64!", None),
        ("Q2Fmw", None),
        ("YQ==YQ==", None),
        ("茶", None),
        ("iVBORw0KGgo=", None),
        ("AAAA", None),
    ],
)
def test_base64_gives_text_or_nothing(written, text):
    assert value_of({"value": written, "clean": ["base64"]}, "<p>") == text
