"""Turns a page's `follow` matches into links, each with its deduplication key."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.base_url import script_target
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.values.convert import json_ready
from crawlerhub.extract.values.value import CompiledValue, Context, Rows, compile_fields
from crawlerhub.rules import Link, Rule, is_empty
from crawlerhub.rules.base.patterns import Patterns
from crawlerhub.rules.base.templates import build_link
from crawlerhub.rules.schema.models import Follow, RequestValue
from crawlerhub.rules.urls.link import Extra
from crawlerhub.rules.urls.parsing import MAX_URL_LENGTH

Keyed = dict[str, Link]  # It holds links by their deduplication keys, in the order found.

# Each link value remembers this many resolved hrefs, since a site's navigation repeats on every
# page.
_CACHED = 20_000
_CACHED_LENGTH = 300
_CACHED_URLS = 2_000
_SCRIPT = "javascript:"
# An href that starts with one of these may be a script or a placeholder, and not the link.
_UNUSUAL = "#jJ \t\n\r\f\xa0"
_PLAIN_FRAGMENT = re.compile(r"[\w.~-]+", re.ASCII).fullmatch
_ELSEWHERE = ("data-href", "data-url", "data-link")
_OWN_ATTRIBUTE = {"iframe": "src", "frame": "src", "option": "value"}
_LEADING = frozenset({"href", "onclick", *_ELSEWHERE, *_OWN_ATTRIBUTE.values()})


def read_link(match: Any, document: Document) -> Any:
    """Where a click on the match leads: a URL as written, or the element itself for a postback."""
    if not isinstance(match, HtmlNode):
        return (match.attr("href") or match.content()) if isinstance(match, Node) else match
    href = match.attr("href")
    if href and href[0] not in "#jJ":
        return href
    scripted = (href or "").lower().startswith(_SCRIPT)
    if href and href[0] != "#" and not scripted:
        return href
    script = f"{match.attr('onclick') or ''};{_percent_decoded(href) if href and scripted else ''}"
    if "PostBack" in script:
        return match
    if target := script_target(script):
        return target
    if href and href != "#" and not scripted:
        return href
    names = (*_ELSEWHERE, _OWN_ATTRIBUTE.get(match.node.tag or "", "data-href"))
    return next(filter(None, map(match.attr, names)), None)


def _distinct_links(root: HtmlNode, css: str, document: Document) -> list[Any]:
    """What `read_link` gives for each match, without hrefs that differ only in their fragment.

    Most of a page's links are such repeats. Skipping them here saves an object and a call for each.
    """
    first: dict[Any, Any] = {}
    for node in root.node.css(css):
        attributes = node.attrs
        href = attributes.get("href")
        if href and href[0] not in _UNUSUAL:
            first.setdefault(href.partition("#")[0], href)
        # Asking `attributes` itself for a name that it lacks costs an exception.
        elif href and href[0] == "#" and href[-1] > "#" and "onclick" not in [*attributes]:
            first.setdefault("", href)
        elif _LEADING.isdisjoint(attributes):
            continue
        elif link := read_link(HtmlNode(node, root.tree), document):
            first.setdefault(link, link)
    return [link.strip() if isinstance(link, str) else link for link in first.values()]


def _percent_decoded(script: str) -> str:
    """A javascript: URL, whose quotes may be percent-encoded."""
    return script.replace("%27", "'").replace("%22", '"').replace("%20", " ")


def _read_value(match: Any, document: Document) -> Any:
    """What `${value}` stands for: the link of an element that has one, else its text."""
    link = read_link(match, document)
    return match.content() if isinstance(match, Node) and not isinstance(link, str) else link


class Target:
    """A link value: its matches, and the request that each of them makes."""

    def __init__(
        self, spec: str | RequestValue, page: str, context: Context, as_value: bool = False
    ) -> None:
        self.page = page
        self.spec = own = RequestValue() if isinstance(spec, str) else spec
        self.builds = any(
            part is not None for part in (own.url, own.method, own.form, own.body, own.submit)
        )
        read = _read_value if self.builds or as_value else read_link
        self.value = CompiledValue(spec, context, many=True, read=read)
        self.reads = bool(self.value.choices[0].selects or own.attr or own.regex or own.json_)
        self._submit = context.query(own.submit, "css") if own.submit else None

    def matches(self, scope: Node, document: Document) -> list[Any]:
        # The request is made of templates alone, and selects nothing.
        if self.builds and not self.reads:
            return [None if scope is document.root else _read_value(scope, document)]
        found = self.value(scope, document)
        found = found if isinstance(found, list) else [found]
        found = [script_target(m) if type(m) is str and m[:11] == _SCRIPT else m for m in found]
        return [match for match in found if match or type(match) is int]

    def requests(
        self, match: Any, scope: Node, document: Document, carry: dict[str, Any] | None
    ) -> Iterator[Link]:
        values = {**document.values, **(carry or {}), "value": match}
        try:
            if self._submit is not None:
                buttons = scope.select(self._submit) or document.root.select(self._submit)
                for button in buttons:
                    yield from self._submitted(button, document, values)
            elif isinstance(match, HtmlNode):
                yield from self._submitted(match, document, values)
            elif self.builds:
                yield self._built(match, document, values)
            elif isinstance(match, str) and (url := self.resolve(match, document)):
                yield Link(url, self.page)
        except ValueError as error:
            document.note(f"link to {self.page}: {error}")

    def resolve(self, href: str, document: Document) -> str | None:
        """The absolute URL, or None. An overlong one is noted, but mailto: and the like are not."""
        url = document.base.resolve(href)
        if url is None and len(href) > MAX_URL_LENGTH // 9 and not href.startswith("data:"):
            document.note(f"link to {self.page}: longer than {MAX_URL_LENGTH:,} characters")
        return url

    def _built(self, match: Any, document: Document, values: dict[str, Any]) -> Link:
        spec = self.spec
        uses_match = "${value}" in f"{spec.form}{spec.body}" or not isinstance(match, str)
        url = spec.url or ("${url}" if uses_match or not self.reads else "${value}")
        request: dict[str, Any] = {"method": spec.method, "form": spec.form, "body": spec.body}
        return build_link(url, self.page, values, base=document.base.url, **request)

    def _submitted(self, node: Any, document: Document, values: dict[str, Any]) -> Iterator[Link]:
        from crawlerhub.extract.links.forms import names_postback, read_form

        given = self.spec.form or {}
        if isinstance(node, HtmlNode):
            form = read_form(node, document, press=not names_postback(given))
            if form is not None:
                form = form._replace(method=(self.spec.method or form.method).upper())
                yield form.link(self.page, given, values, document)


class Follower:
    """One entry of `follow`, compiled."""

    def __init__(self, spec: str | Follow, rule: Rule, page: str, context: Context) -> None:
        self._spec = own = Follow() if isinstance(spec, str) else spec
        self.target = Target(spec, own.to or page, context)
        self.each = Rows(own.each, context.at("each")) if own.each else None
        self._carry = compile_fields(own.carry, context.at("carry"))
        self._allow, self._deny = Patterns(own.allow), Patterns(own.deny)
        self._rule = rule
        self._plain = not (self.target.builds or own.distinct or rule.spec.scope.keep_fragments)
        self._css = self.target.value.bare_css if self._plain and not self.each else None
        self._known: dict[tuple[str, str, str], tuple[str, str] | None] = {}
        # Pages in different folders write the same URL in different ways, so keys are cached by URL
        # too.
        self._keyed = lru_cache(_CACHED_URLS)(self._with_key)

    def collect(self, document: Document, links: Keyed) -> None:
        """Add the page's links to those found so far. The first for each key stays."""
        for scope in self.each(document) if self.each else [document.root]:
            if self._css and isinstance(scope, HtmlNode):
                matches = _distinct_links(scope, self._css, document)
            else:
                matches = self.target.matches(scope, document)
            carry = self._carried(scope, document) if matches else None
            if not self._spec.carry or carry is not None:
                self._add(matches, scope, document, carry, links)

    def _carried(self, scope: Node, document: Document) -> dict[str, Any] | None:
        if not self._carry:
            return document.page.link.carry
        own = {name: value(scope, document) for name, value in self._carry.items()}
        for name, value in self._carry.items():
            if value.required and is_empty(own[name]):
                document.note(f"{name}: required, so its link is not followed")
                return None
        return {**(document.page.link.carry or {}), **json_ready(own, document)}

    def _add(
        self,
        matches: list[Any],
        scope: Node,
        document: Document,
        carry: dict[str, Any] | None,
        links: Keyed,
    ) -> None:
        page, priority = self.target.page, self._spec.priority
        for match in matches:
            if self._plain and type(match) is str:
                href, mark, fragment = match.partition("#")
                known = self._resolved(href, document)
                if known is not None and known[1] not in links:
                    url = f"{known[0]}{mark}{fragment}"
                    if mark and not (_PLAIN_FRAGMENT(fragment) and len(url) <= MAX_URL_LENGTH):
                        url = document.base.resolve(url) or known[0]
                    links[known[1]] = Link(url, page, carry, priority)
                continue
            document.check_time()
            for link in self.target.requests(match, scope, document, carry):
                if self._wanted(link.url):
                    link = link._replace(carry=carry, priority=priority)
                    if self._spec.distinct:
                        distinct = Extra(distinct=self._spec.distinct)
                        link = link._replace(extra=(link.extra or Extra()) | distinct)
                    links.setdefault(self._rule.key(link), link)

    def _resolved(self, href: str, document: Document) -> tuple[str, str] | None:
        """The URL and key for an href with no fragment, or None if it is not followed."""
        base = document.base
        # An href with no path of its own, such as ?page=2, depends on the page's whole URL.
        has_path = href.partition("?")[0].rpartition(":")[2].strip()
        place = base.folder if has_path else base.url, base.encoding, href
        try:
            return self._known[place]
        except KeyError:
            document.check_time()
        url = self.target.resolve(href, document)
        known = self._keyed(url) if url else None
        if len(self._known) >= _CACHED:
            self._known.clear()
        if len(href) <= _CACHED_LENGTH:
            self._known[place] = known
        return known

    def _with_key(self, url: str) -> tuple[str, str] | None:
        return (url, self._rule.key(Link(url, self.target.page))) if self._wanted(url) else None

    def _wanted(self, url: str) -> bool:
        try:
            return (not self._allow or self._allow.search(url)) and not self._deny.search(url)
        except TimeoutError:
            raise PageError(f"regex took too long: allow or deny, on {url[:200]}") from None


def in_page_order(
    links: Keyed, targets: Iterable[tuple[Target, Rows | None]], rule: Rule, document: Document
) -> list[Link]:
    """The links of several link values, in the order in which the page first has them.

    A link that comes from no element, such as one from a template, stays after the one before it.
    """
    if not isinstance(document.root, HtmlNode):
        return list(links.values())
    numbers = {node.mem_id: number for number, node in enumerate(document.root.node.traverse())}
    first: dict[str, tuple[int, str]] = {}
    for target, each in targets:
        for scope in each(document) if each else [document.root]:
            for match in target.value.choices[0].select(scope, document):
                written = read_link(match, document) if isinstance(match, HtmlNode) else None
                if isinstance(written, str) and (url := document.base.resolve(written)):
                    key, found = (
                        rule.key(Link(url, target.page)),
                        (numbers.get(match.node.mem_id, 0), url),
                    )
                    first[key] = min(found, first.get(key, found))
    place, placed = 0, []
    for key, link in links.items():
        place, url = first.get(key, (place, link.url))
        placed.append((place, link._replace(url=url)))
    return [link for _, link in sorted(placed, key=lambda pair: pair[0])]
