"""Measures a page once: how much text each element holds, where it stands, and what it is named."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, NamedTuple

from crawlerhub.extract import Document
from crawlerhub.extract.documents.data.node import DataNode
from crawlerhub.extract.documents.hidden import hidden_within
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.learn.search import dom
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.matching import Matcher
from crawlerhub.learn.search.targets import Goal

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_INLINE = """a abbr acronym b bdi bdo big br cite code data del dfn em font i img ins kbd mark nobr
    q rb rp rt ruby s samp small span strike strong sub sup time tt u var wbr"""
INLINE = frozenset(_INLINE.split())
_UNSEEN = frozenset({"script", "style", "noscript", "noframes", "iframe", "template", "head"})
_NAMING = re.compile(r"class|id|itemprop|role|data-(test|qa|cy|auto|component|role).*")
_DENSE = re.compile("[\u3040-\u9fff\uac00-\ud7af]")  # One of these says as much as three letters.
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def size_of(text: str) -> int:
    return len(text) if text.isascii() else len(text) + 2 * len(_DENSE.findall(text))


@lru_cache(maxsize=4096)
def name_words(names: str) -> str:
    """Class names and the like as words in lower case, parted by spaces."""
    return " ".join(_WORD.findall(names)).lower()


class Part:
    """An element, with its measures. Sizes count the text that is not hidden within it."""

    def __init__(self, node: Element, tag: str, parent: "Part | None", index: int) -> None:
        self.node, self.tag, self.parent = node, tag, parent
        self.children: list[Part] = []
        self.index = self.last = index  # The parts within it have the indexes up to `last`.
        self.start = self.size = self.linked = 0  # `start` is the size of all the text before it.
        self.own = 0  # This is the size of its own text nodes.
        # These measure the text that runs directly in a block, through its inline elements.
        self.run = self.run_linked = 0
        self.block: Part = parent.block if parent and tag in INLINE else self
        self.link: Part | None = self if tag == "a" and "href" in node.attrs else None
        self.link = self.link or (parent.link if parent else None)
        self.hidden: bool = parent is not None and parent.hidden

    @cached_property
    def names(self) -> str:
        named = self.node.attributes.items()
        return name_words(" ".join(text for key, text in named if text and _NAMING.fullmatch(key)))

    @cached_property
    def shape(self) -> tuple[str, str]:
        """What the members of one list have in common."""
        return self.tag, re.sub(r"\d+", "", next(iter(dom.classes(self.node)), ""))

    @cached_property
    def text(self) -> str:
        return dom.text_of(self.node)

    def attr(self, name: str) -> str:
        return self.node.attributes.get(name) or ""

    def holds(self, other: "Part") -> bool:
        return self.index <= other.index <= self.last

    def line(self) -> Iterator["Part"]:
        """The part and its ancestors, nearest first."""
        step: Part | None = self
        while step is not None:
            yield step
            step = step.parent

    def nearest(self, count: int) -> list["Part"]:
        return list(islice(self.line(), count))

    def apart_from(self, other: "Part | None") -> Iterator["Part"]:
        """The part and those of its ancestors that do not hold the other."""
        for step in self.line():
            if step.tag in ("body", "html") or (other is not None and step.holds(other)):
                return
            yield step


class Text(NamedTuple):
    """A text node that holds more than white space."""

    text: str
    part: Part
    node: Element


class Outline:
    """The parts and texts of an HTML page, in page order."""

    def __init__(self, document: Document, root: HtmlNode) -> None:
        self.document, self.root = document, root
        self.parts = [Part(root.node, "html", None, 0)]
        self.texts: list[Text] = []
        self._goal, self._matches = Goal(), Matcher()
        self._measure()

    def _measure(self) -> None:
        hidden, offset = hidden_within(self.root.node), 0
        open_ = [(self.parts[0], self.root.node.iter(include_text=True))]
        while open_:
            part, nodes = open_[-1]
            for node in nodes:
                tag = node.tag or "-"
                if tag == "-text":
                    offset += self._add_text(node, part)
                elif tag[0] != "-" and tag not in _UNSEEN:
                    child = Part(node, tag, part, len(self.parts))
                    # Some pages hide their body until a script has run.
                    child.hidden |= node.mem_id in hidden and tag != "body"
                    child.start = offset
                    self.parts.append(child)
                    part.children.append(child)
                    open_.append((child, node.iter(include_text=True)))
                    break
            else:
                open_.pop()
                part.last = len(self.parts) - 1
                if part.parent and part.parent.hidden == part.hidden:
                    part.parent.size += part.size
                    part.parent.linked += part.linked

    def _add_text(self, node: Element, part: Part) -> int:
        """Count a text node, and give the size that it shows."""
        text = " ".join((node.text_content or "").split())
        if not text:
            return 0
        self.texts.append(Text(text, part, node))
        size = size_of(text)
        linked = size if part.link else 0
        part.own += size
        part.size += size
        part.linked += linked
        if part.block.hidden == part.hidden:
            part.block.run += size
            part.block.run_linked += linked
        return 0 if part.hidden or part.tag == "option" else size

    def within(self, part: Part) -> list[Part]:
        """The part and all that it holds."""
        return self.parts[part.index : part.last + 1]

    def select(self, css: str) -> list[Part]:
        found = (self._by_id.get(node.mem_id) for node in self._matches(css, self.root.node))
        return [part for part in found if part]

    def read(self, spec: Any, element: Element | None = None) -> Any:
        """What a value, as it would stand in a rule file, gives on the page or in an element."""
        scope = self.root if element is None else HtmlNode(element, self.root.tree)
        return self._goal.read(spec, scope, self.document)

    def read_text(self, text: str, steps: dict[str, Any]) -> Any:
        """What the steps that follow reading, such as `regex` and `as`, make of a text."""
        return self._goal.read(steps, DataNode(text), self.document) if steps else text

    @cached_property
    def shown(self) -> str:
        """All the text that the page shows."""
        return " ".join(text for text, part, _ in self.texts if not part.hidden)

    @cached_property
    def _by_id(self) -> dict[int, Part]:
        return {part.node.mem_id: part for part in self.parts}
