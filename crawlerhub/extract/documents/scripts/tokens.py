"""Splits JavaScript into tokens, nested by their brackets."""

from __future__ import annotations

import re
from collections.abc import Callable

Check = Callable[[], object]  # It is called now and then, and raises once time has run out.

COMMENT = r"//[^\n\r\u2028\u2029]*+|/\*.*?(?:\*/|\Z)"
STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'"""
# The length is bounded, since a slash that starts no regex is only found out at the line's end.
REGEX = r"/(?:[^/\\\[\n]|\\[^\n]|\[(?:[^\]\\\n]|\\[^\n]){0,200}+\]){1,1000}+/"
_BEFORE_VALUE = frozenset({"return", "typeof", "case", "in", "of", "void", "=>", *"=:?!&|+-*%<>^~"})

_TOKEN = re.compile(
    rf"""(?:[\s\ufeff]++|{COMMENT}|<!--[^\n]*+|(?<=\n)-->[^\n]*+)*+
        ({STRING}|(?:\d[\d_]*+\.?|\.\d)[\d_]*+(?:[eE][+-]?\d)?\w*+|[\w$]++|\.\.\.|\+\+|--|=>|.|)""",
    re.S | re.VERBOSE,
)
_REGEX = re.compile(REGEX)
_TEMPLATE_TEXT = re.compile(r"(?:[^`\\$]++|\\.|\$(?!\{))*+(`|\$\{)", re.S)
_CLOSERS = {"(": ")", "[": "]", "{": "}", "${": "}"}
_SPECIAL = frozenset([*"()[]{},;/`'\"", ""])
_ESCAPE = re.compile(
    r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{0*(10[0-9a-fA-F]{4}|[0-9a-fA-F]{1,5})\}"
    r"|([0-3][0-7]{0,2}|[4-7][0-7]?)|(\r\n|.))",
    re.S,
)
_ESCAPED = dict(zip("bfnrtv", "\b\f\n\r\t\v", strict=True))
_ESCAPED |= dict.fromkeys(("\n", "\r", "\r\n", "\u2028", "\u2029"), "")


class Group:
    """What a pair of brackets holds, split into parts at its commas and semicolons."""

    __slots__ = __match_args__ = ("bracket", "parts")

    def __init__(self, bracket: str) -> None:
        self.bracket = bracket
        self.parts: list[Part] = [[]]


Part = list[str | Group]


def read_group(text: str, position: int, check: Check) -> tuple[Group, int]:
    """The group whose bracket is at this position, and its end. ValueError if it is not closed."""
    group, position = Group(text[position]), position + 1
    around: list[Group] = []
    while True:
        check()
        token, position = _read_plain(text, position, group, check)
        part = group.parts[-1]
        if token == _CLOSERS[group.bracket]:
            if not around:
                return group, position
            in_template, group = group.bracket == "${", around.pop()
            if not in_template:
                continue
            part, token = group.parts[-1], "`"
        token, position = _completed(token, text, position, part)
        if token in _CLOSERS:
            around.append(group)
            part.append(group := Group(token))
        else:
            part.append(token)


def _read_plain(text: str, position: int, group: Group, check: Check) -> tuple[str, int]:
    """Add tokens to the group, up to one that needs more thought. Give that one and its end."""
    part = group.parts[-1]
    for count, found in enumerate(_TOKEN.finditer(text, position), 1):
        if (token := found[1]) not in _SPECIAL:
            part.append(token)
        elif token in (",", ";"):
            group.parts.append(part := [])
        else:
            break
        if count % 1000 == 0:
            check()
    return token, found.end()  # The end of the text is an empty token, so there always is one.


def _completed(token: str, text: str, position: int, part: Part) -> tuple[str, int]:
    """The token with the regex or the template that it starts, and its end."""
    if token == "`" and (found := _TEMPLATE_TEXT.match(text, position)):
        return f"`{found[0]}" if found[1] == "`" else "${", found.end()
    if token == "/" and _expects_value(part) and (found := _REGEX.match(text, position - 1)):
        return found[0], found.end()
    if token == "/" or token in _CLOSERS:
        return token, position
    raise ValueError(f"a bracket or quote is not closed at character {position}")


def _expects_value(part: Part) -> bool:
    """Whether a slash after these tokens starts a regex, and does not divide."""
    match part[-2:]:
        case ["if" | "while", Group("(")]:
            return True
        case [*_, str(last)]:
            return last in _BEFORE_VALUE
    return not part


def unquote(token: str) -> str:
    """The text that a string or template stands for."""
    text = token[1:-1]
    if "\\" not in text:
        return text
    text = _ESCAPE.sub(_character, text)
    # A character beyond U+FFFF may be written as two escapes.
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")


def _character(escape: re.Match[str]) -> str:
    if other := escape[5]:
        # A malformed \x or \u is no JavaScript, so it was meant as written, as in C:\users.
        return escape[0] if other in "xu" else _ESCAPED.get(other, other)
    return chr(int(escape[escape.lastindex or 0], 8 if escape[4] else 16))
