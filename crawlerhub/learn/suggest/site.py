"""Proposes a rule for a saved page, or for a URL with the help of a few more pages of its site."""

from dataclasses import replace
from typing import Any

from crawlerhub import probe
from crawlerhub.errors import CrawlerhubError
from crawlerhub.extract import Document, Page
from crawlerhub.learn.search.columns import spread
from crawlerhub.learn.search.targets import document_of
from crawlerhub.learn.suggest.details import with_details
from crawlerhub.learn.suggest.lists.fields import LINK
from crawlerhub.learn.suggest.pages import readable, suggest_type
from crawlerhub.learn.suggest.proposal import Proposal, Suggestion
from crawlerhub.learn.suggest.rendered import data_behind
from crawlerhub.learn.suggest.scripts import needs_rendering
from crawlerhub.learn.suggest.writing import Types, loaded, next_of, rule_text, tried
from crawlerhub.rules import Link, Rule, scope_host

DETAILS = 3  # So many detail pages are fetched.
_TYPE_NAMES = {"table": "list", "api": "data"}
_LISTS = ("list", "table")
_ANY_HOST = {"hosts": "*"}  # The URL that the user gives may redirect to where the site now is.
_DRAWN = "Scripts seem to draw this page"


def from_page(page: Page, name: str, has_url: bool = True, rows: bool | None = None) -> Proposal:
    """For a page alone, with nothing fetched. `name` is for errors."""
    document = readable(page, name)
    suggestion = suggest_type([document], rows)
    doubts = [] if has_url else ["The page's URL is unknown, so add `start`, or give --url."]
    if _is_weak(suggestion) and needs_rendering(document):
        doubts.append(f"{_DRAWN}. Give its URL, or a copy that a browser has saved.")
    start = Link(page.url, "") if has_url else None
    return _proposal(start, suggestion, [page], doubts)


def from_url(url: str, render: bool = False, rows: bool | None = None) -> Proposal:
    """For a page, its next page and some of the pages that its rows link to."""
    start = probe.link_for(_fetching(None, False), url, "page")
    if render:
        drawn, answers = _render(start)
        return _rendered(start, drawn, suggest_type([drawn], rows), answers)
    page = probe.fetch_page(_fetching(start, False, _ANY_HOST), start)
    document = readable(page, start.url)
    suggestion = suggest_type([document], rows)
    doubts = []
    if _clicks(suggestion) or (_is_weak(suggestion) and needs_rendering(document)):
        try:
            drawn, answers = _render(start)
        except CrawlerhubError as error:
            doubts.append(f"{_DRAWN}, but it could not be rendered: {error}")
        else:
            better = suggest_type([drawn], rows)
            if _clicks(better) or _size(better, drawn) > 1.2 * _size(suggestion, document):
                return _rendered(start, drawn, better, answers)
    return _Site(start, document, suggestion, False).proposal(doubts)


def from_api(url: str) -> Proposal:
    """For the JSON request from which the page at this URL draws its content."""
    found = data_behind(*_render(probe.link_for(_fetching(None, False), url, "page")))
    if found is None:
        return Proposal(None, None, ["The page shows no JSON that it has asked for."], {})
    return _of_data(*found)


def _of_data(data: Document, suggestion: Suggestion) -> Proposal:
    return _Site(data.page.link, data, suggestion, False).proposal([])


def _render(start: Link) -> tuple[Document, list[Page]]:
    page, answers = probe.fetch_with_data(_fetching(start, True, _ANY_HOST), start)
    return readable(page, start.url), answers


def _rendered(
    start: Link, document: Document, suggestion: Suggestion | None, answers: list[Page]
) -> Proposal:
    proposal = _Site(start, document, suggestion, True).proposal([])
    if found := data_behind(document, answers):
        proposal.api_rule = _of_data(*found).rule
    return proposal


