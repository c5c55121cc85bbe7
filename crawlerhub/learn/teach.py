"""From pages and the values wanted from them to a rule file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from crawlerhub.errors import UsageError
from crawlerhub.extract import Document, Extractor, Page, PageError
from crawlerhub.extract.nodes import Node, squeeze
from crawlerhub.learn import rows, search
from crawlerhub.learn.names import words
from crawlerhub.learn.readings import Goal, document_of, equal
from crawlerhub.learn.rows import Record, Sheet
from crawlerhub.learn.search import Sample
from crawlerhub.learn.writing import block, short
from crawlerhub.rules import Bundle, is_empty, load

PAGE = "page"
_MOST_FALLBACKS = 3


class Example(NamedTuple):
    name: str  # the URL or file, as it was given
    page: Page
    fields: Record | list[Record]  # a list holds sample rows


class Miss(NamedTuple):
    example: str
    field: str
    wanted: Any
    got: Any


@dataclass
class Lesson:
    rule: str | None  # None if no field could be learned
    misses: list[Miss]  # the wanted values that the rule does not give
    unshown: list[str]  # the fields that are empty in every example


class _Draft(NamedTuple):
    right: int
    cost: float
    page: dict[str, Any]


def learn(examples: list[Example], start: list[str]) -> Lesson:
    sheets = [_sheet(example) for example in examples]
    if any(isinstance(example.fields, list) for example in examples):
        drafts = [_with_rows(cost, each, sheets) for cost, each in rows.candidates(sheets)]
    else:
        drafts = [_draft([(one.document.root, one.document, one.records[0]) for one in sheets])]
    best = max(drafts, key=lambda draft: (draft.right, -draft.cost), default=None)
    text = None
    if best and best.right:
        urls = [url.replace("${", "$${") for url in start]
        opening = {"start": urls[0] if len(urls) == 1 else urls} if urls else {}
        text = block(opening | {"pages": {PAGE: best.page}}, levels=4)
    pairs = [pair for sheet in sheets for record in sheet.records for pair in record.items()]
    shown = {name for name, value in pairs if not is_empty(value)}
    unshown = list(dict.fromkeys(name for name, _ in pairs if name not in shown))
    return Lesson(text, _misses(text, examples, sheets), unshown)


def _sheet(example: Example) -> Sheet:
    records = example.fields if isinstance(example.fields, list) else [example.fields]
    document = document_of(example.page)
    try:
        _ = document.root
    except PageError as error:
        raise UsageError(f"cannot read {example.name}: {error.reason}.") from None
    return Sheet(document, [_tidy(record) for record in records])


def _tidy(value: Any) -> Any:
    """A value that was copied from a browser has white space that a rule does not give."""
    if isinstance(value, dict):
        return {name: _tidy(part) for name, part in value.items()}
    if isinstance(value, list):
        return [_tidy(part) for part in value]
    if isinstance(value, str):
        return "\n".join(filter(None, map(squeeze, value.splitlines())))
    return value


def _with_rows(cost: float, each: str, sheets: list[Sheet]) -> _Draft:
    scopes, peers = [], []
    for document, records in sheets:
        sample = Sheet(document, records[: rows.MOST_SAMPLES])
        found = rows.select(each, document)
        scopes += [(row, document, record) for row, record in rows.pair(found, sample)]
        peers += [(row, document) for row in found[: rows.MOST_SAMPLES]]
    draft = _draft(scopes, peers)
    return _Draft(draft.right, draft.cost + 2 * cost, {"each": each} | draft.page)


def _draft(
    scopes: list[tuple[Node, Document, Record]], peers: Sequence[tuple[Node, Document]] = ()
) -> _Draft:
    texts = (value for *_, record in scopes for value in record.values() if isinstance(value, str))
    values = frozenset(text for text in texts if len(text) > 3)
    fields, right, cost = {}, 0, 0.0
    for name in dict.fromkeys(name for *_, record in scopes for name in record):
        samples = [
            Sample(row, page, record[name]) for row, page, record in scopes if name in record
        ]
        if answers := _cover(samples, Goal(words(name), values=values, peers=peers)):
            specs = [short(answer.spec) for answer in answers]
            fields[name] = specs[0] if len(specs) == 1 else specs
            right += _count_right(specs, samples)
            cost += sum(answer.cost for answer in answers)
    return _Draft(right, cost, {"fields": fields})


def _cover(samples: list[Sample], goal: Goal) -> list[search.Answer]:
    """One answer, and fallbacks for the samples whose pages are laid out in another way."""
    answers: list[search.Answer] = []
    right = 0
    while len(answers) < _MOST_FALLBACKS:
        specs = [answer.spec for answer in answers]
        left = [one for one in samples if not _count_right(specs, [one])] if specs else samples
        if (answer := search.best(left, goal)) is None:
            break
        orders = [[*answers, answer], [answer, *answers]]
        counts = [_count_right([one.spec for one in order], samples) for order in orders]
        if max(counts) <= right:
            break
        right, answers = max(counts), orders[counts.index(max(counts))]
    return answers


def _count_right(specs: list[Any], samples: list[Sample]) -> int:
    goal = Goal()
    return sum(equal(goal.read(specs, *one[:2]), one.wanted) for one in samples)


def _misses(text: str | None, examples: list[Example], sheets: list[Sheet]) -> list[Miss]:
    """By loading the rule as it is printed, and running it as a crawl would."""
    extractor = (
        Extractor(load(Bundle("learned", "learned.yaml", {"learned.yaml": text}))) if text else None
    )
    misses = []
    for example, sheet in zip(examples, sheets, strict=True):
        items = [item.data for item in extractor.extract(example.page).items] if extractor else []
        for record in sheet.records:
            wrong = ([n for n in record if not equal(item.get(n), record[n])] for item in items)
            names, item = min(
                zip(wrong, items, strict=True), key=lambda p: len(p[0]), default=(list(record), {})
            )
            misses += [
                Miss(example.name, name, record[name], item.get(name))
                for name in names
                if not (is_empty(record[name]) and is_empty(item.get(name)))
            ]
    return misses
