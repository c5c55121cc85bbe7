"""Fetches the next page and some detail pages, and keeps what holds on all of them."""

from typing import Any

from crawlerhub import probe
from crawlerhub.errors import CrawlerhubError
from crawlerhub.extract import Document, Page
from crawlerhub.learn.search.columns import spread
from crawlerhub.learn.suggest.compose import UNLINKED, composed
from crawlerhub.learn.suggest.limits import readable
from crawlerhub.learn.suggest.lists.fields import LINK
from crawlerhub.learn.suggest.pages import suggest_type
from crawlerhub.learn.suggest.proposal import Proposal, Suggestion
from crawlerhub.learn.suggest.trials import alone, contents, without
from crawlerhub.learn.suggest.writing import loaded, next_of, rule_text, start_for, tried
from crawlerhub.rules import Link, Rule
from crawlerhub.rules.urls.userinfo import inherit_userinfo, userinfo_of

DETAILS = 3  # So many detail pages are fetched.
_LISTS = ("list", "table")


class Site:
    """A first page and what it has suggested, to be judged on further pages."""

    def __init__(
        self, start: Link, document: Document, suggestion: Suggestion | None, render: bool
    ) -> None:
        self._start = start_for(start, document.page)
        self._document, self._suggestion, self._render = document, suggestion, render

    def proposal(self, doubts: list[str]) -> Proposal:
        suggestion, pages = self._suggestion, [self._document.page]
        if suggestion is None:
            return composed(self._start, None, pages, doubts, self._render)
        first = tried(alone(suggestion), pages[0])
        rule, following = fetching_rule(self._start, self._render), next_of(first)
        rows = self._linked([item.data for item in first.items], suggestion, rule, doubts)
        links = [Link(row[LINK], "page") for row in rows]
        links += [following._replace(page="page")] if following else []
        links = [inherit_userinfo(link, userinfo_of(pages[0].link)) for link in links]
        fetched = [self._opened(one) for one in probe.fetch_pages(rule, links)]
        if following:
            suggestion = self._with_second(suggestion, fetched.pop(), pages, doubts)
        by_url = {row[LINK]: one for row, one in zip(rows, fetched, strict=True)}
        # The second page may have changed the fields, so the rows are read again.
        again = contents(alone(suggestion), pages[0]) if rows else []
        linked = ((row, by_url.get(row.get(LINK))) for row in again)
        details = [(row, one) for row, one in linked if isinstance(one, Document)]
        if failures := [one for one in fetched if isinstance(one, CrawlerhubError)]:
            doubts.append(f"A linked page was not seen: {failures[0]}")
        return composed(self._start, suggestion, pages, doubts, self._render, details)

    def _linked(
        self, rows: list[dict[str, Any]], suggestion: Suggestion, rule: Rule, doubts: list[str]
    ) -> list[dict[str, Any]]:
        """The rows whose pages are to be fetched. None, if following would lose a row."""
        urls = [row.get(LINK) for row in rows]
        if suggestion.kind not in _LISTS or self._document.kind != "html" or not any(urls):
            return []
        if not all(urls) or len(set(urls)) < len(urls):
            doubts.append(UNLINKED)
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
        text = alone(better)
        before, after = (contents(text, page) for page in (pages[0], second.page))
        if after and after != before:
            pages.append(second.page)
            return better
        what = "the same rows" if after else "no such rows"
        doubts.append(f"`next` is left out, since {second.url} has {what}.")
        return without(suggestion, "next")


def fetching_rule(start: Link, render: bool, scope: dict[str, str] | None = None) -> Rule:
    """A rule that only fetches, with a crawl's guards and delay. It keeps the `Link` header."""
    types = {"page": {"next": {"header": "Link"}}}
    return loaded(
        rule_text(start, types, [], scope=scope, fetch={"render": True} if render else {})
    )
