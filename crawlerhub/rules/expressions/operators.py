"""The operators for which MiniJinja would give a wrong value, or an unbounded one.

Left to itself it writes null as `None`, finds any text greater than any number, gives a Python
method for a missing key such as `items`, and repeats a list of lists without using up fuel.
"""

import operator
import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from crawlerhub import plugins
from crawlerhub.rules.base.templates import as_text, is_empty
from crawlerhub.rules.expressions.runtime import (
    MAX_SIZE,
    EmptyOperand,
    NoValue,
    Runaway,
    size_of,
    too_large,
)

FILTER_SECONDS = 2.0  # A filter may take this much CPU time for all the elements of a list.
# These may put their argument once for each character, so their result is bounded beforehand.
_GROWING = {"replace", "sub", "join", "prefix", "suffix", "map"}
_ARGUMENT_SIZE = 10_000
_WIDEST_INDENT = 8
_ORDER = {"lt": operator.lt, "lteq": operator.le, "gt": operator.gt, "gteq": operator.ge}
_NUMBER = int | float
_NUMERAL = re.compile(r"[-+]?\d[\d.,]*")
_INSTANT = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)")


class _Object(dict[str, Any]):
    """An object in which a missing key such as `items` is null, and not the method of that name."""

    def __missing__(self, key: Any) -> None:
        if not hasattr(dict, str(key)):
            raise KeyError(key)


def given(value: Any) -> Any:
    if value is None:
        raise EmptyOperand
    return value


def bounded(value: Any) -> Any:
    """The input of one of MiniJinja's filters, some of which use no fuel for each element."""
    size_of(given(value))
    return value


def without_methods(value: Any) -> Any:
    """The input of such a filter, if it looks up a key in each element."""

    def copy(part: Any) -> Any:
        if isinstance(part, dict):
            return _Object({key: copy(one) for key, one in part.items()})
        return [copy(one) for one in part] if isinstance(part, list) else part

    return copy(bounded(value))


def all_given(value: Any) -> Any:
    """A list, each of whose elements goes through such a filter."""
    if isinstance(value, list) and None in value:
        raise EmptyOperand
    return value


def indent(width: Any) -> Any:
    """The argument of `tojson`, which uses no fuel for it."""
    if not isinstance(given(width), int) or width > _WIDEST_INDENT:
        raise Runaway(f"`tojson` indents by at most {_WIDEST_INDENT} spaces")
    return width


def argument(value: Any) -> Any:
    """An argument of such a filter, which may go through it for each element of its input."""
    if size_of(given(value)) > _ARGUMENT_SIZE:
        raise Runaway(f"a filter's argument is longer than {_ARGUMENT_SIZE:,} characters")
    return value


def text(value: Any, may_be_blank: bool) -> str:
    """An operand of `~`."""
    if value == "" and not may_be_blank:
        raise EmptyOperand
    return as_text(given(value))


def item(holder: Any, key: Any) -> Any:
    if isinstance(holder, dict):
        return holder.get(key) if isinstance(key, str | int) else None
    indexed = isinstance(holder, list | tuple | str) and isinstance(key, int)
    return holder[key] if indexed and -len(holder) <= key < len(holder) else None


def _refuse_blank(*operands: Any) -> None:
    if any(one is None or one == "" for one in operands):
        raise EmptyOperand


def _are_alike(left: Any, right: Any, *kinds: Any) -> bool:
    return any(isinstance(left, kind) and isinstance(right, kind) for kind in kinds)


def _both_match(pattern: re.Pattern[str], left: Any, right: Any) -> bool:
    return all(isinstance(one, str) and pattern.fullmatch(one) for one in (left, right))


def plus(left: Any, right: Any) -> Any:
    _refuse_blank(left, right)
    if _both_match(_NUMERAL, left, right) or not _are_alike(left, right, _NUMBER, str, list):
        raise NoValue("`+` needs numbers: convert the text with `as_number`, or join it with `~`")
    size_of([left, right])
    return left + right


