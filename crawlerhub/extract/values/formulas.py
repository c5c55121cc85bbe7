"""Expressions and templates on a page, where they see its fields, row and carried values."""

import time
from collections.abc import Mapping
from typing import Any

from crawlerhub.extract.base.guesses import Doubts
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.data.node import DataNode
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.values.context import Context
from crawlerhub.extract.values.records import MISSING
from crawlerhub.rules.base.templates import RESERVED, expand_data, names_in, names_in_text
from crawlerhub.rules.expressions.clock import CLOCK_NAMES
from crawlerhub.rules.expressions.expression import compiled, expressions_in
from crawlerhub.rules.expressions.runtime import NoValue, Runaway, Setting

_PLACE = {"parent": 1, "row_key": 2}
PLACE_NAMES = frozenset(_PLACE)


class Formula:
    """An expression in its place in a rule."""

    def __init__(
        self, text: str, context: Context, locale: str | None = None, timezone: str | None = None
    ) -> None:
        with context.blame():
            if not text.isidentifier() and text in _field_names(context):
                fix = "give it a name of letters, digits and _"
                raise ValueError(f"an expression cannot name the field `{text}`: {fix}")
            self._expression = compiled(text)
        self._name = context.name
        top = context.rule.setting if context.rule else Setting()
        self._region = locale or top.locale, timezone or top.timezone
        context.needs.variables += self._expression.names

    def __call__(self, scope: Node, document: Document, value: Any = MISSING) -> Any:
        """The result, or None with a note that says why. `value` is a step's own input."""
        document.check_time()
        values = {
            name: value
            if name == "value" and value is not MISSING
            else _find(name, scope, document)
            for name in self._expression.names
        }
        now = document.page.fetched or time.time()
        doubts = Doubts(document.guesses, self._name)
        setting = Setting(*self._region, now, lambda url: document.base.resolve(url), doubts)
        try:
            return self._expression.evaluate(values, setting)
        except NoValue as cause:
            document.lacks(self._name, str(cause), f"`{self._expression.text}` {cause}")
            return None
        except ValueError as error:
            how = "ran away" if isinstance(error, Runaway) else "failed"
            raise PageError(f"an expression {how}: {self._name}: {error}") from None


class Template:
    """The expressions in a template. A bare name of a param or a carried value is none."""

    def __init__(self, template: Any, context: Context, url: str | None = None) -> None:
        """`url` is a further template, in which even a single expression may not be null."""
        self._template, self._name = template, context.name
        texts = expressions_in([template, url], _bare_names(context))
        self.formulas = {text: Formula(text, context) for text in texts}
        self._needed = {*names_in_text(template), *names_in_text(f" {url}")}

    def results(
        self, scope: Node, document: Document, value: Any = MISSING
    ) -> Mapping[str, Any] | None:
        """The result of each expression, or None if the text would have a gap."""
        results = {}
        for text, formula in self.formulas.items():
            results[text] = formula(scope, document, value)
            if text not in self._needed:
                continue
            if results[text] in ("", []) and compiled(text).reads:
                document.lacks(self._name, f"needs `{text}`, which is empty", f"`{text}` is empty")
                return None
            if results[text] is None:
                return None
        return results

    def __call__(self, scope: Node, document: Document) -> Any:
        if not self.formulas:
            return expand_data(self._template, document.values)
        results = self.results(scope, document)
        return results and expand_data(self._template, {**document.values, **results})


def uses_value(template: Any, context: Context) -> bool:
    """Whether a template holds `value`, alone or in an expression."""
    slots, bare = list(names_in(template)), _bare_names(context)
    return "value" in slots or any(
        "value" in compiled(s).names for s in expressions_in(template, bare)
    )


def _field_names(context: Context) -> set[str]:
    pages = context.rule.pages.values() if context.rule else ()
    return {name for page in pages for name in (*page.fields, *page.let)}


def _bare_names(context: Context) -> set[str]:
    if (rule := context.rule) is None:
        return set(RESERVED)
    # A field hides a name of the clock, as it does in any expression.
    clock = set(CLOCK_NAMES) - _field_names(context)
    return {*RESERVED, *clock, *rule.params, *rule.carried}


def _find(name: str, scope: Node, document: Document) -> Any:
    reading = document.reading
    if reading.visible and (found := reading.visible.find(name)) is not MISSING:
        return found
    if name in document.values or not isinstance(scope, DataNode):
        return document.values.get(name)
    if name == "row":
        return scope.value
    place = (reading.places or {}).get(id(scope.value))
    return place[_PLACE[name]] if place and name in _PLACE else None
