"""Finds what a page says it is about: its heading, its meta tags and its structured data."""

import html
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from urllib.parse import urldefrag

from crawlerhub.extract import Document
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.documents.structured.objects import find_structured
from crawlerhub.learn.search import dom
from crawlerhub.learn.suggest.single.outline import HEADINGS, Outline, Part

_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_TITLE_PARTS = re.compile(r"\s[-–—:/]+\s|[|｜·•»_]")
_OF_TITLE = re.compile(r"\b(title|headline|heading|name)\b")
_OF_SITE = re.compile(r"\b(logo|site (title|name)|breadcrumbs?|nav|navbar|menu|footer|modal)\b")
_OF_FRAME = re.compile(r"\b(footer|comments?|modal|login)\b|cookie|consent")
_OF_MENU = re.compile(r"\b(nav|navigation|menu)\b")
_FRAME_TAGS = frozenset({"nav", "footer", "dialog", "button", "select", "textarea"})
_NO_HEADINGS = frozenset({"a", "button", "label", "option", "title"})
_RANKS = {"h1": 0.6, "h2": 0.3, "h3": 0.2, "h4": 0.15, "h5": 0.15, "li": -0.2}
_LONGEST_HEADING = 400
_DEEPEST = 512  # Time grows with the square of the depth.
_STRESS = frozenset({"b", "br", "em", "i", "mark", "span", "strong", "wbr"})

Form = set[tuple[str, str]]


def tokens(text: str) -> set[str]:
    return set(_TOKEN.findall(html.unescape(text).casefold()))


def overlap(one: str, other: str) -> float:
    """The share of the shorter text's words that the other has too."""
    own, others = tokens(one), tokens(other)
    return len(own & others) / (min(len(own), len(others)) or 1)


def name_of(described: dict[str, Any]) -> str:
    """The name of an object of structured data."""
    name = described.get("headline") or described.get("name") or described.get("title")
    name = name[0] if isinstance(name, list) else name
    return name if isinstance(name, str) else ""


def _is_within(name: str, title: str) -> bool:
    own = tokens(name)
    return bool(own) and len(own & tokens(title)) >= 0.6 * len(own)


