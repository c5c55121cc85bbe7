"""Finds the stylesheets and images that a page names, for showing it as a browser would."""

import re

from selectolax.lexbor import LexborNode

from crawlerhub.extract.base.result import Page, PageError
from crawlerhub.extract.documents.base_url import Base
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.html import HtmlNode

# The groups are the stylesheet's URL, and the media that it is for.
IMPORT = re.compile(r"""@import\s*(?:url\(\s*)?["']?([^"')\s]+)["']?\s*\)?([^;]*);?""", re.I)

# A page that loads images lazily keeps a placeholder in `src`.
_IMAGE_SOURCES = ("data-src", "data-original", "src")


def assets_of(page: Page) -> list[str]:
    """The URLs that an HTML page or a stylesheet names, stylesheets first."""
    if page.content_type.startswith("text/css"):
        base = Base(page.url, "utf-8")
        written = [found[1] for found in IMPORT.finditer(stylesheet_text(page))]
    else:
        document = Document(page)
        try:
            root, base = document.root, document.base
        except PageError:
            return []
        written = _named_in(root.node) if isinstance(root, HtmlNode) else []
    return list(dict.fromkeys(url for text in written if text and (url := base.resolve(text))))


def _named_in(root: LexborNode) -> list[str]:
    return [
        *(link.attributes.get("href") or "" for link in root.css("link") if is_stylesheet(link)),
        *(found[1] for style in root.css("style") for found in IMPORT.finditer(style.text())),
        *map(image_source, root.css("img")),
    ]


def is_stylesheet(node: LexborNode) -> bool:
    kinds = (node.attributes.get("rel") or "").lower().split()
    return node.tag == "link" and "stylesheet" in kinds and "alternate" not in kinds


def stylesheet_text(sheet: Page) -> str:
    return sheet.body.decode("utf-8-sig", "replace")


def image_attribute(image: LexborNode) -> str:
    return next((name for name in _IMAGE_SOURCES if image.attributes.get(name)), "src")


def image_source(image: LexborNode) -> str:
    return (image.attributes.get(image_attribute(image)) or "").strip()
