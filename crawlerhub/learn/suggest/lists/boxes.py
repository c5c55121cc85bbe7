"""A page's visible elements as boxes, each with the sums that tell lists from the rest."""

import math
import re
from functools import lru_cache

from crawlerhub.learn.search import dom
from crawlerhub.learn.search.dom import Element

_UNSEEN = frozenset(
    """head script style noscript template svg iframe select textarea datalist object video audio
    canvas map math""".split()  # noqa: SIM905
)
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_FOR_SCREEN_READERS = re.compile(r"(?<![\w-])(sr-only|screen-?reader[\w-]*|visually-?hidden)\b")
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_FURNITURE_TAGS = frozenset({"nav", "footer", "header", "aside", "menu", "dialog"})
_FURNITURE_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "complementary", "menu", "menubar", "dialog", "tablist"}
)
_FURNITURE = frozenset(
    """nav navbar navigation menu menus megamenu submenu dropdown flyout footer header masthead
    sidebar aside facet facets filter filters refine refinement refinements breadcrumb breadcrumbs
    pagination pager related recommended recommendations trending popular promo promos carousel
    slider modal popup cookie social share widget toolbar sitemap""".split()  # noqa: SIM905
)
_MAIN = frozenset({"result", "results", "listing", "listings", "products", "hits", "serp"})
_DEPTH = 5  # A box's shape holds the kinds of element down to so many levels below it.


class Box:
    """An element. `own` is the text that stands directly in it, and `size` counts all its text."""

    __slots__ = (
        "_shape", "_text", "children", "classes", "element", "furniture", "hidden", "in_main",
        "linked", "names", "own", "parent", "path", "size", "tag",
    )  # fmt: skip

    def __init__(self, element: Element, parent: "Box | None") -> None:
        self.element, self.parent, self.tag = element, parent, element.tag or ""
        attributes = element.attributes
        self.classes = (attributes.get("class") or "").split()
        # These are the classes that it may share with like boxes, as `row0` does with `row1`.
        self.names = [name.rstrip("0123456789") for name in self.classes if lasts(name)]
        self.children: list[Box] = []
        self.own, self.size, self.linked = "", 0, 0
        # Boxes with the same tags above them have the same path.
        self.path: int = hash((parent and parent.path, self.tag))
        self.hidden = _is_hidden(attributes)
        said = _words(f"{attributes.get('class') or ''} {attributes.get('id') or ''}")
        is_main = self.tag == "main" or attributes.get("role") == "main"
        self.in_main: bool = bool(parent and parent.in_main) or is_main or bool(said & _MAIN)
        # This is the nearest box, from here upwards, that is a menu, a footer or the like.
        self.furniture: Box | None = parent.furniture if parent and not is_main else None
        is_marked = self.tag in _FURNITURE_TAGS or attributes.get("role") in _FURNITURE_ROLES
        if is_marked or (said & _FURNITURE and self.tag not in ("html", "body")):
            self.furniture = self
        self._shape: frozenset[str] | None = None
        self._text: str | None = None

    @property
    def shape(self) -> frozenset[str]:
        """What the box is made of. Rows of one list have much of it in common."""
        if self._shape is None:
            parts, level = set(), [(self.tag, self)]
            for _ in range(_DEPTH):
                parts |= {path for path, _ in level}
                parts |= {f".{name}" for _, box in level for name in box.names[:2]}
                level = [(f"{path}/{c.tag}", c) for path, box in level for c in box.children[:30]]
            self._shape = frozenset(parts)
        return self._shape

    @property
    def name(self) -> str:
        return next(iter(self.names), "")

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = dom.text_of(self.element)
        return self._text

    def within(self, most: float = math.inf) -> list["Box"]:
        """The box and all below it, in page order."""
        found: list[Box] = []
        waiting = [self]
        while waiting and len(found) < most:
            found.append(box := waiting.pop())
            waiting += reversed(box.children)
        return found


Row = list[Box]  # A row is a box, and the siblings that it runs on into.


def boxes_of(root: Element) -> list[Box]:
    """The boxes of a page, in page order."""
    boxes, waiting = [], [Box(root, None)]
    while waiting:
        boxes.append(box := waiting.pop())
        texts = []
        for node in box.element.iter(include_text=True):
            if node.is_text_node:
                texts.append(node.text_content or "")
            elif node.is_element_node and node.tag not in _UNSEEN:
                box.children.append(Box(node, box))
        box.own = " ".join(" ".join(texts).split())
        waiting += reversed(box.children)
    _add_up(boxes, with_hidden=True)
    whole = boxes[0].size
    for box in boxes:
        # Many a page hides all of itself until a script has run.
        is_hidden = box.hidden and box.size < whole / 2
        box.hidden = is_hidden or bool(box.parent and box.parent.hidden)
    _add_up(boxes, with_hidden=False)
    return boxes


def _add_up(boxes: list[Box], with_hidden: bool) -> None:
    for box in reversed(boxes):
        shown = [c for c in box.children if with_hidden or box.hidden or not c.hidden]
        box.size = _weight(box.own) + sum(child.size for child in shown)
        box.linked = box.size if box.tag == "a" else sum(child.linked for child in shown)


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared or 1)


def _weight(text: str) -> int:
    """The length of a text, in which a Chinese, Japanese or Korean sign counts double."""
    return len(text) if text.isascii() else len(text) + sum(sign > "\u2e7f" for sign in text)


def _is_hidden(attributes: dict[str, str | None]) -> bool:
    is_spoken = _FOR_SCREEN_READERS.search(attributes.get("class") or "")
    return (
        bool(is_spoken)
        or "hidden" in attributes
        or bool(_HIDING.search(attributes.get("style") or ""))
    )


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    """The words of classes and ids, except those of a state such as `has-sidebar`."""
    names = (name for name in text.split() if not re.match("(has|with|no|is)[-_A-Z]", name))
    return frozenset(word.lower() for name in names for word in _WORDS.findall(name))


@lru_cache(maxsize=4096)
def lasts(name: str) -> bool:
    """Whether a class may be that of every row, and not of some by their place or number."""
    return not re.search(r"\d\d|odd|even|first|last|^alt$", name)