def times(left: Any, right: Any) -> Any:
    _refuse_blank(left, right)
    if _are_alike(left, right, _NUMBER):
        return left * right
    part, count = (right, left) if isinstance(left, _NUMBER) else (left, right)
    if isinstance(count, int) and size_of(part) * count > MAX_SIZE:
        raise too_large()
    is_word = isinstance(part, str) and not any(map(str.isdigit, part))
    if isinstance(count, int) and (is_word or isinstance(part, list)):
        return part * count
    raise NoValue("`*` needs numbers: convert the text with `as_number`")


def compare(left: Any, *chain: Any) -> bool:
    """`chain` holds an operator's name and its right operand, again and again."""
    for name, right in zip(chain[::2], chain[1::2], strict=True):
        if not _holds(left, name, right):
            return False
        left = right
    return True


def _holds(left: Any, name: str, right: Any) -> bool:
    if name in ("in", "notin"):
        return _contains(given(right), given(left)) == (name == "in")
    if _both_match(_INSTANT, left, right):
        with suppress(ValueError):  # As text, times in different zones would be out of order.
            left, right = datetime.fromisoformat(left), datetime.fromisoformat(right)
    if name in ("eq", "ne"):
        return bool(left == right) == (name == "eq")
    if is_empty(left) or is_empty(right):
        raise EmptyOperand
    if not _are_alike(left, right, _NUMBER, str, datetime):
        raise NoValue("compares text with a number: convert it with `as_number`")
    return bool(_ORDER[name](left, right))


def _passes(name: str, left: Any, right: Any) -> bool:
    """A comparison as a test, as in `selectattr`. An empty value is in no order."""
    try:
        return _holds(left, name, right)
    except EmptyOperand:
        return False


def _contains(holder: Any, part: Any) -> bool:
    if isinstance(holder, list | tuple):
        return part in holder
    if part == "":
        raise EmptyOperand
    return as_text(part) in (holder if isinstance(holder, dict) else as_text(holder))


def default(value: Any, fallback: Any = "", boolean: bool = False) -> Any:
    return fallback if is_empty(value) or (boolean and not value) else value


def find_filter(name: str) -> plugins.Plugin:
    """A cleaner, or one of the filters that only expressions have. ValueError if there is none."""
    loaded = plugins.registry.get(("cleaner", name)) or plugins.known("filter", name)
    return loaded or plugins.find("cleaner", name)


def apply(plugin: plugins.Plugin, name: str, value: Any, /, *arguments: Any, **named: Any) -> Any:
    """Call a filter as `clean` would: on each element of a list, and never on null."""
    if any(one is None for one in arguments):
        raise EmptyOperand
    if name in _GROWING and arguments and size_of(value) * size_of(arguments[-1]) > 10 * MAX_SIZE:
        raise too_large()
    deadline = time.thread_time() + FILTER_SECONDS

    def call(one: Any) -> Any:
        if not isinstance(one, list | tuple) or plugin.lists:
            one = list(one) if isinstance(one, tuple) else one
            return None if one is None else plugin.function(one, *arguments, **named)
        return [timed(part, first=number == 0) for number, part in enumerate(one)]

    def timed(part: Any, first: bool) -> Any:
        if not first and time.thread_time() > deadline:
            raise Runaway(f"`{name}` takes more than {FILTER_SECONDS:g} s")
        return call(part)

    size_of(result := call(value))
    return result


FUNCTIONS: dict[str, Callable[..., Any]] = {
    f"_{function.__name__}": function
    for function in (
        *(given, bounded, without_methods, all_given, indent, argument),
        *(text, item, plus, times, compare, default),
    )
}
TESTS: dict[str, Callable[..., bool]] = {
    spelling: partial(_passes, name)
    for name, spellings in {
        "eq": "eq equalto ==",
        "ne": "ne !=",
        "lt": "lt lessthan <",
        "lteq": "le <=",
        "gt": "gt greaterthan >",
        "gteq": "ge >=",
    }.items()
    for spelling in spellings.split()
}
