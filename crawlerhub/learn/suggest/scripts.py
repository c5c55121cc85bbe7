"""Notices a page whose content is drawn by scripts."""

import re

from crawlerhub.extract import Document
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.learn.search import dom
from crawlerhub.learn.search.dom import Element

_LITTLE = 300  # A page with less text of its own than this is only a frame for its content.
_SOME = 2000
_AROUND = "nav, header, footer, aside, script, style, noscript, template, select"
_MOUNT = re.compile(r"\b(app|root|__next|__nuxt|results?|products|items|list|grid|content)\b", re.I)
_PLACEHOLDER = re.compile(r"\{\{\s*[\w.]+[^{}]*\}\}")


def needs_rendering(document: Document) -> bool:
    """Whether it has scripts, and little text, an empty place for a list, or raw templates."""
    root = document.root
    if not isinstance(root, HtmlNode) or not any(map(_is_code, root.node.css("script"))):
        return False
    body = root.copy().node.css_first("body")
    if body is None:
        return False
    for unwanted in reversed(body.css(_AROUND)):
        unwanted.decompose()
    text = dom.text_of(body)
    if len(text) < _LITTLE or len(_PLACEHOLDER.findall(text)) > 2:
        return True
    holders = body.css("div, ul, ol, tbody, section, main")
    return len(text) < _SOME and any(map(_is_empty_mount, holders))


def _is_code(script: Element) -> bool:
    return "json" not in (script.attrs.get("type") or "").lower()


def _is_empty_mount(element: Element) -> bool:
    if dom.children(element) or len(element.text().split()) > 2:
        return False
    names = f"{element.attrs.get('id') or ''} {element.attrs.get('class') or ''}"
    return element.tag == "tbody" or bool(_MOUNT.search(names.replace("_", " _")))
