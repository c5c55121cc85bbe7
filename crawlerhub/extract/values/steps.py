"""The steps that read a match: its text, source or table, a regex, and a path into JSON."""

from collections.abc import Callable
from typing import Any, NamedTuple

from crawlerhub.extract.documents.data.node import DataNode, as_node
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.edges import EdgedText
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.selectors.query import Query
from crawlerhub.extract.values.records import Pending
from crawlerhub.extract.values.tables import read_table
from crawlerhub.rules.base.templates import as_text


class Step(NamedTuple):
    name: str
    apply: Callable[[Any, Document], list[Any]]  # It turns one match into none, one or several.


class Groups(DataNode):
    """A row that a regex with named groups has matched."""

    __slots__ = ()


def apply_step(step: Step, values: list[Any], document: Document) -> list[Any]:
    results, pending = [], False
    for number, value in enumerate(values, 1):
        if value is not None:
            try:
                results += step.apply(value, document)
            except Pending:  # The other matches may have requests too, for the same round.
                pending = True
        elif not step.name.startswith("regex"):
            results.append(None)
        if number % 16 == 0:
            document.check_time()
    if pending:
        raise Pending
    return results


def elements(matches: list[Any]) -> list[Any]:
    """The matches with each JSON array replaced by its elements, as `many` wants them."""
    return [one for match in matches for one in (match if isinstance(match, list) else (match,))]


def text_of(match: Any, _: Document) -> list[Any]:
    return [match.content() if isinstance(match, Node) else match]


def visible_text(match: Any, _: Document) -> list[Any]:
    """The text without what is hidden, unless that is all of it."""
    if not isinstance(match, Node):
        return [match]
    shown = match.visible()
    return [shown.content() if shown is match else shown.content() or match.content()]


def edged_text(match: Any, _: Document) -> list[Any]:
    return [match.edged_text() if isinstance(match, Node) else match]


def markdown_of(match: Any, document: Document) -> list[Any]:
    from crawlerhub.extract.documents.markdown import to_markdown

    return [to_markdown(as_node(match), document)]


def source_of(match: Any, document: Document) -> list[Any]:
    is_text = match is document.root and document.kind not in ("pdf", "xlsx")
    return [document.source if is_text else as_node(match).source()]


def table_of(match: Any, document: Document) -> list[Any]:
    return [read_table(as_node(match), document.note)]


def table_rows(match: Any, document: Document) -> list[Any]:
    return read_table(as_node(match), document.note) or []


def searching(text: str, many: bool, rows: bool) -> Callable[..., list[Any]]:
    from crawlerhub.extract.selectors.regex import Pattern

    pattern = Pattern(text)

    def search(value: Any, document: Document) -> list[Any]:
        if isinstance(value, list):
            return [found for one in value for found in search(one, document)]
        document.check_time()
        matches = pattern.all(as_text(value)) if many else [pattern.search(as_text(value))]
        if rows and pattern.named:
            return [Groups(pattern.groups(match), match[0]) for match in matches]
        found = [match[pattern.group] for match in matches if match]
        return value.pass_on(found) if isinstance(value, EdgedText) else found

    return search


def querying(query: Query, many: bool) -> Callable[..., list[Any]]:
    def search(value: Any, document: Document) -> list[Any]:
        if isinstance(value, str):
            document.check_time()
            value = document.json_in(value)
        found = None if value is None else query.search(value)
        if found is None and (state := document.state_in(value)) is not None:
            found = query.search(state)
        return [] if found is None else elements([found]) if many else [found]

    return search
