"""Reads JSON documents, and finds the data in scripts."""

import re
from typing import Any

from crawlerhub.extract.documents.scripts.literals import is_malformed, quote_codes, value_of
from crawlerhub.extract.documents.scripts.references import Allowance
from crawlerhub.extract.documents.scripts.search import DECODER, first_data
from crawlerhub.extract.documents.scripts.tokens import COMMENT, Check, read_group

_GAP = rf"(?:[\s\ufeff]++|{COMMENT})*+"
_WARNINGS = r"(?:\s*+<br\s/>\s*+<b>[^<]++</b>:[^\n]*<br\s/>)++"  # PHP prints them so.
follows_warnings = re.compile(rf'{_WARNINGS}\s*+(?:\{{\s*"|\[\s*\{{)').match
# What may stand before JSON: a guard against inclusion as a script, a JSONP call, an assignment.
_WRAPPER = re.compile(
    rf"""(?:{_WARNINGS})?{_GAP}(?:\)\]\}}',?|while\s*\(1\);|for\s*\(;;\);|[\w$.]++\s*\(
        |(?:var\s+)?[\w$.]++\s*=)?\s*+(?=[\[{{])""",
    re.S | re.VERBOSE,
)
_BLANK = re.compile(_GAP, re.S)


def parse_json(source: str, lenient: bool = False, check: Check = lambda: None) -> Any:
    """A whole JSON document, or else ValueError. JSON Lines give a list.

    With `lenient`, the data may be written as in JavaScript, and code may then follow it.
    """
    wrapper = _WRAPPER.match(source)
    if wrapper is None:
        return DECODER.decode(source)
    values: list[Any] = []
    position, allowance = wrapper.end(), None
    while not values or source.startswith(("{", "["), position):
        if allowance is None:
            try:
                value, end = DECODER.raw_decode(source, position)
            except ValueError as error:
                if not lenient:
                    raise
                fault, allowance = error, Allowance(len(source), check)
        if allowance is not None:
            value, end = _javascript(source, position, allowance, fault)
        values.append(value)
        position = _BLANK.match(source, end).end()  # type: ignore[union-attr]
    rest = source[position:].strip("); \r\n")
    if rest and (allowance is None or len(values) > 1 or rest[0] in ",]}"):
        raise ValueError(f"text follows the data at character {position}")
    return values if len(values) > 1 else values[0]


def _javascript(
    source: str, start: int, allowance: Allowance, fault: ValueError
) -> tuple[Any, int]:
    """A literal and its end. If it is no JavaScript either, its fault as JSON is raised."""
    try:
        group, end = read_group(source, start, allowance.check)
    except ValueError:
        raise fault from None
    quote_codes(group)
    if is_malformed(group) or (value := value_of([group], allowance)) is None:
        raise fault
    return value, end


def find_json(text: str, check: Check = lambda: None) -> Any:
    """The data in a piece of JSON or JavaScript, or None."""
    try:
        return parse_json(text)
    except ValueError:
        return first_data(text, check)
