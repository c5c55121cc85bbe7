"""HTML as the tree that a browser builds."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawlerhub.extract import limits
from crawlerhub.extract.nodes import Node, squeeze
from crawlerhub.extract.result import PageError

if TYPE_CHECKING:
    from crawlerhub.extract.mirror import Mirror
    from crawlerhub.extract.queries import Query

_BLOCKS = """address article aside blockquote br caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu
    nav ol optgroup option p pre search section summary table tbody tfoot thead title tr ul"""
_EDGE = "\0"  # the parser lets no NUL into text
_GAPS = dict.fromkeys(_BLOCKS.split(), _EDGE) | {"td": " ", "th": " "}
_UNSEEN = frozenset({"script", "style", "noscript", "noframes", "iframe"})
_SOURCES = frozenset({"script", "style"})


def parse_html(source: str | bytes) -> HtmlNode:
    """The root element of a page. Bytes must be UTF-8."""
    tags = count_tags(source) if len(source) > 3 * limits.DEPTH else 0
    if tags > limits.INLINE_TAGS:
        # Parsing takes time in the square of the nesting, so the start is tried by itself.
        for share in (16, 4):
            _refuse_deep(_parse(source[: len(source) // share]))
    root = _parse(source)
    if tags > limits.DEPTH:
        _refuse_deep(root)
    return root


def count_tags(source: str | bytes) -> int:
    """An upper bound on the start tags."""
    if isinstance(source, bytes):
        return source.count(b"<") - source.count(b"</")
    return source.count("<") - source.count("</")


def _parse(source: str | bytes) -> HtmlNode:
    root = LexborHTMLParser(source).root
    assert root is not None  # the parser makes an html element of any text
    return HtmlNode(root, Tree(root))


def _refuse_deep(root: HtmlNode) -> None:
    # Few pages pass the first test, which is much the quicker.
    if root.deeper_than(64) and root.deeper_than(limits.DEPTH):
        raise PageError(f"nested too deep: more than {limits.DEPTH:,} levels of elements")


class Tree:
    """What the nodes of one tree share."""

    def __init__(self, root: LexborNode) -> None:
        self.root = root

    @cached_property
    def mirror(self) -> Mirror:
        from crawlerhub.extract.mirror import Mirror

        return Mirror(self.root)


class HtmlNode(Node):
    """An element. lxml may select it, but lexbor always reads it, so the two cannot disagree."""

    __slots__ = ("node", "tree")

    def __init__(self, node: LexborNode, tree: Tree) -> None:
        self.node, self.tree = node, tree

    def select(self, query: Query, first: bool = False) -> list[Any]:
        tree = self.tree
        if query.native is None:
            found = tree.mirror.select(query, self.node)
            return [HtmlNode(m, tree) if isinstance(m, LexborNode) else m for m in found]
        if query.attribute:
            nodes = self._css(query.native, False)
            values = (_attribute(node, query.attribute) for node in nodes)
            return [value for value in values if value is not None]
        if query.own_text:
            return _own_texts(self._css(query.native, False))
        return [HtmlNode(node, tree) for node in self._css(query.native, first)]

    def _css(self, css: str, first: bool) -> list[LexborNode]:
        """The matching descendants or, where there are none, the element itself if it matches."""
        own = self.node.mem_id
        if first:
            node = self.node.css_first(css)
            if node is None:
                return []
            if node.mem_id != own:
                return [node]
        nodes = self.node.css(css)
        if "," in css:  # lexbor gives an element once for each selector that it matches
            nodes = list({node.mem_id: node for node in nodes}.values())
        return nodes[1:] if len(nodes) > 1 and nodes[0].mem_id == own else nodes

    def content(self) -> str:
        child = self.node.first_child
        if child is None:
            return ""
        if child.next is None and (text := child.text_content) is not None:
            return text.strip() if self.node.tag in _SOURCES else " ".join(text.split())
        lines = map(squeeze, _flow(self.node).split(_EDGE))
        return "\n".join(filter(None, lines))

    def source(self) -> str:
        return self.node.html or ""

    def attr(self, name: str) -> str | None:
        return _attribute(self.node, name)

    def without(self, query: Query) -> HtmlNode:
        gone = {m.node.mem_id for m in self.select(query) if isinstance(m, HtmlNode)}
        gone.discard(self.node.mem_id)
        if not gone:
            return self
        copy = self.node.clone()
        pairs = zip(self.node.traverse(), copy.traverse(), strict=True)
        for twin in reversed([twin for node, twin in pairs if node.mem_id in gone]):
            twin.decompose()
        copy.merge_text_nodes()
        return HtmlNode(copy, Tree(copy))

    def children(self, *tags: str) -> list[HtmlNode]:
        return [HtmlNode(node, self.tree) for node in self.node.iter() if node.tag in tags]

    def deeper_than(self, levels: int) -> bool:
        return self.node.css_first("*>" * levels + "*") is not None


def _attribute(node: LexborNode, name: str) -> str | None:
    attributes = node.attrs
    value = attributes.get(name)
    if value is not None:
        return value.strip()
    return "" if name in attributes else None


def text_match(text: str, parent: str | None) -> str:
    """What a selected text node reads as."""
    return text.strip() if parent in _SOURCES else squeeze(text)


def _own_texts(nodes: list[LexborNode]) -> list[str]:
    texts = []
    for node in nodes:
        for child in node.iter(include_text=True):
            if text := text_match(child.text_content or "", node.tag):
                texts.append(text)
    return texts


def _flow(node: LexborNode) -> str:
    """All the text that is seen, with a mark at each block edge."""
    parts: list[str] = []
    add = parts.append
    above = []
    children, gap = node.iter(include_text=True), ""
    while True:
        for child in children:
            tag = child.tag
            if tag == "-text":
                add(child.text_content or "")
            elif tag not in _UNSEEN:
                above.append((children, gap))
                children, gap = child.iter(include_text=True), _GAPS.get(tag or "", "")
                add(gap)
                break
        else:
            if not above:
                return "".join(parts)
            add(gap)
            children, gap = above.pop()
