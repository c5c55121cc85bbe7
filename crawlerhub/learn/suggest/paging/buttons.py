"""Finds the button by which a script shows more rows of a list, or its next page."""

import re

from crawlerhub.extract import Document
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.links import controls
from crawlerhub.extract.links.targets import read_link
from crawlerhub.learn.search import dom
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.matching import html_of
from crawlerhub.learn.suggest.paging import words
from crawlerhub.learn.suggest.paging.links import names_of, signs_of

_BUTTONS = "button, a, [role=button], input[type=button], [type=submit], [onclick], [class*=more]"
_HEIGHT = 6  # The button follows an element that is at most so many levels above the rows.
_MOST_AFTER = 3  # So many siblings of each are searched.
_NO_ROWS = re.compile("read|learn|info|detail|filter|option")


def find_button(document: Document, last_row: Element) -> Element | None:
    root = html_of(document)
    for holder in dom.lineage(last_row)[:_HEIGHT]:
        for _, sibling in zip(range(_MOST_AFTER), dom.after(holder), strict=False):
            found = [
                element
                for element in sibling.css(_BUTTONS)[:50]
                if _is_onward(element) and not _has_url(HtmlNode(element, root.tree), document)
            ]
            # Of a button and its wrapper, the button is the one to click.
            if found and sibling.tag not in ("footer", "aside"):
                return next((one for one in found if one.tag in ("button", "a")), found[0])
    return None


def submits(button: Element) -> bool:
    """Whether the button sends its form, for which no browser is needed."""
    return controls.submits(button) and any(one.tag == "form" for one in dom.lineage(button))


def has_unread_pager(document: Document) -> bool:
    """Whether a script writes the page's pager, or the pager is a form."""
    holders = html_of(document).node.css("[class*=pag i], [id*=pag i]")
    small = (one for one in holders if len(dom.children(one)) < 20 and len(dom.text_of(one)) < 80)
    return any(one.css_first("script, select, [onclick]") for one in small)


def _is_onward(element: Element) -> bool:
    text = words.plain(dom.text_of(element) or element.attrs.get("value") or "")
    if len(text.split()) > 4 or _NO_ROWS.search(text) or "disabled" in element.attrs:
        return False
    signs = signs_of(element, False) or set()
    is_more = words.MORE.search(text) or words.NAMED_MORE.search(names_of(element))
    return bool(is_more or signs & {"word", "page word"} or {"name", "arrow"} <= signs)


def _has_url(node: HtmlNode, document: Document) -> bool:
    inside = (HtmlNode(one, node.tree) for one in [node.node, *node.node.css("a")])
    links = (read_link(one, document) for one in inside)
    return any(link and not str(link).startswith("#") for link in links)
