"""Finding the mistakes in one value: its selectors, regex and steps."""

from collections.abc import Callable, Collection, Iterable
from itertools import islice
from typing import Any

from crawlerhub.rules.base import selectors
from crawlerhub.rules.base.locales import locale_problem
from crawlerhub.rules.base.patterns import regex_problem
from crawlerhub.rules.checks.advice import fix_for, is_like_jmespath
from crawlerhub.rules.checks.names import Problems, expression_problems, unknown_names
from crawlerhub.rules.schema.base import suggest
from crawlerhub.rules.schema.models import RequestValue, Start, Value, ValueSpec
from crawlerhub.rules.yaml.hints import is_attribute_selector, lost_to_comment, quoted
from crawlerhub.rules.yaml.reader import KeyPath, YamlNode

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")

SELECT = ("css", "xpath", "jsonld", "structured", "label", "header", "value", "expr")
READ = ("attr", "html", "markdown", "table", "fields")
_DATA = ("json", "csv", "pdf", "xlsx", "ical")
_LANGUAGES: dict[str, tuple[str, Callable[[str], str | None]]] = {
    "css": ("CSS", selectors.css_problem),
    "xpath": ("XPath", selectors.xpath_problem),
    "json": ("JMESPath", selectors.jmespath_problem),
    "regex": ("regex", regex_problem),
}


