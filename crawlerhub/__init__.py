"""One generic Scrapy spider that knows no site."""

from crawlerhub.plugins import cleaner, extractor, output

__all__ = ["cleaner", "extractor", "output"]