class _Site:
    """A first page and what it has suggested, to be judged on further pages."""

    def __init__(
        self, start: Link, document: Document, suggestion: Suggestion | None, render: bool
    ) -> None:
        # A crawl would not follow a redirect to another host, so the rule starts there.
        has_moved = scope_host(start.url) != scope_host(document.url)
        self._start = Link(document.url, "") if has_moved else start
        self._document, self._suggestion, self._render = document, suggestion, render

    def proposal(self, doubts: list[str]) -> Proposal:
        suggestion, pages = self._suggestion, [self._document.page]
        if suggestion is None:
            return _proposal(self._start, None, pages, doubts, self._render)
        first = tried(_draft(suggestion), pages[0])
        rule, following = _fetching(self._start, self._render), next_of(first)
        rows = self._linked([item.data for item in first.items], suggestion, rule, doubts)
        links = [Link(row[LINK], "page") for row in rows]
        links += [following._replace(page="page")] if following else []
        fetched = [self._opened(one) for one in probe.fetch_pages(rule, links)]
        if following:
            suggestion = self._with_second(suggestion, fetched.pop(), pages, doubts)
        by_url = {row[LINK]: one for row, one in zip(rows, fetched, strict=True)}
        # The second page may have changed the fields, so the rows are read again.
        again = _contents(_draft(suggestion), pages[0]) if rows else []
        linked = ((row, by_url.get(row.get(LINK))) for row in again)
        details = [(row, one) for row, one in linked if isinstance(one, Document)]
        if failures := [one for one in fetched if isinstance(one, CrawlerhubError)]:
            doubts.append(f"A linked page was not seen: {failures[0]}")
        return _proposal(self._start, suggestion, pages, doubts, self._render, details)

    def _linked(
        self, rows: list[dict[str, Any]], suggestion: Suggestion, rule: Rule, doubts: list[str]
    ) -> list[dict[str, Any]]:
        """The rows whose pages are to be fetched. None, if following would lose a row."""
        urls = [row.get(LINK) for row in rows]
        if suggestion.kind not in _LISTS or self._document.kind != "html" or not any(urls):
            return []
        if not all(urls) or len(set(urls)) < len(urls):
            doubts.append("The links are not followed, since not every row has one of its own.")
        elif any(rule.refusal(str(url)) for url in urls):
            doubts.append("The links are not followed, since they lead to other hosts.")
        else:
            return spread(rows, DETAILS)
        return []

    def _opened(self, fetched: Page | CrawlerhubError) -> Document | CrawlerhubError:
        try:
            return readable(fetched, fetched.url) if isinstance(fetched, Page) else fetched
        except CrawlerhubError as error:
            return error

    def _with_second(
        self,
        suggestion: Suggestion,
        second: Document | CrawlerhubError,
        pages: list[Page],
        doubts: list[str],
    ) -> Suggestion:
        """The suggestion as it holds on the next page too, which is added to `pages`."""
        if isinstance(second, CrawlerhubError):
            doubts.append(f"`next` is not checked: {second}")
            return suggestion
        if suggestion.kind == "article":
            return suggestion
        better = suggest_type([self._document, second], suggestion.kind in _LISTS) or suggestion
        text = _draft(better)
        before, after = (_contents(text, page) for page in (pages[0], second.page))
        if after and after != before:
            pages.append(second.page)
            return better
        what = "the same rows" if after else "no such rows"
        doubts.append(f"`next` is left out, since {second.url} has {what}.")
        return replace(suggestion, page={k: v for k, v in suggestion.page.items() if k != "next"})


def _proposal(
    start: Link | None,
    suggestion: Suggestion | None,
    pages: list[Page],
    doubts: list[str],
    render: bool = False,
    details: list[tuple[dict[str, Any], Document]] | None = None,
) -> Proposal:
    if suggestion is None:
        return Proposal(None, None, doubts, {"page": pages}, render)
    name = _TYPE_NAMES.get(suggestion.kind, suggestion.kind)
    types: Types = {name: suggestion.page}
    doubts, samples = [*doubts, *suggestion.doubts], {name: pages}
    if details and (joined := with_details(name, suggestion, [*map(document_of, pages)], details)):
        types, more = joined
        doubts += more
        samples[list(types)[1]] = [document.page for _, document in details]
    fetch = {"render": True} if render or _clicks(suggestion) else {}
    text = rule_text(start, types, doubts, fetch=fetch)
    return Proposal(suggestion.kind, text, doubts, samples, bool(fetch))


def _fetching(start: Link | None, render: bool, scope: dict[str, str] | None = None) -> Rule:
    """A rule that only fetches, with a crawl's guards and delay. It keeps the `Link` header."""
    types = {"page": {"next": {"header": "Link"}}}
    return loaded(
        rule_text(start, types, [], scope=scope, fetch={"render": True} if render else {})
    )


def _draft(suggestion: Suggestion) -> str:
    fetch = {"render": True} if _clicks(suggestion) else {}
    return rule_text(None, {"page": suggestion.page}, [], fetch=fetch)


def _contents(text: str, page: Page) -> list[dict[str, Any]]:
    return [item.data | {"_url": None} for item in tried(text, page).items]


def _size(suggestion: Suggestion | None, document: Document) -> int:
    """How many values it gives."""
    rows = _contents(_draft(suggestion), document.page) if suggestion else []
    return sum(value is not None for row in rows for value in row.values())


def _clicks(suggestion: Suggestion | None) -> bool:
    following = suggestion and suggestion.page.get("next")
    return isinstance(following, dict) and "click" in following


def _is_weak(suggestion: Suggestion | None) -> bool:
    """Whether it may be of a page's frame, with the content yet to come."""
    if suggestion is None or suggestion.kind == "page":
        return True
    fields = suggestion.page["fields"]
    return "price" not in fields if suggestion.kind == "product" else len(fields) < 3
