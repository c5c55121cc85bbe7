"""HTML documents, parsed by lexbor into the tree that a browser builds."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.edges import EDGE, MARKS, RAISED, WALL, EdgedText
from crawlerhub.extract.documents.hidden import hidden_within, keeps_its_column
from crawlerhub.extract.documents.nodes import SOURCE_TAGS, Node, distinct, squeeze, text_match
from crawlerhub.extract.documents.shadow import open_shadow_roots
from crawlerhub.extract.documents.url_text import attribute_text

if TYPE_CHECKING:
    from crawlerhub.extract.documents.html_xpath import HtmlXPath
    from crawlerhub.extract.selectors.query import Query

_BLOCKS = """address article aside blockquote br caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu
    nav ol optgroup option p pre search section summary table tbody tfoot thead title tr ul"""
_BREAK = "\0"  # It marks the edge of a block, since the parser lets no NUL into text.
# These stand before and after the text of an element, by its tag. None is for any other tag.
Gaps = dict[str | None, tuple[str, str]]
_GAPS: Gaps = dict.fromkeys(_BLOCKS.split(), (_BREAK, _BREAK))
_GAPS |= {"td": (" ", " "), "th": (" ", " "), None: ("", "")}
_MARKED_GAPS: Gaps = {
    **_GAPS,
    None: (EDGE, EDGE),
    "wbr": ("", ""),
    **dict.fromkeys(("sup", "sub"), (RAISED, WALL)),
    **dict.fromkeys(("td", "th"), (f" {WALL}", f" {WALL}")),
    **dict.fromkeys(("a", "button", "del", "ins", "s", "strike", "time"), (WALL, WALL)),
}
_BLANK = f" \t\r\n{_BREAK}{MARKS}"
_UNSEEN = frozenset({"script", "style", "noscript", "noframes", "iframe"})
_TOOLTIPS = frozenset({"title", "desc", "metadata"})  # In SVG, these describe a picture.
_is_one_piece = re.compile(f"[^\n{MARKS}]*").fullmatch


def parse_html(source: str | bytes, tags: int | None = None) -> HtmlNode:
    """The root element of a page, given as text or in UTF-8.

    A caller that has already counted the tags passes them to save time.
    """
    if tags is None:
        tags = count_tags(source if isinstance(source, str) else source.decode())
    if tags > limits.INLINE_TAGS:
        # Parsing takes time in the square of the nesting. The start of a long page is parsed first,
        # so that one that is too deep is refused early.
        for share in (16, 4):
            _refuse_deep(_parse(source[: len(source) // share]))
    root = _parse(source, tags)
    if tags > limits.DEPTH:
        _refuse_deep(root)
    has_template = "<template" in source if isinstance(source, str) else b"<template" in source
    if has_template and open_shadow_roots(root.node):
        _refuse_deep(root)
    return root


def parses_soon(source: str) -> bool:
    """Whether a long page is sure to parse quickly, since its first half is not deeply nested."""
    first, second = source[: len(source) // 2], source[len(source) // 2 :]
    if max(count_tags(first), count_tags(second)) > limits.INLINE_TAGS:
        return False
    root = _parse(first)
    # Selectors do not see into a template, so its depth is unknown.
    return not (root.deeper_than(64) or root.node.css_first("template"))


def count_tags(source: str) -> int:
    """An upper bound on the start tags."""
    tags = source.count("<")
    return tags if tags <= limits.DEPTH else tags - source.count("</")


def selects_elements(query: Query) -> bool:
    """Whether it is plain to see that the query's matches on HTML are all elements."""
    if query.language == "xpath":
        from crawlerhub.extract.documents.lexbor_xpath import engine

        return engine.selects_elements(query.text)
    return query.native is not None and not (query.attribute or query.own_text)


def _parse(source: str | bytes, tags: int | None = None) -> HtmlNode:
    root = LexborHTMLParser(source).root
    assert root is not None  # The parser makes an html element of any text.
    return HtmlNode(root, Tree(root, tags))


def _refuse_deep(root: HtmlNode) -> None:
    # Few pages pass the first test, which is much the quicker.
    if root.deeper_than(64) and root.deeper_than(limits.DEPTH):
        raise PageError(f"nested too deep: more than {limits.DEPTH:,} levels of elements")


class Tree:
    """The root of a parsed page, and what is made from it when first needed."""

    def __init__(self, root: LexborNode, tags: int | None = None) -> None:
        """`tags` is roughly the number of elements. It saves counting them."""
        self.root, self._tags = root, tags
        # What `structured` has read of the page is kept here, since several fields ask for it.
        self.structured: Any = None

    @cached_property
    def xpath(self) -> HtmlXPath:
        from crawlerhub.extract.documents.html_xpath import HtmlXPath

        return HtmlXPath(self.root, self._tags or len(self.root.css("*")))


