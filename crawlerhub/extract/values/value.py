"""Compiles a value into its steps: request, select, read, regex, json, clean, as, then."""

from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from typing import Any

from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.data.node import as_node
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.selectors.query import Query
from crawlerhub.extract.values import steps
from crawlerhub.extract.values.context import Context
from crawlerhub.extract.values.convert import Finish, cleaning
from crawlerhub.extract.values.formulas import Formula
from crawlerhub.extract.values.records import Record, for_all
from crawlerhub.extract.values.selections import selection
from crawlerhub.extract.values.steps import Step, apply_step
from crawlerhub.extract.values.types.conversion import WITH_EDGES, conversion
from crawlerhub.rules import is_empty
from crawlerhub.rules.rule import helpers_of
from crawlerhub.rules.schema.models import Value as Spec
from crawlerhub.rules.schema.models import ValueSpec

Read = Callable[[Any, Document], Any]


class Choice:
    """One of a value's fallbacks, compiled.

    A match is read as text, unless `read` gives another way or `rows` asks for the node itself.
    """

    def __init__(
        self, spec: str | Spec, context: Context, many: bool, read: Read | None, rows: bool
    ) -> None:
        self.query = context.query(spec) if isinstance(spec, str) else None
        self.spec = spec = Spec() if isinstance(spec, str) else spec
        if spec.css or spec.xpath:
            self.query = context.query(spec.css or spec.xpath or "", "css" if spec.css else "xpath")
        self._select = selection(spec, context, is_link=read is not None)
        self.selects = bool(self.query or self._select)
        self.many = many or spec.many
        self._rows, context = rows, context.within(spec)
        self.finishers = list(self._finishers(context))
        self.steps = list(self._steps(context, read))
        self._may_skip = bool(spec.attr or spec.regex or spec.json_ or spec.table or spec.fields)
        self.then = (
            None if spec.then is None else Formula(spec.then, context, spec.locale, spec.timezone)
        )
        reads = spec.html or spec.markdown or spec.visible or spec.request
        self.only_selects = not (self._may_skip or reads or self.finishers or self.then)

    def __call__(self, scope: Node, document: Document) -> Any:
        value = self.gather(scope, document)
        for _, finish in self.finishers:
            value = finish(value, document)
        if self.then is not None:
            value = self.apply_then(value, scope, document)
        if self.spec.default is not None and is_empty(value):
            return deepcopy(self.spec.default)
        return value

    def apply_then(self, value: Any, scope: Node, document: Document) -> Any:
        def apply(one: Any) -> Any:
            return None if one is None or not self.then else self.then(scope, document, one)

        if not (self.many and isinstance(value, list)):
            return apply(value)
        results = for_all(apply, value)
        # Rows and links are never lists themselves, so a list there holds several of them.
        return results if self.spec.many else steps.elements(results)

    def judge(self, scope: Node, document: Document) -> bool | None:
        if self.only_selects and self.selects:
            return _verdict(self.select(scope, document))
        return _verdict(self(scope, document))

    def select(self, scope: Node, document: Document, first: bool = False) -> list[Any]:
        if self.query is not None:
            found = scope.select(self.query, first)
        elif self._select is not None:
            found = self._select(scope, document)
        else:
            return [scope]
        return steps.elements(found) if self.many else found

    def gather(self, scope: Node, document: Document) -> Any:
        """The value before `clean` and `as`: every match, or the first that passes each step."""
        document.check_time()
        if self.many:
            values = self.select(scope, document)
            for step in self.steps:
                values = apply_step(step, values, document)
            return values
        for value in self.select(scope, document, not self._may_skip):
            for step in self.steps:
                results = step.apply(value, document)
                if not results or results[0] is None:
                    break
                value = results[0]
            else:
                return value
        return None

    def _steps(self, context: Context, read: Read | None) -> Iterator[Step]:
        spec = self.spec
        if spec.remove:
            unwanted = context.query(spec.remove, "css")
            yield Step("remove", lambda match, _: [as_node(match).without(unwanted)])
        if spec.visible and not spec.table:  # A table does this itself, and keeps its columns.
            yield Step("visible", lambda one, _: [one.visible() if isinstance(one, Node) else one])
        on_data = spec.jsonld or spec.structured or spec.expr or not self.selects
        if spec.fields and spec.json_ and on_data:
            # On data, `json` is the only way to choose what the fields are read from.
            yield Step("text", steps.text_of)
            yield Step(f"json {spec.json_}", steps.querying(Query(spec.json_, "json"), self.many))
            yield Step("fields", _nesting(spec.fields, context))
            return
        if step := self._read_step(context, read):
            yield step
        if spec.regex:
            yield Step(f"regex {spec.regex}", steps.searching(spec.regex, self.many, self._rows))
        if spec.json_:
            yield Step(f"json {spec.json_}", steps.querying(Query(spec.json_, "json"), self.many))

    def _read_step(self, context: Context, read: Read | None) -> Step | None:
        spec = self.spec
        if attr := spec.attr:
            return Step(f"attr {attr}", lambda match, _: [as_node(match).attr(attr)])
        if spec.markdown:
            return Step("markdown", steps.markdown_of)
        if spec.html or (spec.regex and not self.selects and not (spec.table or spec.fields)):
            return Step("html", steps.source_of)
        if spec.table:
            return Step(
                "table", steps.table_rows if self.many and not spec.json_ else steps.table_of
            )
        if spec.fields:
            return Step("fields", _nesting(spec.fields, context))
        if (
            spec.regex
            or spec.json_
            or not (read or (self._rows and not (self.finishers or spec.then)))
        ):
            if spec.as_ in WITH_EDGES and not spec.json_:
                return Step("text", steps.edged_text)
            return Step("text", steps.visible_text if spec.as_ else steps.text_of)
        return Step("link", lambda match, document: [read(match, document)]) if read else None

    def _finishers(self, context: Context) -> Iterator[tuple[str, Finish]]:
        spec, top = self.spec, context.rule.spec if context.rule else self.spec
        for number, entry in enumerate(spec.clean):
            with context.blame("clean", number):
                name, clean = cleaning(entry)
            yield f"clean {name}", clean
        if type_ := spec.as_ or ("url" if spec.download else None):
            locale, timezone = spec.locale or top.locale, spec.timezone or top.timezone
            with context.blame("as"):
                # What a regex or a cleaner cuts out of such data may be written for people.
                markup = None if spec.regex or spec.clean else context.markup
                convert = conversion(type_, context.name, locale, timezone, markup)
            yield f"as {type_}", convert


