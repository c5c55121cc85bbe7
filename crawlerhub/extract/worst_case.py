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


def suits_trial(document: Document, costs: set[Cost]) -> bool:
    """Like `is_quick`, for a caller that cannot wait even a second for the parser."""
    answers = [one for one in (document.page.answers or {}).values() if isinstance(one, Page)]
    if len(document.source) + sum(len(one.body) for one in answers) > limits.TRIAL_BYTES:
        return False
    parts = [document, *map(Document, answers)]
    return not any(map(_may_parse_slowly, parts)) and is_quick(document, costs)


def suits_trial_without_lxml(document: Document, costs: set[Cost]) -> bool:
    """For a page that does not suit a trial, whether it would if lxml ran none of its XPath."""
    others = {cost for cost in costs if not cost.only_in_lxml}
    return others != costs and suits_trial(document, others) and document.kind == "html"


def _may_parse_slowly(document: Document) -> bool:
    source, step = document.source, limits.TRIAL_TAG_LENGTH
    if len(source) <= step:
        return False
    for start in range(step, len(source) - step, step):
        if source.find(">", start, start + step) < 0 and _is_in_tag(source, start):
            return True
    if document.tags <= limits.TRIAL_UNCLOSED:
        return False
    unclosed, step = 0, 2 * step
    for start in range(0, len(source), step):
        ends = source.count("</", start, start + step)
        unclosed = max(unclosed + source.count("<", start, start + step) - 2 * ends, 0)
        if unclosed > limits.TRIAL_UNCLOSED:
            return True
    return False


def _is_in_tag(source: str, place: int) -> bool:
    """Whether the place is among many attributes, and not in a long text or a data: URL."""
    end = place + limits.TRIAL_TAG_LENGTH
    words = len(source[place:end].split(maxsplit=1_000))
    return words > 1_000 and source.rfind("<", 0, place) > source.rfind(">", 0, place)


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
            tags**cost.degree * comb(depth + cost.climbs, cost.climbs) * cost.weight
            <= limits.INLINE_STEPS
            for cost in costs
        )

    depths = () if Cost(UNBOUNDED) in costs else (tags, 128, 64, 32, 16)
    return next(filter(within, depths), None)
