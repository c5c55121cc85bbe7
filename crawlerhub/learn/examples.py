"""Learns a rule file from example pages and the values that are wanted from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from unicodedata import normalize

from crawlerhub.errors import UsageError
from crawlerhub.extract import Document, Page, PageError, RuleExtractor
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.documents.nodes import Node, squeeze
from crawlerhub.learn.repair.fix_links import mapping
from crawlerhub.learn.search import fallbacks, passages, rows
from crawlerhub.learn.search.candidates import Sample
from crawlerhub.learn.search.costs import words
from crawlerhub.learn.search.labels import Guess
from crawlerhub.learn.search.rows import Record, SamplePage
from crawlerhub.learn.search.targets import Goal, document_of, equal
from crawlerhub.rules import Bundle, is_empty, load
from crawlerhub.rules.checks.rule import ITEM_KEYS
from crawlerhub.rules.yaml.writer import block, short

PAGE = "page"
_MOST_ROWS = 200  # So many of a page's rows are checked for being empty.


class Example(NamedTuple):
    name: str  # This is the URL or file, as the user gave it.
    page: Page
    fields: Record | list[Record]  # A list holds some of the page's rows.


class Miss(NamedTuple):
    example: str
    field: str
    wanted: Any
    got: Any


@dataclass
class LearnedRule:
    rule: str | None  # It is None if no field could be learned.
    misses: list[Miss]  # The rule does not give these wanted values.
    unshown: list[str]  # These fields are empty in every example.


class _Draft(NamedTuple):
    """A page type on trial, with how many wanted values it gives and its selectors' cost."""

    right: int
    cost: float
    page: dict[str, Any]


def learn(examples: list[Example], start: list[str]) -> LearnedRule:
    sample_pages = [_sample_page(example) for example in examples]
    if any(isinstance(example.fields, list) for example in examples):
        best = _best_rows(sample_pages)
    else:
        best = _draft([(one.document.root, one.document, one.records[0]) for one in sample_pages])
    text = None
    if best and best.right:
        urls = [url.replace("${", "$${") for url in start]
        opening = {"start": urls[0] if len(urls) == 1 else urls} if urls else {}
        text = block(opening | {"pages": {PAGE: best.page}}, levels=4)
    pairs = [
        pair
        for sample_page in sample_pages
        for record in sample_page.records
        for pair in record.items()
    ]
    shown = {name for name, value in pairs if not is_empty(value)}
    unshown = list(dict.fromkeys(name for name, _ in pairs if name not in shown))
    return LearnedRule(text, _misses(text, examples, sample_pages), unshown)


def _sample_page(example: Example) -> SamplePage:
    records = example.fields if isinstance(example.fields, list) else [example.fields]
    document = document_of(example.page)
    try:
        _ = document.root
    except PageError as error:
        raise UsageError(f"cannot read {example.name}: {error.reason}.") from None
    # An exported item may serve as an example. Every rule adds _url and _page itself.
    wanted = ({k: v for k, v in record.items() if k not in ITEM_KEYS} for record in records)
    return SamplePage(document, [_tidy(record, document.source) for record in wanted])


def _tidy(value: Any, source: str) -> Any:
    """The value without the extra white space that copying from a browser leaves in it.

    macOS may also part letters from their accents. They are joined, unless the page parts them too.
    """
    if isinstance(value, dict):
        return {name: _tidy(part, source) for name, part in value.items()}
    if isinstance(value, list):
        return [_tidy(part, source) for part in value]
    if isinstance(value, str):
        lines = filter(None, map(squeeze, value.splitlines()))
        return "\n".join(line if line in source else normalize("NFC", line) for line in lines)
    return value


def _best_rows(sample_pages: list[SamplePage]) -> _Draft | None:
    drafts = (_with_rows(cost, each, sample_pages) for cost, each in rows.candidates(sample_pages))
    return max(drafts, key=lambda draft: (draft.right, -draft.cost), default=None)


def _with_rows(cost: float, each: str, sample_pages: list[SamplePage]) -> _Draft:
    scopes, peers, looked_at = [], [], []
    for document, records in sample_pages:
        sample = SamplePage(document, records[: rows.MOST_SAMPLES])
        found = rows.select(each, document)
        scopes += [(row, document, record) for row, record in rows.pair(found, sample)]
        peers += [(row, document) for row in found[: rows.MOST_SAMPLES]]
        looked_at += [(row, document) for row in found[:_MOST_ROWS]]
    draft = _draft(scopes, peers)
    where = _where(draft.page["fields"], looked_at)
    page = {"each": each} | where | draft.page
    return _Draft(draft.right, draft.cost + 2 * cost + len(where), page)