class RequestedChoice(Choice):
    """A fallback whose steps read the answer to its `request`."""

    def __init__(self, spec: Spec, context: Context, many: bool, read: Read | None, rows: bool):
        super().__init__(spec, context, many, read, rows)
        assert spec.request is not None
        # Outside a page type, as when a selector is being learned, nothing can be requested.
        compile_ = context.compile_request
        self.answers = compile_(spec.request, context) if compile_ else lambda *_: []
        self._several = not isinstance(spec.request, str) and spec.request.many

    def __call__(self, scope: Node, document: Document) -> Any:
        values = for_all(self._in_answer, self.answers(scope, document))
        if not self._several:
            value = values[0] if values and values[0] is not None else [] if self.many else None
        elif self.many:
            value = steps.elements([one for one in values if one is not None])
        else:
            value = values
        if self.spec.default is not None and is_empty(value):
            return deepcopy(self.spec.default)
        return value

    def judge(self, scope: Node, document: Document) -> bool | None:
        spec = self.spec
        if spec.model_fields_set - {"request", "css", "xpath", "label"} or not self.selects:
            return _verdict(self(scope, document))
        answers = filter(None, self.answers(scope, document))
        return _any(_verdict(self.select(answer.root, answer)) for answer in answers)

    def _in_answer(self, answer: Document | None) -> Any:
        if answer is None:
            return None
        try:
            return super().__call__(answer.root, answer)
        except PageError as error:
            reason = f"{error.reason}, in the answer from {answer.url}"
            raise PageError(reason, error.retry) from None


class CompiledValue:
    """A value with its fallbacks. Call it with a page's root, or a row, and the document."""

    def __init__(
        self,
        spec: ValueSpec,
        context: Context | None = None,
        *,
        many: bool = False,
        read: Read | None = None,
        rows: bool = False,
    ) -> None:
        specs = spec if isinstance(spec, list) else [spec]
        options = context or Context(), many, read, rows
        self.choices = [
            Choice(one, *options)
            if isinstance(one, str) or one.request is None
            else RequestedChoice(one, *options)
            for one in specs
        ]
        self.required = any(choice.spec.required for choice in self.choices)

    @property
    def bare_query(self) -> Query | None:
        """The value's selector, if the value does no more than select."""
        choice, *fallbacks = self.choices
        spec = choice.spec
        more = fallbacks or spec.remove or spec.default is not None or not choice.only_selects
        return None if more else choice.query

    def __call__(self, scope: Node, document: Document) -> Any:
        empty = None
        for choice in self.choices:
            value = choice(scope, document)
            if not is_empty(value):
                return value
            if empty is None:
                empty = value
        return empty

    def holds(self, scope: Node, document: Document) -> bool:
        """Whether the value is true as a condition. An element is true even if it has no text."""
        return bool(self.judge(scope, document))

    def judge(self, scope: Node, document: Document) -> bool | None:
        """As `holds`, but None if the value is empty and not false, as with a broken selector."""
        document.check_time()
        return _any(choice.judge(scope, document) for choice in self.choices)


class Rows:
    """A compiled `each`, which gives the rows of a document."""

    def __init__(self, spec: ValueSpec, context: Context) -> None:
        self.value = CompiledValue(spec, context, many=True, rows=True)

    def __call__(self, document: Document) -> list[Node]:
        found = self.value(document.root, document)
        rows = found if isinstance(found, list) else [found]
        return [as_node(row) for row in rows if row is not None]


def compile_fields(specs: dict[str, ValueSpec], context: Context) -> dict[str, CompiledValue]:
    return {name: CompiledValue(spec, context.at(name)) for name, spec in specs.items()}


def _verdict(value: Any) -> bool | None:
    if isinstance(value, list):
        return _any(map(_verdict, value))
    if isinstance(value, bool):
        return value
    return isinstance(value, Node) or not is_empty(value) or None


def _any(verdicts: Iterable[bool | None]) -> bool | None:
    """True at the first that is, else False if one is, else None."""
    found = None
    for verdict in verdicts:
        if verdict:
            return True
        if verdict is False:
            found = False
    return found


def _nesting(specs: dict[str, ValueSpec], context: Context) -> Callable[..., list[Any]]:
    fields = compile_fields(specs, context.at("fields"))
    required = [name for name, value in fields.items() if value.required]
    helpers = helpers_of(specs)

    def read(match: Any, document: Document) -> list[Any]:
        node = as_node(match)
        if context.needs.records:
            data = Record(fields, node, document, document.reading.visible).all()
        else:
            data = {name: value(node, document) for name, value in fields.items()}
        if missing := next((name for name in required if is_empty(data[name])), None):
            document.note(f"{context.name}.{missing}: required")
            return []
        for name in helpers:
            del data[name]
        return [data]

    return read