class Subject(Outline):
    """An outline, with what the page says of its subject."""

    def __init__(self, document: Document, root: HtmlNode) -> None:
        super().__init__(document, root)
        self._lists: dict[tuple[int, tuple[str, str]], set[Part]] = {}

    @cached_property
    def _metas(self) -> dict[str, tuple[str, str]]:
        """The selector and the content of each meta tag, by its name in lower case."""
        found: dict[str, tuple[str, str]] = {}
        for node in self.root.node.css("meta[content]"):
            for key in ("property", "name"):
                name, content = node.attributes.get(key), node.attributes.get("content")
                if name and content and (literal := dom.quoted(name)):
                    written = name if name.isalpha() else literal
                    found.setdefault(name.lower(), (f"meta[{key}={written}]", content.strip()))
        return found

    def meta(self, name: str) -> str:
        return self._metas.get(name, ("", ""))[1]

    def meta_values(self, *names: str) -> Iterator[dict[str, Any]]:
        """Values that read those of the meta tags that the page has."""
        for name in names:
            if name in self._metas:
                yield {"css": self._metas[name][0], "attr": "content"}

    def objects(self, type_: str) -> list[dict[str, Any]]:
        return find_structured(self.root, type_, self.document)

    @cached_property
    def titles(self) -> list[str]:
        title = self.root.node.css_first("title")
        found = self.meta("og:title"), self.meta("twitter:title"), title and dom.text_of(title)
        return [text for text in found if text]

    @cached_property
    def heading(self) -> Part | None:
        """The element that shows the page's title."""
        titles = [*self.titles]
        # A title often ends with the site's name, which the heading leaves out.
        titles += [max(_TITLE_PARTS.split(title), key=len) for title in titles]
        titles += [_TITLE_PARTS.split(title)[0] for title in self.titles]
        titles += self._declared_names()
        wanted = [words for title in dict.fromkeys(titles) if (words := tokens(title))]
        known = set().union(*wanted)
        parts = dict.fromkeys(part for part in self.parts if part.tag in HEADINGS)
        longest = max(map(len, titles), default=0)
        shortest = min(map(len, titles), default=0) / 2
        for text, part, _ in self.texts:
            is_alone = part.block.run < 2 * part.size and part.tag not in _NO_HEADINGS
            if is_alone and shortest <= len(text) <= longest and tokens(text) <= known:
                parts[next((up for up in part.line() if up in parts), part)] = None
        scores = {part: _fit(part, wanted) for part in parts if 0 < part.size < _LONGEST_HEADING}
        # Only the likeliest are looked at closely, since a page may have thousands of headings.
        likeliest = sorted(scores, key=lambda part: -scores[part])[:12]
        scores = {part: scores[part] - self._drawbacks(part) for part in likeliest}
        best = max(scores, key=lambda part: (scores[part], -part.index), default=None)
        return best if best and scores[best] >= 0.45 else None

    def _declared_names(self) -> list[str]:
        """The name of the page's only product or article, which its title may put otherwise."""
        only = [some[0] for some in map(self.objects, ("Product", "Article")) if len(some) == 1]
        return [name for name in map(name_of, only) if name]

    def _drawbacks(self, part: Part) -> float:
        near = part.nearest(4)
        framed = any(
            up.tag in ("nav", "footer", "aside") or _OF_SITE.search(up.names)
            for up in near
            if up.size < 3 * part.size + 300
        )
        leaves = any(map(self.leads_away, [part, *self.within(part)[1:4]]))
        is_site = tokens(part.text) == tokens(self.meta("og:site_name"))
        return 0.5 * framed + 0.5 * leaves + 0.5 * part.hidden + 0.7 * is_site

    def is_framing(self, part: Part) -> bool:
        """Whether the part is in a menu, a footer, a dialog or the like."""
        return any(map(_is_frame, part.apart_from(self.heading)))

    def leads_away(self, part: Part) -> bool:
        """Whether the part is, or is within, a link to another page."""
        href = part.link.attr("href").strip() if part.link else ""
        if not href or href.startswith(("#", "javascript:")):
            return False
        return _page_of(self.document.base.resolve(href) or "") != _page_of(self.document.url)

    def is_titled(self, name: str) -> bool:
        return any(_is_within(name, title) for title in self.titles)

    def is_about(self, name: str) -> bool:
        """Whether a name from structured data is that of the page's subject."""
        return self.is_titled(name) or bool(self.heading and _is_within(name, self.heading.text))

    def card_of(self, part: Part) -> Part | None:
        """The teaser of another page that holds the part, if it is one of a list of them."""
        for step in part.apart_from(self.heading):
            if step.parent is not None and step in self._teasers(step.parent, step.shape):
                return step
        return None

    def _teasers(self, parent: Part, shape: tuple[str, str]) -> set[Part]:
        key = parent.index, shape
        if key not in self._lists:
            alike = [one for one in parent.children if one.size and one.shape == shape]
            forms = {one: self._form(one) for one in alike if alike[1:2] and self._teases(one)}
            # The columns of a layout have one shape too, but what they hold differs.
            models = list(forms.values())[:: len(forms) // 8 + 1]
            found = {one for one, form in forms.items() if _is_repeated(form, models)}
            self._lists[key] = found if 3 * len(found) >= len(alike) else set()
        return self._lists[key]

    def _form(self, part: Part) -> Form:
        """The shapes with which a part begins, less those that only stress a word."""
        first = self.parts[part.index : min(part.last + 1, part.index + 30)]
        return {part.shape} | {one.shape for one in first if one.shape[1] or one.tag not in _STRESS}

    def _teases(self, part: Part) -> bool:
        """Whether the part has a link to another page that is not just words of a sentence."""
        for link in self.within(part):
            if link.link is link:
                block = link.block
                opens = link.start == block.start and (block.tag != "p" or _ends_line(link))
                if (opens or 2 * block.run_linked >= block.run) and self.leads_away(link):
                    return True
        return False


def _fit(part: Part, titles: list[set[str]]) -> float:
    own = tokens(part.text)
    alike = max((2 * len(own & title) / (len(own) + len(title)) for title in titles), default=0)
    return alike + _RANKS.get(part.tag, 0) + 0.15 * bool(_OF_TITLE.search(part.names))


def _is_frame(part: Part) -> bool:
    # A side column may be named for its menu, and yet hold the subject's values.
    is_menu = 2 * part.linked > part.size and _OF_MENU.search(part.names)
    return part.tag in _FRAME_TAGS or bool(is_menu or _OF_FRAME.search(part.names))


def _is_repeated(form: Form, models: list[Form]) -> bool:
    """Whether three are much alike, or two are all but the same. The models may hold the form."""
    likeness = [len(form & other) / len(form | other) for other in models]
    is_pair = len(form) > 3 and sum(share >= 0.9 for share in likeness) >= 2
    return is_pair or sum(share >= 0.5 for share in likeness) >= 3


def _ends_line(link: Part) -> bool:
    return any(child.tag == "br" for child in link.block.children)


def _page_of(url: str) -> str:
    return urldefrag(url)[0].partition("//")[2].rstrip("/")


def subject_of(document: Document) -> Subject | None:
    """The page's subject, or None if it is not HTML, or is nested deeper than browsers allow."""
    root = document.root
    if not isinstance(root, HtmlNode) or (root.deeper_than(64) and root.deeper_than(_DEEPEST)):
        return None
    return Subject(document, root)
