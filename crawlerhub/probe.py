"""Fetches a few pages as a crawl would, for commands and the dashboard."""

import pickle
import subprocess
import sys
from collections.abc import Sequence
from itertools import islice
from typing import Any

from crawlerhub.errors import CrawlerhubError, UsageError
from crawlerhub.extract.base.result import Page
from crawlerhub.rules import Link, Rule, absolute
from crawlerhub.rules.base.templates import redact
from crawlerhub.rules.urls.userinfo import inherit_userinfo, split_userinfo, userinfo_of

_STARTS_SEARCHED = 1_000


def given_url(url: str) -> str:
    """A URL that the user has typed, made absolute."""
    try:
        return absolute(url)
    except ValueError as error:
        raise UsageError(f"cannot use {url!r}: {error}.") from None


def link_for(rule: Rule, url: str, page: str | None) -> Link:
    """The request for a URL. A start URL brings its type, carried values, method and body."""
    asked = split_userinfo(Link(given_url(url), ""))
    starts = islice(rule.start_links(), _STARTS_SEARCHED)
    same = (link for link in starts if link.url == asked.url and page in (None, link.page))
    link = next(same, None) or asked._replace(page=page or rule.page_for(asked.url))
    return inherit_userinfo(link, userinfo_of(asked))


def fetch_page(rule: Rule, link: Link, settings: dict[str, str] | None = None) -> Page:
    """With the rule's login, proxies, rendering and guards. Nothing is stored."""
    page: Page = _in_child(rule, link.url, settings or {}, "page", link)
    return page


def fetch_with_data(rule: Rule, link: Link) -> tuple[Page, list[Page]]:
    """A rendered page, and the answers to its scripts' requests for data."""
    found: tuple[Page, list[Page]] = _in_child(rule, link.url, {}, "page_with_data", link)
    return found


def fetch_pages(rule: Rule, links: Sequence[Link]) -> list[Page | CrawlerhubError]:
    """Pages that a page has linked to, and so only within the rule's scope, and with its delay."""
    return _in_child(rule, links[0].url, {}, "linked_pages", links) if links else []


def fetch_assets(rule: Rule, page: Page) -> dict[str, Page]:
    """By URL, those of the page's stylesheets and images that the rule's scope lets in."""
    assets: dict[str, Page] = _in_child(rule, page.url, {}, "assets", page)
    return assets


def _in_child(rule: Rule, url: str, settings: dict[str, str], method: str, argument: Any) -> Any:
    """Scrapy runs once in a process, and only in its main thread, so a child does the work."""
    child = subprocess.run(
        # -P, or a file in the user's folder could take the place of a module.
        [sys.executable, "-P", "-m", "crawlerhub.crawl.run.probe"],
        input=pickle.dumps(
            ((rule.bundle, rule.overridden, rule.clock), settings, method, argument)
        ),
        capture_output=True,
        check=False,
    )
    if not child.stdout:
        lines = child.stderr.decode(errors="replace").strip().splitlines()
        cause = lines[-1] if lines else f"the fetch ended with status {child.returncode}"
        raise CrawlerhubError(redact(f"cannot fetch {url}: {cause}"))
    result = pickle.loads(child.stdout)
    if isinstance(result, CrawlerhubError):
        raise result
    return result
