"""Proposes a new `each`, by finding the rows of the new pages that hold the last good items."""

from typing import Any, NamedTuple

from crawlerhub.extract import Document
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.learn.repair import fix_field
from crawlerhub.learn.repair.findings import EXAMPLES
from crawlerhub.learn.repair.fix_field import Proposal
from crawlerhub.learn.search import candidates, rows
from crawlerhub.learn.search.candidates import Sample
from crawlerhub.learn.search.rows import Record, SamplePage
from crawlerhub.rules import Rule

_MOST_ROWS = 60  # So many rows are sampled from all the pages together.
_AGREEING = 0.6  # This share of the last good items must each have a row.
_MOST_TRIED = 4
_TRIAL_ROWS = 8  # Each new selector's fields are tried on so many rows.


class Place(NamedTuple):
    scope: Node  # This is a page's root, or a row.
    document: Document
    record: Record  # These are the last good values there.


def places(
    each: Any, fields: dict[str, Any], pages: list[SamplePage], rule: Rule
) -> tuple[Proposal | None, list[Place]]:
    """A proposal if `each` is broken, and the rows that its fields can be tried on."""
    had = sum(len(page.records) for page in pages)
    share = max(_MOST_ROWS // max(len(pages), 1), 1)
    samples = [SamplePage(document, records[:share]) for document, records in pages]
    wanted = sum(len(page.records) for page in samples)
    found = _paired(each, samples)
    # If there are still rows with values, but other ones, the list has moved on and nothing is
    # broken.
    renewed = _count(each, pages) > had / 2 and _gives_values(each, fields, pages, rule)
    if len(found) >= _AGREEING * wanted or renewed:
        return None, found
    options: list[tuple[int, float, str, list[Place]]] = []
    for cost, new in rows.candidates(samples):
        paired = _paired(new, samples)
        enough = len(paired) >= _AGREEING * wanted and _count(new, pages) <= 2 * had + 2
        if enough and len(options) < _MOST_TRIED:
            surplus = abs(_count(new, pages) - had) / had
            options.append((-_reach(fields, paired, rule), cost + 10 * surplus, new, paired))
    if not options:
        return Proposal(None, f"no selector gives rows that hold its {had} last good items", []), []
    *_, new, paired = min(options, key=lambda option: option[:2])
    evidence = (
        f"gives {_count(new, pages)} rows where there were {had}, "
        f"and they hold {len(paired)} of {wanted} last good items"
    )
    examples = [(place.document.url, place.record) for place in paired[:EXAMPLES]]
    return Proposal(new, evidence, examples), paired


def _paired(each: Any, pages: list[SamplePage]) -> list[Place]:
    return [
        Place(row, page.document, record)
        for page in pages
        for row, record in rows.pair(rows.select(each, page.document), page)
    ]


def _count(each: Any, pages: list[SamplePage]) -> int:
    return sum(len(rows.select(each, page.document)) for page in pages)


def _gives_values(each: Any, fields: dict[str, Any], pages: list[SamplePage], rule: Rule) -> bool:
    goals = [(spec, fix_field.goal_for(name, spec, rule)) for name, spec in fields.items()]
    filled = [
        sum(not candidates.is_absence(goal.read(spec, row, document), goal) for spec, goal in goals)
        for document, _ in pages
        for row in rows.select(each, document)[:_MOST_ROWS]
    ]
    return not goals or sum(filled) > len(filled) * len(goals) / 2


def _reach(fields: dict[str, Any], paired: list[Place], rule: Rule) -> int:
    """How many of the fields can be read inside these rows, with no step to a sibling."""
    reached = 0
    for name, spec in fields.items():
        goal = fix_field.goal_for(name, spec, rule)
        samples = (Sample(*place[:2], place.record.get(name)) for place in paired[:_TRIAL_ROWS])
        guesses = (
            guess
            for sample in samples
            if not candidates.is_absence(sample.wanted, goal)
            for _, guess in candidates.guesses(sample, goal)
        )
        reached += any(not guess.get("css", "").startswith("+") for guess in guesses)
    return reached
