"""From a rule and a response to items and links, with no I/O and no Scrapy."""

from crawlerhub.extract.base.result import Extraction, Item, Page, PageError
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.html import parse_html
from crawlerhub.extract.rule_extractor import RuleExtractor
from crawlerhub.extract.values.value import CompiledValue
from crawlerhub.plugins import load_plugins

# Plug-ins know the two classes by these shorter names, which are public.
Extractor = RuleExtractor
Value = CompiledValue

__all__ = [
    "CompiledValue",
    "Document",
    "Extraction",
    "Extractor",
    "Item",
    "Page",
    "PageError",
    "RuleExtractor",
    "Value",
    "load_plugins",
    "parse_html",
]
