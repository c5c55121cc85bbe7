"""Finds the rows of new pages that hold the last good items, under a new `each` if need be."""

from typing import Any, NamedTuple

from crawlerhub.extract import Document
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.learn.repair import fix_field
from crawlerhub.learn.repair.findings import EXAMPLES
from crawlerhub.learn.repair.fix_field import Verdict
from crawlerhub.learn.search import candidates, rows
from crawlerhub.learn.search.candidates import Sample
from crawlerhub.learn.search.rows import Record, Sheet
from crawlerhub.rules import Rule

_MOST_ROWS = 60  # in all
_AGREEING = 0.6  # of the good items, that must each have a row
_MOST_TRIED = 4
_TRIAL_ROWS = 8  # on which each of them is tried


class Place(NamedTuple):
    scope: Node  # a page's root, or a row
    document: Document
    record: Record  # the last good values there


def places(
    each: Any, fields: dict[str, Any], sheets: list[Sheet], rule: Rule
) -> tuple[Verdict | None, list[Place]]:
    """A verdict if `each` is broken, and the rows that its fields can be tried on."""
    had = sum(len(sheet.records) for sheet in sheets)
    share = max(_MOST_ROWS // max(len(sheets), 1), 1)
    samples = [Sheet(document, records[:share]) for document, records in sheets]
    wanted = sum(len(sheet.records) for sheet in samples)
    found = _paired(each, samples)
    # Rows that are as many as before, and hold other items, are news and no fault.
    renewed = _count(each, sheets) > had / 2 and _gives_values(each, fields, sheets, rule)
    if len(found) >= _AGREEING * wanted or renewed:
        return None, found
    options: list[tuple[int, float, str, list[Place]]] = []
    for cost, new in rows.candidates(samples):
        paired = _paired(new, samples)
        enough = len(paired) >= _AGREEING * wanted and _count(new, sheets) <= 2 * had + 2
        if enough and len(options) < _MOST_TRIED:
            surplus = abs(_count(new, sheets) - had) / had
            options.append((-_reach(fields, paired, rule), cost + 10 * surplus, new, paired))
    if not options:
        return Verdict(None, f"no selector gives rows that hold its {had} last good items", []), []
    *_, new, paired = min(options, key=lambda option: option[:2])
    evidence = (
        f"gives {_count(new, sheets)} rows where there were {had}, "
        f"and they hold {len(paired)} of {wanted} last good items"
    )
    examples = [(place.document.url, place.record) for place in paired[:EXAMPLES]]
    return Verdict(new, evidence, examples), paired


def _paired(each: Any, sheets: list[Sheet]) -> list[Place]:
    return [
        Place(row, sheet.document, record)
        for sheet in sheets
        for row, record in rows.pair(rows.select(each, sheet.document), sheet)
    ]


def _count(each: Any, sheets: list[Sheet]) -> int:
    return sum(len(rows.select(each, sheet.document)) for sheet in sheets)


def _gives_values(each: Any, fields: dict[str, Any], sheets: list[Sheet], rule: Rule) -> bool:
    goals = [(spec, fix_field.goal_for(name, spec, rule)) for name, spec in fields.items()]
    filled = [
        sum(not candidates.is_absence(goal.read(spec, row, document), goal) for spec, goal in goals)
        for document, _ in sheets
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
