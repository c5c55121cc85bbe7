"""Puts a suggested page type and its detail pages together as a proposal."""

from dataclasses import replace
from typing import Any

from crawlerhub.errors import UsageError
from crawlerhub.extract import Document, Extraction, Page
from crawlerhub.learn.search.targets import document_of
from crawlerhub.learn.suggest.details import with_details
from crawlerhub.learn.suggest.limits import limited
from crawlerhub.learn.suggest.lists.fields import LINK
from crawlerhub.learn.suggest.proposal import Proposal, Suggestion
from crawlerhub.learn.suggest.trials import alone, clicks, without
from crawlerhub.learn.suggest.writing import Types, rule_text, tried
from crawlerhub.rules import Link

UNLINKED = "The links are not followed, since not every row has one of its own."
_TYPE_NAMES = {"table": "list", "api": "data"}


def composed(
    start: Link | None,
    suggestion: Suggestion | None,
    pages: list[Page],
    doubts: list[str],
    render: bool = False,
    details: list[tuple[dict[str, Any], Document]] | None = None,
) -> Proposal:
    if suggestion is None:
        return Proposal(None, None, doubts, {"page": pages}, render)
    keyless = without(suggestion, "key")
    results = [tried(alone(keyless), page) for page in pages]
    if not _is_key_sound(suggestion, [item.data for one in results for item in one.items]):
        suggestion = keyless
    doubts = [*doubts, *(f"The rule fails a page: {one.failure}" for one in results if one.failure)]
    doubts += _by_language(keyless, pages[0], results[0])
    name = _TYPE_NAMES.get(suggestion.kind, suggestion.kind)
    types: Types = {name: suggestion.page}
    doubts, samples = [*doubts, *suggestion.doubts], {name: pages}
    links = [item.data.get(LINK) for one in results for item in one.items]
    if details and not all(links):
        doubts.append(UNLINKED)
    elif details and (joined := _joined(name, suggestion, pages, details, doubts)):
        types, more = joined
        doubts += more
        samples[list(types)[1]] = [document.page for _, document in details]
    fetch = {"render": True} if render or clicks(suggestion) else {}
    text = rule_text(start, types, doubts, fetch=fetch)
    return Proposal(suggestion.kind, text, doubts, samples, bool(fetch))


def _joined(
    name: str,
    listed: Suggestion,
    pages: list[Page],
    details: list[tuple[dict[str, Any], Document]],
    doubts: list[str],
) -> tuple[Types, list[str]] | None:
    try:
        with limited(details[0][1].url):
            return with_details(name, listed, [*map(document_of, pages)], details)
    except UsageError as error:
        doubts.append(f"The links are not followed: {error}")
        return None


def _by_language(suggestion: Suggestion, page: Page, result: Extraction) -> list[str]:
    """Doubts of the fields whose values rest on `locale` alone, as 50.520 does under `de`."""
    fields = suggestion.page["fields"]
    bare = {
        name: {key: step for key, step in spec.items() if key != "locale"}
        for name, spec in fields.items()
        if isinstance(spec, dict) and "locale" in spec
    }
    if not bare:
        return []
    other = replace(suggestion, page=suggestion.page | {"fields": fields | bare})
    pairs = list(zip(result.items, tried(alone(other), page).items, strict=False))
    return [
        f"`{name}` is read as {fields[name]['locale']} writes it. Check its first values."
        for name in bare
        if any(own.data[name] != plain.data[name] for own, plain in pairs)
    ]


def _is_key_sound(suggestion: Suggestion, items: list[dict[str, Any]]) -> bool:
    """A key is chosen from some of the rows. Any two that share it would become one item."""
    values = [item.get(suggestion.page.get("key", "")) for item in items]
    return None not in values and len(set(map(repr, values))) == len(values)
