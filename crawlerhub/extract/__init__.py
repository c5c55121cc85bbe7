"""From a rule and a response to items and links, with no I/O and no Scrapy."""

from crawlerhub.extract.base.result import Extraction, Item, Page, PageError
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.html import parse_html
from crawlerhub.extract.rule_extractor import Extractor
from crawlerhub.extract.values.value import Value
from crawlerhub.plugins import load_plugins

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
