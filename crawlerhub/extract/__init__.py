"""From a rule and a response to items and links, with no I/O and no Scrapy."""

from crawlerhub.extract.document import Document
from crawlerhub.extract.extractor import Extractor
from crawlerhub.extract.html import parse_html
from crawlerhub.extract.plugins import load_plugins
from crawlerhub.extract.result import Extraction, Item, Page, PageError
from crawlerhub.extract.values import Value

__all__ = [
    "Document",
    "Extraction",
    "Extractor",
    "Item",
    "Page",
    "PageError",
    "Value",
    "load_plugins",
    "parse_html",
]
