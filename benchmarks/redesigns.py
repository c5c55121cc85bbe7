"""Seeded changes to real pages: another layout for a whole site, and other values on some pages."""

import hashlib
import random
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree, html

BLOCKS = ("div", "section", "article", "p", "h1", "h2", "h3", "h4", "pre", "ul", "table", "dl")
NEW_TAGS = {
    **dict.fromkeys(("div", "article"), "section"),
    **dict.fromkeys(("p", "pre", "section"), "div"),
    "h1": "h2",
    "h2": "h3",
    "h3": "h4",
    "h4": "h5",
    "span": "em",
    "code": "kbd",
    "strong": "b",
    "em": "i",
}
WORDS = [
    "panel",
    "unit",
    "tile",
    "slot",
    "part",
    "cell",
    "frame",
    "zone",
    "piece",
    "block",
    "area",
    "group",
]


class Redesign:
    """Like elements get like treatment on every page, as they would from a new template."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def apply(self, root: Any, fields: set[Any]) -> None:
        """The text inside `fields` keeps its order."""
        elements = [(one, _kind(one)) for one in root.find("body").iterdescendants(etree.Element)]
        kinds = dict(elements)
        for element, kind in elements:
            is_outside = fields.isdisjoint([element, *element.iterancestors()])
            if self._chance("reorder", kind) < 0.5 and is_outside and _holds_only_blocks(element):
                element[:] = sorted(element, key=lambda one: self._chance("place", kinds.get(one)))
        for element, kind in elements:
            self._rename(element)
            if self._chance("wrap", kind) < 0.3 and element.tag in (*NEW_TAGS, "a", "table", "ul"):
                self._wrap(element, kind)
            if self._chance("retag", kind) < 0.5:
                element.tag = NEW_TAGS.get(element.tag, element.tag)

    def _chance(self, *about: object) -> float:
        return int(self._digest(*about), 16) / 16**8

    def _digest(self, *about: object) -> str:
        return hashlib.sha256(repr((self.seed, *about)).encode()).hexdigest()[:8]

    def _name(self, old: str) -> str:
        """Half the redesigns use generated names, and half use words that say nothing."""
        digest = self._digest("name", old)
        if self.seed % 2:
            return f"css-{digest[:6]}"
        return "-".join(WORDS[int(digest[at : at + 2], 16) % len(WORDS)] for at in (0, 2, 4))

    def _rename(self, element: Any) -> None:
        for attribute in ("class", "id"):
            if names := element.get(attribute, "").split():
                new = (self._name(n) if self._chance("rename", n) < 0.8 else n for n in names)
                element.set(attribute, " ".join(new))

    def _wrap(self, element: Any, kind: str) -> None:
        wrapper = html.Element("div" if element.tag in BLOCKS else "span")
        wrapper.set("class", self._name(f"around {kind}"))
        wrapper.tail, element.tail = element.tail, None
        element.addprevious(wrapper)
        wrapper.append(element)


def _kind(element: Any) -> str:
    return f"{element.tag}.{element.get('class', '')}"


def _holds_only_blocks(element: Any) -> bool:
    texts = [element.text, *(child.tail for child in element)]
    return (
        all(child.tag in BLOCKS for child in element) and not "".join(filter(None, texts)).strip()
    )


def change_value(root: Any, element: Any, attribute: str | None, chance: random.Random) -> None:
    """Alter a number or a word of the value, and the value wherever else the page says it."""
    old = element.get(attribute) if attribute else " ".join(element.text_content().split())
    if words := re.findall(r"\b\d+\b", old)[:1] or re.findall(r"\b[A-Za-z]{3,}\b", old)[-1:]:
        word, number = words[0], chance.randint(1, 9)
        other = str(int(word) + number) if word.isdigit() else f"{chance.choice(WORDS)}{number}"
        new = re.sub(rf"\b{word}\b", other, old)
        doubles = [e for e in root.iter(element.tag) if " ".join(e.text_content().split()) == old]
        for double in {element, *doubles}:
            _replace(double, rf"\b{word}\b", other)
        _replace(root, rf"(?<!\w){re.escape(old)}(?!\w)", new.replace("\\", r"\\"))


def erase_value(root: Any, elements: list[Any], value: Any) -> None:
    """Take a field off the page, and with it every other mention of its value."""
    for element in elements:
        element.drop_tree()
    for part in value if isinstance(value, list) else [value]:
        if isinstance(part, str) and part:
            for element in _saying(root, part):
                element.clear(keep_tail=True)
            _replace(root, r"\s*".join(map(re.escape, part.split())), "", links=True)


def _saying(root: Any, text: str) -> Iterator[Any]:
    """The innermost elements that hold a text which is spread over their children."""
    wanted = "".join(text.split())
    holders = [e for e in root.iter(etree.Element) if wanted in "".join(e.text_content().split())]
    parents = {holder.getparent() for holder in holders}
    return (holder for holder in holders if len(holder) and holder not in parents)


def _replace(scope: Any, pattern: str, new: str, links: bool = False) -> None:
    spared = ("class", "id") if links else ("class", "id", "href", "src")
    for element in scope.iter(etree.Element):
        element.text = element.text and re.sub(pattern, new, element.text)
        if element.tail and element is not scope:
            element.tail = re.sub(pattern, new, element.tail)
        for name, value in element.items():
            if name not in spared and ":" not in name:
                element.set(name, re.sub(pattern, new, value))
