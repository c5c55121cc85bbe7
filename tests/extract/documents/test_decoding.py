"""Guessing the encoding of a page that has a flaw."""

import pytest

from tests.extract.helpers import value_of

TITLE = "招标公告" * 5


def test_a_character_cut_in_half_spoils_only_itself():
    body = f'{{"title": "{TITLE}", "summary": "'.encode() + "告".encode()[:2] + b'"}'
    assert value_of("title", body, "application/json") == TITLE


@pytest.mark.parametrize("encoding", ["gbk", "utf-16"])
def test_other_encodings_are_not_taken_for_flawed_utf8(encoding):
    assert value_of("h1", f"<h1>{TITLE}</h1>".encode(encoding)) == TITLE
