"""Finds the link or the button that leads to the next page, by all the signs that it bears."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import unquote, urldefrag, urlsplit

from crawlerhub.extract import Document
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.links.targets import read_link
from crawlerhub.learn.search import dom
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.matching import html_of
from crawlerhub.learn.suggest.paging import words
from crawlerhub.learn.suggest.paging.numbers import Numbered, number_of, numbered
from crawlerhub.rules import scope_host

# These are the weights of the signs. A URL needs `_ENOUGH` from all the links that lead to it.
_WEIGHTS = {
    "page word": 4.0,
    "word": 2.5,
    "rel": 2.0,
    "name": 2.0,
    "arrow": 1.2,
    "more": 1.2,
    "number": 3.0,
    "unmarked number": 1.2,
    "run": 1.8,  # Several numbers in a row lead to pages of this list.
    "pager": 1.4,
    "same list": 1.0,
    "counts up": 2.0,
}
_ENOUGH = 4.0
_POINTING = frozenset(_WEIGHTS) - {"pager", "same list", "counts up"}
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_LONGEST_TEXT = 40
_MOST_WRAPPED = 3
_LINKS = "a[href], a[onclick], link[rel~=next], button[onclick], [data-href], button[data-url]"


@dataclass
class NextPage:
    url: str
    links: list[Element] = field(default_factory=list)  # These say that they lead to the next.
    signs: set[str] = field(default_factory=set)
    number: Numbered | None = None

    @property
    def score(self) -> float:
        return sum(_WEIGHTS[sign] for sign in self.signs)

    @property
    def is_numbered(self) -> bool:
        """Whether it is a later page of the same thing, by its number and by its URL."""
        is_counted = "number" in self.signs and bool(self.signs & {"same list", "pager"})
        is_said = bool(self.signs & {"page word", "pager"})
        return is_counted or (is_said and "counts up" in self.signs)


def find_next(document: Document) -> NextPage | None:
    root = html_of(document)
    here = urldefrag(document.url).url
    links: dict[int, tuple[Element, str]] = {}
    for element in root.node.css(_LINKS):
        if (url := address_of(element, document)) and scope_host(url) == scope_host(here):
            links[element.mem_id] = element, url
    found: dict[str, NextPage] = defaultdict(lambda: NextPage(""))
    pagers: set[int] = set()
    for number in numbered(links, here):
        pagers |= {one.mem_id for one in dom.lineage(number.pager)[:2]}
        one = found[links[number.link.mem_id][1]]
        one.signs.add("number" if number.is_marked else "unmarked number")
        one.number = one.number or number
        if _is_in_pager(number.link, set()):
            one.signs.add("pager")
    for element, url in links.values():
        # A link beside the numbers that leads where the next one does says "next" in its language.
        is_twin = url in found and _is_in_pager(element, pagers)
        if (signs := signs_of(element, is_twin)) is not None:
            found[url].signs |= signs | ({"pager"} if _is_in_pager(element, pagers) else set())
            found[url].links.append(element)
    found.pop(here, None)
    for url, one in found.items():
        one.url = url
        one.signs |= _kinship(here, url)
        if "same list" in one.signs and one.number and one.number.is_run:
            one.signs.add("run")
    likely = [one for one in found.values() if one.score >= _ENOUGH and not _is_stray(one, here)]
    return max(likely, key=lambda one: one.score, default=None)


def address_of(link: Element, document: Document) -> str | None:
    """Where a link leads. A postback has no URL, so its script stands in as a fragment."""
    href = read_link(HtmlNode(link, html_of(document).tree), document)
    if isinstance(href, HtmlNode):
        return f"{urldefrag(document.url).url}#{href.attr('href')}{href.attr('onclick') or ''}"
    url = document.base.resolve(href) if href and href[0] != "#" else None
    return url and urldefrag(url).url


def signs_of(link: Element, is_twin: bool) -> set[str] | None:
    """What says that the link leads to the next page. None if nothing does, or it is denied."""
    shown = words.plain(dom.text_of(link) or link.attrs.get("value") or "")
    if len(shown) > _LONGEST_TEXT:
        return set() if is_twin else None  # It is the title of another page.
    inside = [link, *link.css("img, i, span, svg, use")[:4]]
    told = (one.attrs.get(name) for one in inside for name in ("title", "aria-label", "alt"))
    texts = [text for text in (shown, *map(words.plain, filter(None, told))) if text]
    names = " ".join([*map(names_of, inside), names_of(link.parent) if _is_alone(link) else ""])
    signs = {"rel"} if "next" in (link.attrs.get("rel") or "").lower().split() else set()
    if words.NAMED_NEXT.search(re.sub(r"(?i)prev\w*?[-_]?next|next[-_]?prev", "", names)):
        signs.add("name")
    signs |= {sign for text in texts if (sign := _said_by(text, is_shown=text is shown))}
    if shown in words.ARROWS or (not shown and words.NAMED_ARROW.search(names)):
        signs.add("arrow")
    if number_of(shown) is not None and "rel" not in signs:
        return None
    is_back = set(shown) & words.BACK_ARROWS or any(map(words.OTHER.search, texts))
    if (is_back or words.NAMED_OTHER.search(names)) and not signs & {"word", "page word", "rel"}:
        return None if "name" not in signs or is_back or "disabled" in names else signs
    if any(map(words.NOT_A_PAGE.search, texts)) and not is_twin:
        return None
    if not is_twin and any(words.NAMED_SLIDES.search(names_of(o)) for o in dom.lineage(link)[:3]):
        return None
    if len(shown.split()) > 2 and not signs - {"rel", "name"}:
        signs = set()  # A shorter title may be named "next" too.
    return signs if signs or is_twin else None


def _said_by(text: str, is_shown: bool) -> str | None:
    """A tooltip may say more, as in "Next page: results 21 to 40 of 95"."""
    is_short = len(text.split()) <= 4 and len(text) <= _LONGEST_TEXT
    if words.NEXT.search(text) and (is_short or (not is_shown and len(text.split()) <= 12)):
        return "page word" if is_short and (words.PAGE.search(text) or _has_count(text)) else "word"
    return "more" if is_short and words.MORE.search(text) else None


def _has_count(text: str) -> bool:
    """Whether it says how many rows come next, as "next 20" does."""
    return bool(re.search(r"(?<!\d)\d{2,3}(?!\d)", text))


def names_of(element: Element | None) -> str:
    if element is None:
        return ""
    attributes = element.attributes
    wanted = ("class", "id", "data-testid", "data-test", "data-action", "xlink:href")
    image = (attributes.get("src") or "").rpartition("/")[2][:60]
    return " ".join(filter(None, [*map(attributes.get, wanted), image]))


def _is_alone(link: Element) -> bool:
    """Whether the link's parent is only its wrapper, so that the parent's names are the link's."""
    others = islice(link.parent.iter(), _MOST_WRAPPED + 1) if link.parent else ()
    tags = [one.tag for one in others]
    return len(tags) <= _MOST_WRAPPED and tags.count("a") <= 1


