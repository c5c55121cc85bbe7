"""Tells whether a page's extraction is sure to end soon, and so needs no child process."""

from functools import lru_cache
from math import comb

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import Page
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.files.reader import file_type
from crawlerhub.extract.documents.html import HtmlNode, parses_soon
from crawlerhub.extract.selectors.query import UNBOUNDED, Cost

_UNPACKED = ("pdf", "xlsx", "ical")  # Their size says little of the work that they make.


def is_quick(document: Document, costs: set[Cost]) -> bool:
    """Whether parsing the page and its answers, and any one of these selectors, ends soon."""
    if document.forced_kind in _UNPACKED or not _ends_soon(document, costs):
        return False
    answers = document.page.answers
    return not answers or all(
        file_type(answer) not in _UNPACKED and _ends_soon(Document(answer), costs)
        for answer in answers.values()
        if isinstance(answer, Page)
    )


def _ends_soon(document: Document, costs: set[Cost]) -> bool:
    tags = document.tags + 1
    if (depth := _safe_depth(tags, frozenset(costs))) is None:
        return False
    if tags > limits.INLINE_TAGS and not (document.kind == "html" and parses_soon(document.source)):
        return False
    if depth == tags:
        return True
    if document.kind != "html":
        return False
    return isinstance(document.root, HtmlNode) and not document.root.deeper_than(depth)


@lru_cache(maxsize=4096)
def _safe_depth(tags: int, costs: frozenset[Cost]) -> int | None:
    """A depth of nesting up to which the selectors end soon on a page with so many tags."""

    def within(depth: int) -> bool:
        return all(
            tags**cost.degree * comb(depth + cost.climbs, cost.climbs) <= limits.INLINE_STEPS
            for cost in costs
        )

    depths = () if Cost(UNBOUNDED) in costs else (tags, 128, 64, 32, 16)
    return next(filter(within, depths), None)
