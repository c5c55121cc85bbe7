"""Finds the first piece of data in a script."""

import json
import re
from typing import Any

from crawlerhub.extract.documents.scripts.literals import value_of
from crawlerhub.extract.documents.scripts.references import Allowance
from crawlerhub.extract.documents.scripts.tokens import (
    COMMENT,
    REGEX,
    Check,
    Part,
    read_group,
    unquote,
)

DECODER = json.JSONDecoder(strict=False)

# The choices without a name are skipped, with any brackets in them. The text need not be a script,
# so neither an apostrophe nor a URL may hide the data after it.
_LANDMARK = re.compile(
    rf"""(?=[\\:</"'`J()\[{{])(?:\\.|://|<!\[CDATA\[|{COMMENT}
        |(?:(?<=[=(,])|(?<=[=(,][ ])){REGEX}
        |<!--(?!\s*[\[{{])[^\n=]{{0,200}}?(?:-->|\n)
        |(?<=[\w$)\]])(?<!return)\[[^\[\]{{}},]++\]  # An index, as in window["state"].
        |(?P<string>(?<!\w)(?P<quote>["'`])(?!:\s*[\[{{])  # A key may be cut.
            (?:(?!(?P=quote))[^\\\n]|\\.)*+(?P=quote))
        |(?P<parse>JSON\.parse\s*(?=\(\s*(?:["'`]|decodeURIComponent)))
        |(?P<call>\(\s*+(?:function\s*\([\w$,\s]*+\)|\([\w$,\s]*+\)\s*=>)\s*\{{)
        |(?P<block>\)\s*+\{{(?!\s*["']))
        |(?P<bracket>[\[{{]))""",
    re.S | re.VERBOSE,
)
_ARGUMENTS = re.compile(r"\s*(?=\()")
_DATA = re.compile(r"\s*[\[{]")
# Some servers guard their JSON by making a comment of all of it.
_GUARDED = re.compile(r"\s*/\*[\w\s-]*+([\[{].*[\]}])\s*\*/\s*", re.S)


def first_data(text: str, check: Check) -> Any:
    """The first list or object outside comments. None if a block of code comes before it."""
    allowance = Allowance(len(text), check)
    for found in _LANDMARK.finditer(text):
        check()
        try:
            match found.lastgroup:
                case "bracket":
                    return read_literal(text, found.start(), allowance)[0]
                case "block":
                    return None
                case "parse":
                    return _parsed(text, found.end(), allowance)
                case "call":
                    return _called(text, found.start(), allowance)
                case "string" if (data := _held_in(found[0], allowance)) is not None:
                    return data
        except ValueError:
            return None
    guarded = _GUARDED.fullmatch(text)
    return _whole(guarded[1], allowance) if guarded and "*/" not in guarded[1] else None


def read_literal(text: str, position: int, allowance: Allowance) -> tuple[Any, int]:
    """The JSON, list or object that starts here, and its end. ValueError if none, or a cut one."""
    try:
        return DECODER.raw_decode(text, position)
    except ValueError:
        if not text.startswith(("{", "["), position):
            raise
        group, end = read_group(text, position, allowance.check)
        return value_of([group], allowance), end


def _called(text: str, start: int, allowance: Allowance) -> Any:
    """What a function in brackets returns. Its arguments may stand inside them or after them."""
    group, position = read_group(text, start, allowance.check)
    function: Part = [group]
    if arguments := _ARGUMENTS.match(text, position):
        function.append(read_group(text, arguments.end(), allowance.check)[0])
    return value_of(function, allowance)


def _parsed(text: str, position: int, allowance: Allowance) -> Any:
    """What JSON.parse is given. That may be as loosely written as any other literal."""
    given = value_of([read_group(text, position, allowance.check)[0]], allowance)
    return _whole(given.strip(), allowance) if isinstance(given, str) else None


def _held_in(string: str, allowance: Allowance) -> Any:
    """The data that a string holds. A label such as "[1]", "[new]" or "{name}" is no data."""
    if not _DATA.match(string, 1) or not (":" in string or "," in string):
        return None
    # A page may have put quotes around its JSON without escaping it.
    data = _whole(unquote(string).strip(), allowance) or _whole(string[1:-1].strip(), allowance)
    values = data.values() if isinstance(data, dict) else data or ()
    return data if any(value is not None for value in values) else None


def _whole(text: str, allowance: Allowance) -> Any:
    try:
        data, end = read_literal(text, 0, allowance)
    except ValueError:
        return None
    return data if end == len(text) else None
