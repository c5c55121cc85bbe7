"""Renders pages in Chromium. Nothing here is imported until a page needs it."""

from importlib.util import find_spec

from crawlerhub.errors import UsageError

if not all(map(find_spec, ["scrapy_playwright", "playwright", "psutil"])):
    raise UsageError("fetch.render needs more packages: pip install scrapy-playwright psutil")
