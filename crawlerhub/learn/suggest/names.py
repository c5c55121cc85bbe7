"""Names fields, page types and tasks by what their pages call them."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import count
from urllib.parse import urlsplit

import regex

from crawlerhub.learn.search import dom, labels
from crawlerhub.learn.search.costs import name_cost
from crawlerhub.learn.search.dom import Element
from crawlerhub.rules import scope_host
from crawlerhub.rules.base.templates import RESERVED

_HEADINGS = ("h1", "h2", "h3", "h4", "h5")
_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# These words of a class say how something looks or where it stands, and not what it is.
_EMPTY_WORDS = frozenset(
    """area big block body bold bottom box btn card cell clearfix col column container content dark
    data details div element entry field grid holder inline inner item items label large left light
    line link list listing main media medium middle module muted new normal outer primary product
    result results right row search secondary section small span style subtle text top txt value
    view wrap wrapper clean emphasis strong height width truncate display single extra""".split()  # noqa: SIM905
)
# These words say what a value is. A class that has one is named by such words alone.
_KNOWN = frozenset(
    """address age amount answers author availability badge brand byline caption category channel
    city code color colour comments company condition count country currency date description
    discount distance duration email excerpt format genre headline id image isbn language level
    likes location model name number old original phone price published publisher quantity rank
    rating replies reviews salary sale score section seller shipping shop size sku snippet source
    status stock subtitle summary tag tags teaser time title topic total type unit updated user
    username venue version views votes weight year""".split()  # noqa: SIM905
)
# A link into a folder of such a name has that kind of value as its text.
_LINKED = frozenset({"author", "brand", "category", "company", "genre", "tag", "topic", "user"})
_SPELT_OUT = {"desc": "description", "descr": "description", "img": "image", "qty": "quantity"}


def slug(text: str) -> str:
    """The text as a field's name: `Net weight (g)` is `net_weight_g`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|I[Dd]\b)", " ", text)
    found = "_".join(regex.findall(r"[\p{L}\p{M}\p{N}]+", spaced.lower()))[:40].rstrip("_")
    # A name begins with a letter, so `2023 Q1` is `q1_2023`.
    rest = re.sub(r"^[\d_]+", "", found)
    return f"{rest}_{found.removesuffix(rest)}".rstrip("_") if rest else ""


def unused(name: str, taken: Container[str]) -> str:
    names = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(one for one in names if one not in taken)


def field_name(elements: Sequence[Element], taken: Container[str], default: str = "text") -> str:
    """A name for the value that these elements hold, on several pages or in several rows."""
    named = Counter(_best(one) or default for one in elements[:8])
    # What differs from row to row is a neighbouring value, and no name.
    name, times = named.most_common(1)[0]
    return unused(
        name if 2 * times >= named.total() and times > (len(named) > 1) else default, taken
    )


def _best(element: Element) -> str:
    """The first name that the page states, or else the first class that sounds like one."""
    hints = [(name, sure) for name, sure in _hints(element) if name and name not in RESERVED]
    likely = (name for name, sure in hints if sure or is_known(name))
    return next(likely, hints[0][0] if hints else "")


def _hints(element: Element) -> Iterator[tuple[str, bool]]:
    if element.tag == "img":
        yield "image", True
    line = dom.lineage(element)
    for one in line[:3]:
        if one.tag in ("td", "dd"):
            found = labels.by_label(one, line[-1], frozenset())
            yield from (
                (slug(s["label"]), True) for cost, s in found if "label" in s and cost < 1.4
            )
    for one in line[:3]:
        yield slug(one.attributes.get("itemprop") or ""), True
        yield from ((_meaning(name), False) for name in dom.classes(one))
        if (folder := folder_of(one)) in _LINKED:
            yield folder, False
        if one.tag in _HEADINGS:
            yield "title", True
        if one.tag in ("time", "address"):
            yield "date" if one.tag == "time" else "address", True
        # A parent's name is no name for one of its several parts.
        if one.parent is None or len(dom.text_of(one.parent)) > 2 * len(dom.text_of(element)) + 20:
            break


def _meaning(class_: str) -> str:
    """What a class says that its element holds: `product-card__unitPrice` gives `unit_price`."""
    if name_cost(class_, frozenset()) >= 1:
        return ""
    parts = (part.lower() for part in _PARTS.findall(class_.rpartition("__")[2].partition("--")[0]))
    words = [_SPELT_OUT.get(part, part) for part in parts if part not in _EMPTY_WORDS]
    known = [word for word in words if word in _KNOWN]
    return "_".join((known or [word for word in words if len(word) > 2])[-2:])


def folder_of(link: Element) -> str:
    """The last folder in a link's path, in the singular: /tags/tea gives `tag`."""
    path = (link.attrs.get("href") or "").partition("?")[0].rstrip("/")
    folder = path.rpartition("/")[0].rpartition("/")[2].lower()
    return re.sub("ies$", "y", folder).removesuffix("s")


def is_known(name: str) -> bool:
    """Whether a name holds a common word for a value, and so is hardly one for its looks."""
    return not _KNOWN.isdisjoint(name.split("_"))


def type_name(url: str, taken: Container[str]) -> str:
    """What the path calls such pages: /product/teapot is a `product`."""
    *folders, last = urlsplit(url).path.strip("/").split("/")
    words = [word for word in folders if re.fullmatch("(?!html)[A-Za-z]{3,30}", word)]
    name = words[-1].lower() if words else "page" if last else "home"
    return unused("detail" if name in taken else name, taken)


def task_name(url: str, taken: Container[str]) -> str:
    label = scope_host(url).partition(":")[0].partition(".")[0]
    return unused(slug(label) or "site", taken)
