"""Mends the slips of JSON that a page's template has put together as text."""

import re
from collections.abc import Iterator

from crawlerhub.extract.documents.scripts.tokens import COMMENT, STRING, Check

_BARE = r"""(?:\\.|[^\s"'{}\[\],:/])++"""
_TOKEN = re.compile(rf"\s*+(?:{COMMENT}|<!--|-->|({STRING}|{_BARE}|.)|\Z)", re.S)
_QUOTE = re.compile(r'\\.|"', re.S)
_GAP = r"(?:\s|//[^\n]{0,300}+\n|/\*[^*]{0,300}+\*/)*+"
_CLOSED = rf"[\s,]*+{_GAP}[}}\]](?:\s*+[}}\]])*+\s*+(?:\Z|[,;{{/<-]|\"[^\"\n]*+\"\s*:)"
_KEY = r'"[^"\n]{0,200}+"\s*:'
_VALUE = r"""(?:["'\[{\d-]|true|false|null)"""
# A quote ends its string only if what follows may follow a value, in an object or in a list.
_ENDS = {
    "{": re.compile(rf"{_CLOSED}|{_GAP}(?:,{_GAP})*+{_KEY}"),
    "[": re.compile(rf'{_CLOSED}|{_GAP}(?:,{_GAP})++{_VALUE}|[ \t\r]*+\n\s*+"'),
}
# What only JavaScript allows after a value may as well be prose, so it counts at the first quote.
_FIRST_ENDS = re.compile(rf"""\s*+(?:\+\s*+"|,{_GAP}'?[@\w]++'?\s*+:\s*+{_VALUE})""")
# A string that holds this has lost a quote or a comma, and has run on into the next value.
_RUN_ON = re.compile(r"""(?<!\\)"(?:\s*+:\s*+["\[{\d]|\s++"|\s*+,\s*+")""")
_UNESCAPED = re.compile(r"""(\\(?:["'\\/bfnrt]|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}))|[\\"]""")
_LEADING_ZERO = re.compile(r"0\d+").fullmatch


def mended(text: str, check: Check) -> Iterator[str]:
    """Each outermost list or object, as JavaScript. ValueError if one is not closed.

    Quotes and backslashes within text are escaped, and missing commas are added.
    """
    tokens: list[str] = []
    brackets: list[str] = []
    position = 0
    while position < len(text):
        check()
        found = _TOKEN.match(text, position)
        assert found is not None  # Its last choices take any character, and the end.
        token, position = found[1], found.end()
        if token is None or not (brackets or token in ("{", "[")):
            continue
        last = tokens[-1] if tokens else ","
        if token[0] == '"' and (brackets[-1] == "[" or last == ":"):
            token, position = _string(text, found.start(1) + 1, _ENDS[brackets[-1]], check)
        elif _LEADING_ZERO(token):
            token = f'"{token}"'  # It is a code such as a GTIN, which JavaScript takes for octal.
        if token[0] in '"{[' and last not in (",", ":", "{", "[", "+"):
            tokens.append(",")
        tokens.append(token)
        if token in ("{", "["):
            brackets.append(token)
        elif token in ("}", "]"):
            brackets.pop()
            if not brackets:
                yield " ".join(tokens)
                tokens = []
    if brackets:
        raise ValueError("a bracket is not closed")


def _string(text: str, start: int, ends: re.Pattern[str], check: Check) -> tuple[str, int]:
    """The string whose text begins at `start`, written properly, and its end."""
    quotes = (found for found in _QUOTE.finditer(text, start) if found[0] == '"')
    for number, quote in enumerate(quotes):
        check()
        if ends.match(text, quote.end()) or (not number and _FIRST_ENDS.match(text, quote.end())):
            held = text[start : quote.start()]
            escaped = _UNESCAPED.sub(lambda one: one[1] or f"\\{one[0]}", held)
            return "null" if _RUN_ON.search(held) else f'"{escaped}"', quote.end()
    raise ValueError("a string is not closed")
