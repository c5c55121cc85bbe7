"""What the crawl tests share."""

from itertools import pairwise

from tests.sites import page

SCRAPYS_HANDLER = "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"
TITLED = {"fields": {"title": "h1"}, "follow": "a"}


def rule(*start, pages=None, **fetch):
    """A rule that takes each page's title and follows its links, with no delay."""
    return {"start": list(start), "fetch": {"delay": 0} | fetch, "pages": pages or {"page": TITLED}}


def shop(site, count):
    """An index at /, titled `index`, and `count` pages below it, titled by their numbers."""
    site["/"] = page("index", *(f"/p/{number}" for number in range(count)))
    site["/p/*"] = lambda hit: page(hit.path.removeprefix("/p/"))
    return sorted(["index", *map(str, range(count))])


def titles(items):
    return sorted(item["title"] for item in items)


def gaps(hits):
    return [later.time - earlier.time for earlier, later in pairwise(hits)]


def unverified(handler):
    """The options with which a handler can crawl a rule that says `verify: false`."""
    return ["-s", "DOWNLOAD_VERIFY_CERTIFICATES=0"] if handler == "scrapys" else []