class HtmlNode(Node):
    """An HTML element.

    Even where XPath selects it, its text and markup come from lexbor, so that CSS and XPath agree.
    """

    __slots__ = ("node", "tree")

    def __init__(self, node: LexborNode, tree: Tree) -> None:
        self.node, self.tree = node, tree

    def select(self, query: Query, first: bool = False) -> list[Any]:
        tree = self.tree
        if query.native is None:
            found = tree.xpath.select(query, self.node, first)
            return [HtmlNode(m, tree) if isinstance(m, LexborNode) else m for m in found]
        if first and not (query.attribute or query.own_text):
            node = self.node.css_first(query.native)
            if node is None:
                return []
            if node.mem_id != self.node.mem_id:
                return [HtmlNode(node, tree)]
        nodes = self.node.css(query.native)
        if "," in query.native:  # lexbor gives an element once for each selector that matches.
            nodes = distinct(nodes)
        # The element itself is a match only where none of its descendants is.
        if nodes and nodes[0].mem_id == self.node.mem_id:
            return self._matches(nodes[1:], query) or self._matches(nodes[:1], query)
        return self._matches(nodes, query)

    def elements(self, query: Query) -> list[LexborNode]:
        """The bare matches of a query that `selects_elements`. CSS may repeat an element."""
        if query.native is None:
            return self.tree.xpath.select(query, self.node)
        return self.node.css(query.native)

    def _matches(self, nodes: list[LexborNode], query: Query) -> list[Any]:
        if query.attribute:
            values = (_attribute(node, query.attribute) for node in nodes)
            return [value for value in values if value is not None]
        return _own_texts(nodes) if query.own_text else [HtmlNode(n, self.tree) for n in nodes]

    def content(self) -> str:
        child = self.node.first_child
        if child is None:
            return ""
        if child.next is None and (text := child.text_content) is not None:
            return text.strip() if self.node.tag in SOURCE_TAGS else " ".join(text.split())
        return _lines(self.node, _GAPS)

    def edged_text(self) -> str:
        # This repeats the quick way of `content`, since calling it slows every plain number.
        child = self.node.first_child
        if child is not None and child.next is None and (text := child.text_content) is not None:
            return text.strip() if self.node.tag in SOURCE_TAGS else " ".join(text.split())
        marked = _lines(self.node, _MARKED_GAPS)
        if _is_one_piece(text := marked.strip(f" \n{MARKS}")):
            return text
        shown = self.visible()
        text = "" if shown is self else EdgedText.of(_lines(shown.node, _MARKED_GAPS))
        return text or EdgedText.of(marked)

    def source(self) -> str:
        return self.node.html or ""

    def attr(self, name: str) -> str | None:
        return _attribute(self.node, name)

    def without(self, query: Query) -> HtmlNode:
        gone = {m.node.mem_id for m in self.select(query) if isinstance(m, HtmlNode)}
        gone.discard(self.node.mem_id)
        return self._copy_without(gone) if gone else self

    def visible(self) -> HtmlNode:
        child = self.node.first_child
        if child is None or (child.next is None and child.is_text_node):
            return self
        hidden = hidden_within(self.node)
        if not hidden:
            return self
        # A cell that keeps its place is only emptied, so that the others stay in their columns.
        blank = {key for key, node in hidden.items() if keeps_its_column(node)}
        return self._copy_without(hidden.keys() - blank, blank)

    def copy(self) -> HtmlNode:
        """A copy that may be changed."""
        # lexbor merges text nodes only below a parent.
        holder = self.node.parser.create_node("copy")
        holder.insert_child(self.node.clone(), move=True)
        copy = next(holder.iter())
        return HtmlNode(copy, Tree(copy))

    def _copy_without(self, gone: set[int], emptied: Collection[int] = ()) -> HtmlNode:
        copy = self.copy()
        unwanted = []
        for node, twin in zip(self.node.traverse(), copy.node.traverse(), strict=True):
            if node.mem_id in gone:
                unwanted.append(twin)
            elif node.mem_id in emptied:
                unwanted += twin.iter(include_text=True)
        for twin in reversed(unwanted):
            twin.decompose()
        copy.node.merge_text_nodes()
        return copy

    def children(self, *tags: str) -> list[HtmlNode]:
        return [HtmlNode(node, self.tree) for node in self.node.iter() if node.tag in tags]

    def deeper_than(self, levels: int) -> bool:
        # Every level has a first child, so it is enough to test those, which is quicker.
        return self.node.css_first("*>" * levels + ":first-child") is not None


def _attribute(node: LexborNode, name: str) -> str | None:
    attributes = node.attrs
    value = attributes.get(name)
    if value is not None:
        return attribute_text(name, value)
    return "" if name in attributes else None


def _own_texts(nodes: list[LexborNode]) -> list[str]:
    """The text nodes directly in these elements, in page order even where the elements nest."""
    tags = {node.mem_id: node.tag for node in nodes}
    texts, done = [], set()
    for node in nodes:
        if node.mem_id in done:
            continue
        for inner in node.traverse(True) if len(nodes) > 1 else node.iter(True):
            text = inner.text_content
            if text is None:
                done.add(inner.mem_id)
            elif (parent := inner.parent) is not None and parent.mem_id in tags:
                texts.append(text_match(text, tags[parent.mem_id]))
    return list(filter(None, texts))


def _lines(node: LexborNode, gaps: Gaps) -> str:
    text = _flow(node, gaps, _TOOLTIPS)
    if not text.strip(_BLANK):  # An icon's title is its text where it has no other.
        text = _flow(node, gaps, ())
    return "\n".join(filter(None, map(squeeze, text.split(_BREAK))))


def _flow(node: LexborNode, gaps: Gaps, not_in_svg: Collection[str]) -> str:
    """All the text, with each element's gaps around its own."""
    parts: list[str] = []
    add = parts.append
    above, inline = [], gaps[None]
    children, gap = node.iter(include_text=True), ""
    while True:
        for child in children:
            tag = child.tag
            if tag == "-text":
                add(child.text_content or "")
            elif tag == "-comment" or tag in _UNSEEN or (tag in not_in_svg and _in_svg(child)):
                continue
            else:
                above.append((children, gap))
                opening, gap = gaps.get(tag, inline)
                children = child.iter(include_text=True)
                add(opening)
                break
        else:
            if not above:
                return "".join(parts)
            add(gap)
            children, gap = above.pop()


def _in_svg(node: LexborNode) -> bool:
    parent = node.parent
    while parent is not None and parent.tag != "svg":
        parent = parent.parent
    return parent is not None
