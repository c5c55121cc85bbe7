"""Finds the pages that an edit would drop from the crawl, and the items that would go with them.

It walks the URL library from each rule's start URLs. A stored page gives all its links. Of any
other page, the library knows only the links that were the first to lead somewhere.
"""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from crawlerhub.errors import RuleError
from crawlerhub.extract import Extraction
from crawlerhub.learn.diff.values import MOST_LISTED
from crawlerhub.protocol.messages import StoredItem, StoredPage, Url
from crawlerhub.rules import Link, Rule, scope_host
from crawlerhub.rules.scope import OTHER_HOST
from crawlerhub.text import counted

NO_START = "no longer a start URL"
NO_LINK = "no known link leads there any more"
TOO_DEEP = "deeper than max_depth"
SAME_PAGE = "now the same page as another URL"

Links = dict[str, bool]  # For each URL that a page leads to, this says whether it lies deeper.


@dataclass
class Dropped:
    page: str
    reason: str
    pages: int = 0
    items: int = 0  # This many items would be removed.
    urls: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        effect = (
            f"and {counted(self.items, 'item')} would go" if self.items else "with no item lost"
        )
        return f"{counted(self.pages, 'page')} would drop out, {effect}: {self.reason}."


class Reach:
    """Give it the stored pages, then `walk`, then give it the items."""

    def __init__(self, old: Rule, new: Rule, urls: Iterable[Url], most: int) -> None:
        self._old, self._new, self._most = old, new, most
        # URLs are compared as the old rule normalises them, since that rule has filled the library.
        self._name = lru_cache(most)(old.normalise)
        rows = list(urls)
        self._urls = {self._name(row.url): row for row in rows}
        self._added = {self._name(r.url) for r in rows if r.added and r.state != "skipped"}
        self._added_hosts = {scope_host(url) for url in self._added}
        self._first_links: dict[str, Links] = defaultdict(dict)
        for row in rows:
            if row.parent and (parent := self._urls.get(name := self._name(row.parent))):
                self._first_links[name][self._name(row.url)] = row.depth > parent.depth
        self._stored: set[str] = set()
        self._old_links: dict[str, Links] = {}
        self._new_links: dict[str, Links] = {}
        self._sitemaps: set[str] = set()
        self._leads_elsewhere = False  # The edit leads to a URL that the library does not have.
        self._lost: dict[str, Dropped] = {}
        self._staying = 0
        self.dropped: list[Dropped] = []
        self.unstored = 0

    def add_page(self, stored: StoredPage, before: Extraction, after: Extraction) -> None:
        if (name := self._name(stored.link.url)) not in self._urls:
            return
        self._stored.add(name)
        # The hub keeps what lies below a page that fails.
        if not (before.failure or after.failure):
            self._old_links[name] = self._new_links[name] = self._known(before.links)
            if after.links != before.links:
                self._new_links[name] = self._known(after.links)
                self._note_unknown(before.links, after.links)

    def walk(self) -> None:
        old, new = self._starts(self._old), self._starts(self._new)
        self._note_unknown(old, new)
        self._find_sitemaps([*old, *new])
        old_starts, new_starts = set(self._known(old)), set(self._known(new))
        others = set(self._added)
        if self._old.spec.hooks.start or self._old.moves("start") or not old_starts:
            # The last run began at other URLs than the rule lists now.
            others |= {name for name, row in self._urls.items() if not row.parent} - old_starts
        before = set(self._reached(self._old, old_starts | others, self._old_links, {}).values())
        refused: dict[str, str] = {}
        reached = self._reached(self._new, new_starts | others, self._new_links, refused)
        after, groups = set(reached.values()), dict[tuple[str, str], Dropped]()

        def reason(name: str) -> str:
            if self._new.normalise(self._urls[name].url) in reached:
                return SAME_PAGE
            unlinked = NO_START if name in old_starts else NO_LINK
            return refused.get(name) or self._refusal(self._new, name, 0) or unlinked

        for name, row in self._urls.items():
            if name not in before or not self._is_page(name):
                continue
            self.unstored += name not in self._stored
            self._staying += name in after
            if name not in after:
                kind = row.page, reason(name)
                self._lost[name] = group = groups.setdefault(kind, Dropped(*kind))
                group.pages += 1
                group.urls += [row.url][: MOST_LISTED - len(group.urls)]
        self.dropped = list(groups.values())

    def drops(self, url: str) -> bool:
        return bool(self._lost) and self._name(url) in self._lost

    def add_item(self, item: StoredItem) -> None:
        url, page = item.data.get("_url"), self._new.pages.get(item.page)
        lasts = page is not None and (page.removal == "never" or page.revisit == math.inf)
        if isinstance(url, str) and not lasts and self.drops(url):
            self._lost[self._name(url)].items += 1

    def remarks(self) -> Iterator[str]:
        if any(one.reason == NO_LINK for one in self.dropped):
            if self._leads_elsewhere:
                yield "The edit leads to new URLs, which may link to pages that drop out."
            elif self.unstored:
                yield "A page that is not stored may still link to pages that drop out."
        limit = self._new.spec.scope.max_pages
        if limit and limit != self._old.spec.scope.max_pages and limit < self._staying:
            pages = counted(self._staying, "known page")
            yield f"`max_pages` would end a run after {limit:,} of {pages}. No item goes for that."

    def _reached(
        self, rule: Rule, starts: set[str], links: dict[str, Links], refused: dict[str, str]
    ) -> dict[str, str]:
        """The URLs that a run would fetch, each under the form that this rule gives it.

        `refused` gets the reason for each link that the run would find and not follow.
        """
        waiting = deque((name, 0) for name in self._urls if name in starts)
        reached: dict[str, str] = {}
        same_form = rule.spec.scope == self._old.spec.scope
        visited: set[str] = set()
        while waiting:
            name, depth = waiting.popleft()
            if name in visited:
                continue
            visited.add(name)
            own = name if same_form else rule.normalise(self._urls[name].url)
            if reason := None if name in starts else self._refusal(rule, name, depth):
                refused[name] = reason
            elif reached.setdefault(own, name) == name:
                # The queue stays in order of depth, so each URL is judged by its shortest path.
                for target, deeper in links.get(name, self._first_links.get(name, {})).items():
                    (waiting.append if deeper else waiting.appendleft)((target, depth + deeper))
        return reached

    def _refusal(self, rule: Rule, name: str, depth: int) -> str | None:
        reason = rule.refusal(self._urls[name].url, self._added_hosts.__contains__)
        if name in self._sitemaps:
            return reason if reason == OTHER_HOST else None
        limit = rule.spec.scope.max_depth
        return reason or (TOO_DEEP if limit is not None and depth > limit else None)

    def _starts(self, rule: Rule) -> list[Link]:
        try:
            return list(islice(rule.start_links(), self._most if self._urls else 0))
        except ValueError as error:
            raise RuleError(f"a start entry gives no URL: {error}", *rule.locate("start")) from None

    def _find_sitemaps(self, starts: list[Link]) -> None:
        """An index's sitemaps are told from pages by their links, none of which lies deeper."""
        waiting = list(self._known(link for link in starts if (link.extra or {}).get("sitemap")))
        for name in waiting:
            self._sitemaps.add(name)
            for entry in self._first_links.get(name, {}).keys() - self._sitemaps - self._stored:
                links = self._first_links.get(entry)
                if links and not any(links.values()) and self._is_page(entry):
                    waiting.append(entry)

    def _is_page(self, name: str) -> bool:
        row = self._urls[name]
        read = row.fetched is not None and row.state not in ("failed", "skipped")
        redirects = (row.reason or "").startswith("redirects to ")
        return read and not redirects and name not in self._sitemaps

    def _known(self, links: Iterable[Link]) -> Links:
        # Of two links to one URL, the one that lies no deeper comes last, and so counts.
        ordered = sorted(links, key=lambda link: not link.deeper)
        return {
            name: link.deeper for link in ordered if (name := self._name(link.url)) in self._urls
        }

    def _note_unknown(self, before: list[Link], after: list[Link]) -> None:
        added = {link.url for link in after} - {link.url for link in before}
        self._leads_elsewhere |= any(self._name(url) not in self._urls for url in added)
