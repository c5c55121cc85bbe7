"""Finds the faults in the constant arguments of built-in filters, before any page is read."""

import inspect
from collections.abc import Callable
from typing import Any

from crawlerhub import plugins
from crawlerhub.rules.base.locales import locale_problem
from crawlerhub.rules.base.patterns import regex_problem
from crawlerhub.rules.base.selectors import jmespath_problem
from crawlerhub.rules.expressions.runtime import SETTING, NoValue, Setting

UNKNOWN = object()  # This stands for an argument that is known only on a page.

_SAMPLE = "5000-01-01"  # Every built-in filter takes this text.


def _codes_problem(codes: str) -> str | None:
    if "%" in codes or codes == "unix":
        return None
    return "it has no code of strftime: write it like '%Y-%m-%d'"


# A trial would miss a fault in a parameter of one of these names, or tell it badly.
_BY_NAME: dict[str, Callable[[str], str | None]] = {
    "locale": locale_problem,
    "pattern": regex_problem,
    "path": jmespath_problem,
    "codes": _codes_problem,
}


def argument_problem(
    function: Callable[..., Any], listed: list[Any], named: dict[str, Any]
) -> str | None:
    """Why the function would fail, or give nonsense, for any value that it is called on."""
    _, *given = inspect.signature(function).bind("", *listed, **named).arguments.items()
    for name, argument in given:
        check = _BY_NAME.get(name)
        if check and isinstance(argument, str) and (problem := check(argument)):
            return f"cannot take '{argument}': {problem}"
    if not given or any(argument is UNKNOWN or argument is None for _, argument in given):
        return None
    token = SETTING.set(Setting())
    try:
        function(_SAMPLE, *listed, **named)
    except Exception as error:
        cause = str(error) if isinstance(error, NoValue) else plugins.describe(error)
        return f"cannot take {', '.join(repr(argument) for _, argument in given)}: {cause}"
    finally:
        SETTING.reset(token)
    return None
