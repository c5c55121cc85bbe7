"""Where in a rule something is being compiled, and what its page type turns out to need."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import pairwise

from crawlerhub.errors import RuleError
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.selectors.query import Cost, Query
from crawlerhub.rules import Rule
from crawlerhub.rules.schema.models import RequestValue, Value, ValueSpec

Answers = Callable[[Node, Document], list[Document | None]]

_CONTENT = "::attr(content)", "/@content"  # Microdata and Open Graph keep their values there.


@dataclass(slots=True)
class Needs:
    """A page type that needs none of these is read in a quicker way."""

    variables: list[str] = field(default_factory=list)  # Its expressions use these names.
    requests: bool = False
    headers: set[str] = field(default_factory=set)

    @property
    def records(self) -> bool:
        return bool(self.variables or self.requests)


@dataclass(frozen=True)
class Context:
    rule: Rule | None = None
    path: tuple[str | int, ...] = ()
    # These gather the cost of every selector that is compiled, and what every value needs.
    costs: set[Cost] = field(default_factory=set)
    needs: Needs = field(default_factory=Needs)
    # A `request` is a link, and links are made of values, so its compiler is passed in.
    compile_request: Callable[[str | RequestValue, "Context"], Answers] | None = None
    # The values are read from data for machines: "jsonld", "structured" or "content".
    markup: str | None = None

    @property
    def name(self) -> str:
        """The value's name in notes: a field's own name, or a dotted path for a nested field."""
        pairs = pairwise(self.path[2:])
        names = [str(key) for before, key in pairs if before in ("fields", "carry", "let")]
        return ".".join(names or map(str, self.path[2:3])) or "value"

    def at(self, *keys: str | int) -> "Context":
        return replace(self, path=(*self.path, *keys))

    def within(self, spec: ValueSpec | None) -> "Context":
        """The context of the values that are read from what `spec` gives."""
        first = spec[0] if isinstance(spec, list) and spec else spec
        if not isinstance(first, Value):
            return replace(self, markup=None)
        if first.jsonld or first.structured:
            return replace(self, markup="jsonld" if first.jsonld else "structured")
        if first.attr == "content" or (first.css or first.xpath or "").endswith(_CONTENT):
            return replace(self, markup="content")
        stays = not first.model_fields_set & {"css", "xpath", "label", "request", "expr", "value"}
        return self if stays else replace(self, markup=None)

    def query(self, text: str, language: str | None = None) -> Query:
        query = Query(text, language)
        self.costs.add(query.cost)
        return query

    @contextmanager
    def blame(self, *keys: str | int) -> Iterator[None]:
        """Turn a ValueError into a RuleError at this place."""
        try:
            yield
        except ValueError as error:
            place = self.rule.locate(*self.path, *keys) if self.rule else ()
            raise RuleError(str(error), *place) from None
