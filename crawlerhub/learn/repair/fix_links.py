"""Proposes a new selector for a link value, by finding its last good links on the new pages."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from crawlerhub.extract import Document, PageError
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.links.follow import Follower, Keyed
from crawlerhub.extract.values.context import Context
from crawlerhub.learn.repair.findings import EXAMPLES, FINDING_KEYS
from crawlerhub.learn.repair.fix_field import Proposal, goal_for
from crawlerhub.learn.search import candidates
from crawlerhub.learn.search.candidates import Sample
from crawlerhub.learn.search.labels import Guess
from crawlerhub.learn.search.targets import Goal
from crawlerhub.rules import Rule
from crawlerhub.rules.schema.models import Follow
from crawlerhub.rules.yaml.writer import short

_AGREEING = 0.6  # A new selector must give this share of the last good links.
_UNKNOWN = 1 / 3  # At most this share of the links that it gives may be unknown.
_MOST_TRIED = 250
_ORIGINS = 4


class PageLinks(NamedTuple):
    """A page, and the URLs that one link value used to give on it."""

    document: Document
    wanted: set[str]


def mapping(spec: Any, document: Document) -> dict[str, Any]:
    """A link value with its keys spelt out."""
    if isinstance(spec, dict):
        return spec
    is_data = document.kind not in ("html", "xml")
    return {"json" if is_data else "xpath" if spec.startswith(("/", "./", "(")) else "css": spec}


def follow(spec: dict[str, Any], rule: Rule, page: str, document: Document) -> list[str]:
    """The URLs that a link value gives, whether or not its carried values are there."""
    plain = {key: step for key, step in spec.items() if key not in ("carry", "distinct", "where")}
    links: Keyed = {}
    try:
        Follower(Follow.model_validate(plain), rule, page, Context(rule)).collect(document, links)
    except PageError:
        return []
    return [link.url for link in links.values()]


def onward(way: dict[str, Any], samples: list[Sample], goal: Goal) -> dict[str, Any]:
    """A selector for the same `next` links that names their direction, or else `way` itself.

    Often only the first page is known, and on the second the same position may hold "previous".
    """

    def is_directed(spec: dict[str, Any]) -> bool:
        return bool(re.search(r"(?i)next|:contains\(", spec.get("css", "")))

    def gives(spec: dict[str, Any]) -> list[Any]:
        return [goal.read(spec, *sample[:2]) for sample in samples]

    known = gives(way)
    origin = next((one for one, url in zip(samples, known, strict=True) if url), None)
    if origin is None or is_directed(way):
        return way
    guesses = sorted(candidates.guesses(origin, goal), key=lambda guess: guess[0])
    directed = (spec | goal.kept for _, spec in guesses if is_directed(spec))
    return next((spec for spec in directed if gives(spec) == known), way)


def as_link(guess: dict[str, Any]) -> dict[str, Any]:
    """The guess without the steps that a link value implies, such as `attr: href`."""
    implied = [("attr", "href"), ("as", "url"), ("many", True), ("xpath", ".")]
    implied = implied[1:3] if "regex" in guess else implied
    return {key: step for key, step in guess.items() if (key, step) not in implied}


def propose(
    spec: dict[str, Any],
    rule: Rule,
    page: str,
    linking_pages: list[PageLinks],
    origins: list[Sample],
) -> Proposal:
    """Propose a link value. `origins` are pages or rows, each with a URL that it should give."""
    kept = {key: step for key, step in spec.items() if key not in FINDING_KEYS}
    total = sum(len(expected.wanted) for expected in linking_pages)
    known = {url for expected in linking_pages for url in expected.wanted}
    best, score = None, float("inf")
    for cost, guess in _guesses(spec, rule, page, origins)[:_MOST_TRIED]:
        if cost >= score:
            break
        given = [follow(guess | kept, rule, page, expected.document) for expected in linking_pages]
        right = sum(
            len(one.wanted.intersection(urls))
            for one, urls in zip(linking_pages, given, strict=True)
        )
        unknown = sum(url not in known for urls in given for url in urls) / max(
            sum(map(len, given)), 1
        )
        if (own := cost + 20 * (1 - right / total) + 12 * unknown) < score:
            best, score = (guess, given, right, unknown), own
    if best is None:
        return Proposal(None, f"none of its {total} last good links is on the new pages", [])
    guess, given, right, unknown = best
    if right < _AGREEING * total:
        return Proposal(
            None, f"no selector gives more than {right} of its {total} last good links", []
        )
    if unknown > _UNKNOWN:
        return Proposal(None, "the best selector also gives many links that the rule never had", [])
    examples = [
        (one.document.url, urls[0]) for one, urls in zip(linking_pages, given, strict=True) if urls
    ]
    evidence = f"gives {right} of its {total} last good links"
    if others := sum(map(len, given)) - right:
        evidence += f", and {others} more"
    return Proposal(short(guess | kept), evidence, examples[:EXAMPLES])


def _guesses(spec: dict[str, Any], rule: Rule, page: str, origins: list[Sample]) -> list[Guess]:
    hints = goal_for(spec.get("to", page), spec, rule).hints
    found: dict[str, Guess] = {}
    used = 0
    for scope, document, url in origins[:: max(len(origins) // (3 * _ORIGINS), 1)]:
        guesses = list(_for_url(spec, scope, document, url, Goal(hints)))
        found |= {json.dumps(link := as_link(guess)): (cost, link) for cost, guess in guesses}
        used += bool(guesses)
        if used == _ORIGINS:
            break
    return sorted(found.values(), key=lambda guess: guess[0])


def _for_url(
    spec: dict[str, Any], scope: Node, document: Document, url: str, goal: Goal
) -> Iterator[Guess]:
    """Guesses at a URL's selector. If a template built the URL, only its `${value}` is sought."""
    before, mark, after = spec.get("url", "${value}").partition("${value}")
    if not before and not after:
        yield from candidates.guesses(Sample(scope, document, url), goal)
        return
    left, right = before.rpartition("}")[2].lstrip("."), after.partition("${")[0]
    ending = re.escape(right) if right else "$"
    if mark and (value := re.search(f".*{re.escape(left)}([^/]+?){ending}", url)):
        text = unquote(value[1])
        for wanted in (text, *([int(text)] if text.isdecimal() else [])):
            guesses = candidates.guesses(Sample(scope, document, wanted), goal)
            yield from (guess for guess in guesses if "as" not in guess[1])