def _where(fields: dict[str, Any], places: list[tuple[Node, Document]]) -> dict[str, Any]:
    """A `where` that leaves out the rows with no values, by a field that all the others have."""
    goal = Goal()
    useful = [any(not is_empty(goal.read(f, *one)) for f in fields.values()) for one in places]
    # An element counts for `where` even with no text, unless a step reads it.
    with_text = (
        mapping(spec, places[0][1]) | {"regex": r"\S"}
        for spec in fields.values()
        if isinstance(spec, str) and isinstance(places[0][0], HtmlNode)
    )
    for spec in [] if all(useful) else [*fields.values(), *with_text]:
        if [goal.holds(spec, *one) for one in places] == useful:
            return {"where": spec}
    return {}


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
        if ways := _ways(samples, Goal(words(name), values=values, peers=peers)):
            specs = [short(spec) for _, spec in ways]
            fields[name] = specs[0] if len(specs) == 1 else specs
            right += fallbacks.count_right(specs, samples, Goal(is_sample=True)) or 1
            cost += sum(own for own, _ in ways)
    return _Draft(right, cost, {"fields": fields})


def _ways(samples: list[Sample], goal: Goal) -> list[Guess]:
    """A field's value and its fallbacks.

    If no selector gives a wanted list exactly, the list is taken for the start of a longer one.
    """
    chosen = fallbacks.choose(samples, goal)
    if not chosen and any(isinstance(one.wanted, list) for one in samples):
        chosen = fallbacks.choose(samples, replace(goal, is_sample=True))
    return _passage(chosen, samples, goal) or chosen or _nested(samples)


def _passage(chosen: list[Guess], samples: list[Sample], goal: Goal) -> list[Guess]:
    """The value for long texts, if it does better than what reads one whole element or text."""
    given = [one for one in samples if not is_empty(one.wanted)]
    if not given or not all(passages.is_passage(one.wanted) for one in given):
        return []
    specs = [spec for _, spec in chosen]
    right = fallbacks.count_right(specs, given, goal) if specs else 0
    # Bodies differ in where they start and end, so a regex or a fallback for each is a poor way.
    is_body = all("\n" in one.wanted for one in given)
    if right == len(given) and not (is_body and (len(specs) > 1 or "regex" in specs[0])):
        return []
    passage = passages.best(given, goal)
    if passage is None:
        return []
    is_exact = all(_gives(goal.read(passage[1], *one[:2]), one.wanted) for one in given)
    return [passage] if is_exact or right < len(given) else []


def _nested(samples: list[Sample]) -> list[Guess]:
    """A value with nested `fields`, for wanted objects or lists of objects."""
    given = [one for one in samples if not is_empty(one.wanted)]
    if given and all(isinstance(one.wanted, dict) for one in given):
        draft = _draft([(scope, document, wanted) for scope, document, wanted in given])
        return [(draft.cost, draft.page)] if draft.right else []
    if given and all(map(_wants_rows, given)):
        best = _best_rows([SamplePage(one.document, one.wanted) for one in given])
        if best and best.right:
            spec = {"css": best.page["each"], "many": True, "fields": best.page["fields"]}
            return [(best.cost, spec)]
    return []


def _wants_rows(sample: Sample) -> bool:
    is_page = isinstance(sample.scope, HtmlNode) and sample.scope.node.tag == "html"
    wanted = sample.wanted
    return is_page and isinstance(wanted, list) and all(isinstance(one, dict) for one in wanted)


def _misses(
    text: str | None, examples: list[Example], sample_pages: list[SamplePage]
) -> list[Miss]:
    """The wanted values that the rule does not give, when it is loaded and run as in a crawl."""
    extractor = (
        RuleExtractor(load(Bundle("learned", "learned.yaml", {"learned.yaml": text})))
        if text
        else None
    )
    misses = []
    for example, sample_page in zip(examples, sample_pages, strict=True):
        items = [item.data for item in extractor.extract(example.page).items] if extractor else []
        for record in sample_page.records:
            wrong = ([n for n in record if not _gives(item.get(n), record[n])] for item in items)
            names, item = min(
                zip(wrong, items, strict=True), key=lambda p: len(p[0]), default=(list(record), {})
            )
            misses += [
                Miss(example.name, name, record[name], item.get(name))
                for name in names
                if not (is_empty(record[name]) and is_empty(item.get(name)))
            ]
    return misses


def _gives(got: Any, wanted: Any) -> bool:
    return equal(got, wanted) or passages.same_text(wanted, got)
