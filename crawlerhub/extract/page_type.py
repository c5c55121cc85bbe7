"""Applies one page type of a rule to a page, which gives its items and links."""

from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from hashlib import sha1
from typing import Any

from crawlerhub.extract.base.result import Extraction, Item, PageError
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.files.reader import FILE_TYPES, check_extra
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.items import Items, Record, digest
from crawlerhub.extract.links.follow import Follower, Keyed, in_page_order
from crawlerhub.extract.links.paging import Pager, state_of
from crawlerhub.extract.links.requests import Requester
from crawlerhub.extract.selectors.query import css
from crawlerhub.extract.values.context import Context
from crawlerhub.extract.values.convert import json_ready
from crawlerhub.extract.values.records import Pending
from crawlerhub.extract.values.value import CompiledValue
from crawlerhub.rules import Rule, is_empty


class PageReader:
    def __init__(self, rule: Rule, name: str, ordered: bool) -> None:
        spec = rule.pages[name]
        context = Context(rule, ("pages", name), compile_request=Requester)
        self.name, self.costs, self._rule = name, context.costs, rule
        self.needs = context.needs
        if (kind := rule.fetch_for(name).type) in FILE_TYPES:
            with context.blame("fetch", "type"):
                check_extra(kind)
        self.items = Items(rule, name, context)
        self.followers = [
            Follower(link, rule, name, context.at("follow", number), self.items.selectors)
            for number, link in enumerate(spec.follow)
        ]
        choices = spec.next if isinstance(spec.next, list) else [spec.next] if spec.next else []
        earlier = len(self.needs.variables)
        self.pager = Pager(choices, rule, name, context.at("next")) if choices else None
        self._pages_by_fields = not set(self.needs.variables[earlier:]).isdisjoint(
            rule.field_names(name)
        )
        self._targets = [(follower.target, follower.each) for follower in self.followers]
        self._targets += [
            (choice.target, None) for choice in (self.pager.choices if self.pager else ())
        ]
        self._ordered = ordered and len(self._targets) > 1
        self._fail_if = CompiledValue(spec.fail_if, context.at("fail_if")) if spec.fail_if else None
        self._watch = (
            CompiledValue(spec.watch, context.at("watch"), many=True) if spec.watch else None
        )

    @cached_property
    def changes_by_itself(self) -> bool:
        """Whether a page may give other items or links although its body is the same."""
        needs = self.needs
        return bool(needs.requests or needs.headers or self._rule.moves("pages", self.name))

    def read(self, document: Document) -> Extraction:
        """Read the page, and once more if a later value shows that an earlier guess was wrong."""
        extraction = self._read_once(document)
        if settled := document.guesses.overturned():
            document.start_again(settled)
            extraction = self._read_once(document)
            extraction.settled = settled
        for note in document.guesses.notes():
            document.note(*note)
        extraction.examples, extraction.saw_time = document.examples, document.guesses.saw_time
        return extraction

    def _read_once(self, document: Document) -> Extraction:
        if not (self.needs.records or self.needs.headers):
            return self._read(document)
        self.items.selectors.begin(document)
        try:
            extraction = self._read(document)
        except Pending:
            return Extraction(wanted=document.reading.wanted)
        extraction.incomplete = document.reading.incomplete
        return extraction

    def goes_on(self, document: Document) -> bool:
        """Whether `next.while` holds on a view."""
        self.items.selectors.begin(document)
        with self.last_row(document):
            return self.pager is not None and self.pager.goes_on(document)

    def last_row(self, document: Document) -> AbstractContextManager[None]:
        """Let `next` see the fields of the page's last row, whether or not that passes `where`."""
        records = self.items.selectors.records(document) if self._pages_by_fields else None
        return records[-1].in_view() if records else nullcontext()

    def _read(self, document: Document) -> Extraction:
        if self._fail_if is not None and self._fail_if.holds(document.root, document):
            raise PageError("fail_if matched", retry=True)
        records = self.items.records(document)
        links: Keyed = {}
        for follower in self.followers:
            follower.collect(document, links)
        # The digest shows up crawler traps and repeated list pages, so only a page with links or
        # `next` needs one.
        text = self._text_digest(document) if links or self.pager else ""
        extraction = Extraction(digest=text, notes=document.notes, filtered=document.filtered)
        state = state_of(document.page.link)
        if self.pager is not None:
            fingerprint = self._fingerprint(document, records, links, extraction.digest)
            past_the_end = fingerprint is None and state.get("value") is not None
            if past_the_end or fingerprint in state.get("seen", ()):
                return extraction
            with self.last_row(document):
                link = self.pager.after(document, fingerprint) if fingerprint else None
            if self.pager.merge:
                extraction.more = link
            elif link is not None:
                # This replaces a plain link to the same page, which would count as one level
                # deeper.
                links[self._rule.key(link)] = link
        # The later pages of a merged item need not repeat its required fields.
        if "visited" not in state and not ("view" in state and self.pager and self.pager.merge):
            records = self.items.complete(records, document)
        extraction.items = self.items.items(records, document)
        extraction.links = list(links.values())
        if self._ordered and len(links) > 1:
            extraction.links = in_page_order(links, self._targets, self._rule, document)
        if self._watch is not None and (watched := self._watch(document.root, document)):
            extraction.watched = digest(json_ready(watched, document))
        return extraction

    def _text_digest(self, document: Document) -> str:
        # A plug-in may not need the page parsed at all.
        root = document.root if self.items.by_selectors else None
        text = root.node.text_lexbor() if isinstance(root, HtmlNode) else document.source
        return sha1(text.encode(errors="replace"), usedforsecurity=False).hexdigest()[:32]

    def _fingerprint(
        self, document: Document, records: list[Record], links: Keyed, text: str
    ) -> str | None:
        """A hash that tells this page from the others of its list, or None if the page is empty.

        It is made of the items and the links to other page types where there are any, so that page
        numbers and adverts do not make a repeated page look new.
        """
        below = [key for key, link in links.items() if link.page != self.name]
        leads_below = any(follower.target.page != self.name for follower in self.followers)
        counts = self.pager is not None and self.pager.counts
        has_values = any(not is_empty(value) for record in records for value in record.values())
        if document.rows is not None or (leads_below and (counts or not has_values)):
            if below or (document.rows and records):
                return digest([records, below])[:16]
            filled = bool(document.rows)
        elif counts and (records or self.followers):
            filled = has_values or bool(links)
        else:
            filled = bool(links or document.root.content() or document.root.select(css("img")))
        return digest([text, records, list(links)])[:16] if filled else None

    def join(self, whole: Extraction, part: Extraction) -> Extraction:
        """Add to `whole` the items and links of the page that continues it, or of a view."""
        names = self.pager.merge if self.pager else []
        items = whole.items
        single = bool(names) and len(items) == 1 and len(part.items) == 1
        by_key = {item.key: item for item in items}
        for item in part.items:
            if known := items[0] if single else by_key.get(item.key):
                _extend(known, item, names)
            else:
                items.append(item)
        keyed = {self._rule.key(link): link for link in reversed(whole.links + part.links)}
        whole.links = list(reversed(keyed.values()))
        whole.digest, whole.more = digest([whole.digest, part.digest]), part.more
        whole.incomplete |= part.incomplete
        whole.examples = part.examples | whole.examples
        for counts, more in (whole.notes, part.notes), (whole.filtered, part.filtered):
            for name, count in more.items():
                counts[name] = counts.get(name, 0) + count
        return whole


def _extend(item: Item, later: Item, names: list[str]) -> None:
    for name in names:
        item.data[name] = _joined(item.data.get(name), later.data.get(name))


def _joined(earlier: Any, later: Any) -> Any:
    if is_empty(earlier) or is_empty(later):
        return earlier if is_empty(later) else later
    if isinstance(earlier, str) and isinstance(later, str):
        return f"{earlier}\n{later}"
    return [
        one for part in (earlier, later) for one in (part if isinstance(part, list) else [part])
    ]