def _is_in_pager(link: Element, pagers: set[int]) -> bool:
    return any(
        one.mem_id in pagers
        or words.NAMED_PAGER.search(f"{names_of(one)} {one.attrs.get('aria-label') or ''}")
        for one in dom.lineage(link)[:5]
        if one.tag not in ("body", "html")
    )


def _kinship(here: str, url: str) -> set[str]:
    """Whether the URL is this one with another page's number, and whether that number is higher."""
    own, other = urlsplit(unquote(here).lower()), urlsplit(unquote(url).lower())
    before = _TOKEN.findall(f"{own.path} {own.query}")
    after = _TOKEN.findall(f"{other.path} {other.query}")
    added = [token for token in after if after.count(token) > before.count(token)]
    is_paged = all(token.isdigit() or token in words.IN_URLS for token in added)
    keeps_path = all(
        t in after or t.isdigit() or t in words.IN_URLS for t in _TOKEN.findall(own.path)
    )
    if not (own.path == other.path or (is_paged and keeps_path and added)):
        return set()
    dropped = [int(t) for t in before if t.isdigit() and before.count(t) > after.count(t)]
    numbers = [int(token) for token in added if token.isdigit() and len(token) < 7]
    is_second = not dropped and any(t in words.IN_URLS for t in added) and 2 in numbers
    counts_up = is_second or any(number - 1 in dropped and number < 1000 for number in numbers)
    return {"same list", "counts up"} if counts_up else {"same list"}


def _is_stray(found: NextPage, here: str) -> bool:
    if not found.signs & _POINTING:
        return True
    # Blog software names a second page in the head of any front page, even one that has none.
    is_unseen = found.number is None and all(link.tag == "link" for link in found.links)
    return is_unseen and not urlsplit(here).path.strip("/") and not urlsplit(here).query