class ValueChecker:
    """Checks values in a place where templates and expressions see certain names."""

    def __init__(
        self,
        source: YamlNode,
        names: Collection[str],
        page_format: str | None,
        tokens: Collection[str] | None = None,
    ) -> None:
        """`tokens` are what a `request` may send besides. Without them, none may be made."""
        self._source, self._names, self._format, self._tokens = source, names, page_format, tokens

    def seeing(self, names: Iterable[str]) -> "ValueChecker":
        return ValueChecker(self._source, [*self._names, *names], self._format, self._tokens)

    def spec(self, spec: ValueSpec | list[Any] | None, path: KeyPath) -> Problems:
        if isinstance(spec, str):
            yield from self._bare(spec, path)
        elif isinstance(spec, list):
            yield from self.misread_list(path)
            if not spec:
                yield path, "an empty list selects nothing: add a value, or quote the text"
            for index, part in enumerate(spec):
                yield from self.spec(part, (*path, index))
        elif spec is not None and spec.request is not None:
            yield from self._requested(spec.request, (*path, "request"))
            answer = ValueChecker(self._source, self._names, None, self._tokens)
            yield from answer._mapping(spec, path)
        elif spec is not None:
            yield from self._mapping(spec, path)

    def named(
        self, specs: dict[str, ValueSpec], path: KeyPath, reserved: Collection[str]
    ) -> Problems:
        """Check fields or carried values, each of which sees those above it."""
        for number, (name, spec) in enumerate(specs.items()):
            if name in reserved or not name.strip():
                yield (*path, name), f"the name `{name}` is reserved: choose another"
            for place, problem in self.seeing(islice(specs, number)).spec(spec, (*path, name)):
                later = (one for one in islice(specs, number, None) if _lacks(problem, one))
                advice = "A field sees only those above it"
                yield place, f"{problem.partition('. ')[0]}. {advice}" if any(later) else problem

    def request(self, link: Start | RequestValue, path: KeyPath) -> Problems:
        """Check the templates from which a request is built."""
        known = [*self._names, *(self._tokens or ())]
        if isinstance(link, RequestValue):
            known.append("value")
            yield from self.text(link.submit, "css", (*path, "submit"))
        yield from one_of(link, ("form", "body"), path, "a request sends one of them")
        for key in ("url", "form", "body"):
            yield from unknown_names(getattr(link, key), known, (*path, key), secrets=True)
        if link.method is not None and link.method.upper() not in METHODS:
            fix = suggest(link.method, METHODS, "methods")
            yield (*path, "method"), f"unknown method `{link.method}`. {fix}"

    def text(self, text: str | None, language: str, path: KeyPath) -> Problems:
        """Check a selector or a regex, and that YAML has not cut it short at a `#`."""
        if text is None:
            return
        node = self._source.nearest(path)
        if meant := lost_to_comment(text, node.after, language):
            comment = "If it is a comment, put a space after the #"
            yield path, f"YAML ends this value at the #: quote it, {quoted(meant)}. {comment}"
        if language not in _LANGUAGES:
            return
        title, find_problem = _LANGUAGES[language]
        if problem := find_problem(text):
            cut = node.after.lstrip().startswith("#")
            fix = "YAML ends the value at the #: quote it" if cut else fix_for(text, language)
            yield path, f"`{text}` is not valid {title} ({problem}). {fix}"

    def misread_list(self, path: KeyPath) -> Problems:
        node = self._source.nearest(path)
        if not (node.plain and isinstance(node.value, list) and len(node.value) == 1):
            return
        # Such a page has no CSS, so the brackets are meant as a list.
        if self._format in _DATA:
            return
        only = node.value[0]
        if only.plain and isinstance(only.value, str) and is_attribute_selector(only.value):
            meant = f"[{only.value}]"
            fix = f"quote it, {quoted(meant)}, or leave out the brackets"
            yield path, f"YAML reads {meant} as a list: {fix}"

    def _bare(self, text: str, path: KeyPath) -> Problems:
        """Check a string, whose language depends on the kind of page."""
        language = self._language_of(text)
        for place, problem in self.text(text, language, path):
            is_open = self._format is None and language == "css" and "not valid CSS" in problem
            if is_open and (on_data := selectors.jmespath_problem(text)):
                problem += f". On JSON or CSV it is not valid JMESPath either ({on_data})"
            yield place, problem

    def _language_of(self, text: str) -> str:
        """The language in which to check a bare string: if possible, one in which it is valid."""
        markup = selectors.language(text)
        if self._format is not None:
            return "json" if self._format in _DATA else markup
        if not _LANGUAGES[markup][1](text):
            return markup
        return "json" if is_like_jmespath(text) or not selectors.jmespath_problem(text) else markup

    def _requested(self, link: str | RequestValue, path: KeyPath) -> Problems:
        if self._tokens is None:
            yield path, "`request` works only in the values of a page type"
        elif isinstance(link, str):
            yield from unknown_names(link, [*self._names, *self._tokens], path, secrets=True)
        else:
            yield from self.spec(link, path)
            yield from self.request(link, path)

    def _mapping(self, value: Value, path: KeyPath) -> Problems:
        parts = self._source.nearest(path).value
        extended = isinstance(parts, dict) and len({part.file for part in parts.values()}) > 1
        keep = "set the one that comes by `extends` to null" if extended else "keep one"
        yield from one_of(value, SELECT, path, f"{keep}, or write a list to try each in turn")
        yield from one_of(value, READ, path, keep)
        yield from self.text(value.css, "css", (*path, "css"))
        yield from self.text(value.xpath, "xpath", (*path, "xpath"))
        yield from self.text(value.remove, "css", (*path, "remove"))
        yield from self.text(value.label, "label", (*path, "label"))
        yield from self.text(value.regex, "regex", (*path, "regex"))
        yield from self.text(value.json_, "json", (*path, "json"))
        yield from self.named(value.fields or {}, (*path, "fields"), ())
        yield from unknown_names(value.value, self._names, (*path, "value"), secrets=False)
        yield from expression_problems(value.expr, self._names, (*path, "expr"))
        yield from expression_problems(value.then, [*self._names, "value"], (*path, "then"))
        yield from region(value.locale, value.timezone, path)
        for index, cleaner in enumerate(value.clean):
            if isinstance(cleaner, dict) and len(cleaner) != 1:
                fix = 'give each its own entry, as in [{split: ","}, lower]'
                yield (*path, "clean", index), f"an entry of `clean` is one cleaner: {fix}"


def _lacks(problem: str, name: str) -> bool:
    return problem.startswith((f"`{name}` in ", f"${{{name}}} is unknown"))


def one_of(model: Any, keys: tuple[str, ...], path: KeyPath, fix: str) -> Problems:
    given = [key for key in keys if (v := getattr(model, key)) is not None and v is not False]
    if len(given) > 1:
        yield (*path, given[1]), f"`{given[0]}` and `{given[1]}` contradict each other: {fix}"


def region(locale: str | None, timezone: str | None, path: KeyPath) -> Problems:
    if locale is not None and (problem := locale_problem(locale)):
        yield (*path, "locale"), problem
    if timezone is not None:
        from zoneinfo import ZoneInfo, available_timezones

        try:
            ZoneInfo(timezone)
        except (KeyError, ValueError, OSError):
            hint = suggest(timezone, sorted(available_timezones()), "zones")
            hint = hint if hint.endswith("?") else "Write one such as Europe/Berlin or UTC"
            yield (*path, "timezone"), f"unknown time zone `{timezone}`. {hint}"
