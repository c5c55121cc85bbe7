"""Evaluates an expression on plain data, with a fixed amount of fuel."""

import inspect
import math
import re
import time
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from typing import Any

from crawlerhub import plugins
from crawlerhub.rules.base.templates import Values, is_empty, names_in, names_in_text
from crawlerhub.rules.expressions import operators
from crawlerhub.rules.expressions.arguments import argument_problem
from crawlerhub.rules.expressions.dates import dates
from crawlerhub.rules.expressions.runtime import (
    SETTING,
    EmptyOperand,
    NoValue,
    Runaway,
    Setting,
    size_of,
)

FUEL = 1_000_000  # MiniJinja charges it for each step, and for the memory that a step takes.
_WORDS = re.compile(r"[\w -]+")


class Expression:
    def __init__(self, text: str) -> None:
        """ValueError if the text is no expression. Its filters are looked up only when needed."""
        from minijinja import TemplateError

        from crawlerhub.rules.expressions.syntax import Translation

        translation = Translation(text)
        self.text, self.names = text, list(translation.names)
        self.reads = translation.reads  # It gives a variable, perhaps through filters.
        self._source, self._filters = translation.source, translation.filters
        self._steps = translation.steps
        try:
            _engine().undeclared_variables_in_str(f"{{{{ {self._source} }}}}")
        except TemplateError as error:
            raise ValueError(error.detail or error.kind) from None

    def check_filters(self) -> None:
        """ValueError for a filter that this process lacks, or that has the wrong arguments."""
        for name, listed, named in self._filters:
            try:
                signature = inspect.signature(operators.find_filter(name).function)
            except ValueError:
                raise ValueError(_unknown_filter(name)) from None
            try:
                signature.bind("", *listed, **named)
            except TypeError:
                wanted = ", ".join(list(signature.parameters)[1:])
                raise ValueError(f"the filter `{name}` is written {name}({wanted})") from None

    def try_arguments(self) -> None:
        """ValueError for a constant argument with which a built-in filter could never work."""
        for name, listed, named in self._filters:
            function = operators.find_filter(name).function
            # A user's function may have side effects, so it is not tried.
            if fault := plugins.is_built_in(function) and argument_problem(function, listed, named):
                raise ValueError(f"the filter `{name}` {fault}")
        for step in self._steps:
            if fault := argument_problem(lambda day, step: dates(day, day, step), [step], {}):
                raise ValueError(f"the function `dates` {fault}")

    def evaluate(self, values: Values, setting: Setting) -> Any:
        """Its value. NoValue says why it has none, and Runaway that it has passed a limit."""
        from minijinja import TemplateError

        given = [values.get(name) for name in self.names]
        token = SETTING.set(setting._replace(now=setting.now or time.time()))
        try:
            result = _engine().eval_expr(self._source, **{f"v{n}": v for n, v in enumerate(given)})
            if result is None and None in given:
                raise EmptyOperand
        except EmptyOperand:
            raise self._lacks(given) from None
        except TemplateError as error:
            detail = error.detail or error.kind
            if error.kind == "OutOfFuel" or "too many" in detail or "too large" in detail:
                raise Runaway("it takes too many steps or too much memory") from None
            raise self._lacks(given) if "" in given else NoValue(detail) from None
        except (TypeError, AttributeError) as error:  # A method has met the wrong kind of value.
            raise NoValue(plugins.describe(error)) from None
        finally:
            SETTING.reset(token)
        size_of(result)
        return _plain(result)

    def _lacks(self, given: list[Any]) -> EmptyOperand:
        empty = [name for name, value in zip(self.names, given, strict=True) if is_empty(value)]
        return EmptyOperand(f"needs `{empty[0]}`, which is empty") if empty else EmptyOperand()


compiled = lru_cache(maxsize=4096)(Expression)


def expressions_in(template: Any, names: Collection[str]) -> Iterator[str]:
    """The slots of a template that are neither one of these names nor a secret."""
    slots = dict.fromkeys(names_in(template))
    return (s for s in slots if s not in names and not s.startswith(("secret.", "login.")))


def variables_of(slot: str, known: Collection[str]) -> list[str]:
    """The names that a template's slot uses. ValueError if it is a bad expression."""
    if slot in known or slot.isidentifier() or slot.startswith(("secret.", "login.")):
        return [slot]
    try:
        names = compiled(slot).names
    except ValueError as error:
        if _WORDS.fullmatch(slot):
            return [slot]
        raise ValueError(f"${{{slot[:200]}}} is not a valid expression: {error}") from None
    # `${product-id}` is more likely a misspelt name than a subtraction.
    return [slot] if _WORDS.fullmatch(slot) and names and not set(names) & set(known) else names


def computed(template: Any, values: Values, setting: Setting) -> dict[str, Any]:
    """`values`, and the result of each of the template's expressions under its text.

    One that needs an empty value gives None. Any other fault is a ValueError.
    """
    results = dict(values)
    for text in expressions_in(template, values):
        try:
            (expression := compiled(text)).check_filters()
            results[text] = expression.evaluate(values, setting)
        except EmptyOperand:
            results[text] = None
        except (NoValue, ValueError) as error:
            raise ValueError(f"${{{text}}}: {error}") from None
    return results


def null_in_text(template: Any, values: Values, results: Values) -> str | None:
    """An expression that is null, although the template needs it as a part of a text."""
    slots = (slot for slot in names_in_text(template) if slot in results and slot not in values)
    return next((slot for slot in slots if results[slot] is None), None)


@cache
def _engine() -> Any:
    from minijinja import Environment

    functions = operators.FUNCTIONS | {"_filter": _filter, "dates": dates}
    return Environment(
        fuel=FUEL,
        debug=False,
        undefined_behavior="chainable",
        globals=functions,
        tests=operators.TESTS,
    )


def _filter(name: str, value: Any, /, *arguments: Any, **named: Any) -> Any:
    try:
        return operators.apply(operators.find_filter(name), name, value, *arguments, **named)
    except (NoValue, Runaway):
        raise
    except Exception as error:
        raise ValueError(f"the filter {name} failed: {plugins.describe(error)}") from error


def _unknown_filter(name: str) -> str:
    from difflib import get_close_matches

    from crawlerhub.rules.expressions.syntax import NATIVE_FILTERS

    ours = [known for kind, known in plugins.registry if kind in ("cleaner", "filter")]
    close = get_close_matches(name, [*ours, *NATIVE_FILTERS, "default"], n=1)
    fix = f"Did you mean `{close[0]}`?" if close else "Name your own in CRAWLERHUB_PLUGINS"
    return f"there is no filter `{name}`. {fix}"


def _plain(value: Any) -> Any:
    """A result as JSON data, which shares no list or object with the expression's input."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, float) and not math.isfinite(value):
        raise NoValue("gives no finite number")
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, dict):
        return {key: _plain(one) for key, one in value.items()}
    if isinstance(value, Collection):
        return [_plain(one) for one in value]
    if callable(value):
        raise NoValue("gives no data")
    return value  # A user's cleaner may give a date or a decimal.
