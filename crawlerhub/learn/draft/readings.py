"""The ways to read a picked element: which part of its text, and as what."""

from typing import Any, NamedTuple

from crawlerhub.extract import Document
from crawlerhub.extract.links.resources import image_attribute
from crawlerhub.learn.draft.column import Column, Keys
from crawlerhub.learn.draft.likeness import LABEL, label_in
from crawlerhub.learn.search import dom
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.suggest.conversions import conversion_for
from crawlerhub.rules.base.locales import cldr, locale_problem

CONVERTING = ("as", "locale")
_MOST_PIECES = 6
_MARKS = " :：|·•,;–—"


class Reading(NamedTuple):
    label: str
    steps: Keys


def conversions(current: Keys, locale: str | None = None) -> dict[str, Reading]:
    """The types that a text can be read as, led by the one that these steps give it.

    `locale` is the rule's own.
    """
    moment = "datetime" if current.get("as") == "datetime" else "date"
    word = "Date and time" if moment == "datetime" else "Date"
    ways = {
        "text": Reading("Text", {}),
        "number": Reading("Number", {"as": "number"}),
        "date": Reading(word, {"as": moment}),
        "day first": Reading(f"{word}, day first", {"as": moment, "locale": "en-GB"}),
        "month first": Reading(f"{word}, month first", {"as": moment, "locale": "en-US"}),
    }
    name = str(current.get("as") or "text")
    if name == moment:
        name = _order(current.get("locale") or locale)
    label = ways[name].label if name in ways else {"url": "URL"}.get(name, name.capitalize())
    own = Reading(label, {key: current[key] for key in CONVERTING if key in current})
    return {name: own} | {other: way for other, way in ways.items() if other != name}


def _order(locale: Any) -> str:
    if not isinstance(locale, str) or locale_problem(locale):
        return "date"
    pattern = cldr(locale).date_formats["short"].pattern
    return "day first" if pattern.find("d") < pattern.find("M") else "month first"


def readings(column: Column, piece: str | None, locale: str | None) -> dict[str, Reading]:
    """The likeliest comes first."""
    element, sample = column.element, column.samples[0]
    texts = list(filter(None, column.texts(piece)))
    ways = conversions(conversion_for(texts, sample.document), locale)
    if piece is not None:
        return ways
    ways = ways if dom.text_of(element) else {}
    if element.tag == "img":
        ways["image"] = Reading("Image URL", {"attr": image_attribute(element), "as": "url"})
    if (link := sample.link_at(element)) is not None and "href" in link.attributes:
        ways["link"] = Reading("Link URL", {"attr": "href", "as": "url"})
    for name in element.attributes:
        if name not in ("style", "href", "src") and "${" not in name:
            ways[f"@{name}"] = Reading(f"Attribute {name}", {"attr": name})
    return ways | {"html": Reading("HTML", {"html": True})}


def pieces(element: Element) -> list[str]:
    """The parts of an element's text that may be values of their own."""
    text = dom.text_of(element)
    own = (dom.text_of(node) for node in element.iter(include_text=True) if node.is_text_node)
    found = [_after_label(text), *text.split("\n"), *own]
    parts = dict.fromkeys(part.strip(_MARKS) for part in found)
    usable = [p for p in parts if any(map(str.isalnum, p)) and p != text and p in text]
    return usable if len(usable) <= _MOST_PIECES else []


def _after_label(text: str) -> str:
    return text[found.end() :] if (found := LABEL.match(text)) else ""


def likely_piece(column: Column, document: Document) -> str | None:
    """The text after its label, if it has one. A title with a colon in it has none."""
    text = dom.text_of(column.element)
    if not (value := _after_label(text)):
        return None
    label, others = label_in(text), column.elements[1:]
    if others:
        is_label = 2 * sum(label_in(dom.text_of(one)) == label for one in others) > len(others)
    else:
        marked = (label_in(f"{dom.text_of(one)}: x") for one in dom.children(column.element)[:1])
        is_label = label in marked or bool(conversion_for([value], document))
    return value if is_label else None
