"""Fetches one page as a crawl would, for commands and the dashboard."""

import pickle
import subprocess
import sys
from itertools import islice

from crawlerhub.errors import CrawlerhubError, UsageError
from crawlerhub.extract.base.result import Page
from crawlerhub.rules import Link, Rule, absolute
from crawlerhub.rules.base.templates import redact
from crawlerhub.rules.urls.userinfo import inherit_userinfo, split_userinfo, userinfo_of

_STARTS_SEARCHED = 1_000


def link_for(rule: Rule, url: str, page: str | None) -> Link:
    """The request for a URL. A start URL brings its type, carried values, method and body."""
    try:
        asked = split_userinfo(Link(absolute(url), ""))
    except ValueError as error:
        raise UsageError(f"cannot use {url!r}: {error}.") from None
    starts = islice(rule.start_links(), _STARTS_SEARCHED)
    same = (link for link in starts if link.url == asked.url and page in (None, link.page))
    link = next(same, None) or asked._replace(page=page or rule.page_for(asked.url))
    return inherit_userinfo(link, userinfo_of(asked))


def fetch_page(rule: Rule, link: Link, settings: dict[str, str] | None = None) -> Page:
    """With the rule's login, proxies, rendering and guards. Nothing is stored."""
    return _fetch(rule, link, False, settings or {})[0]


def fetch_with_assets(rule: Rule, link: Link) -> tuple[Page, dict[str, Page]]:
    """The page, and by URL those of its stylesheets and images that the rule's scope lets in."""
    return _fetch(rule, link, True, {})


def _fetch(
    rule: Rule, link: Link, with_assets: bool, settings: dict[str, str]
) -> tuple[Page, dict[str, Page]]:
    """Scrapy runs once in a process, and only in its main thread, so a child does the work."""
    child = subprocess.run(
        # -P, or a file in the user's folder could take the place of a module.
        [sys.executable, "-P", "-m", "crawlerhub.crawl.run.one_page"],
        input=pickle.dumps(
            ((rule.bundle, rule.overridden, rule.clock), link, with_assets, settings)
        ),
        capture_output=True,
        check=False,
    )
    if not child.stdout:
        lines = child.stderr.decode(errors="replace").strip().splitlines()
        cause = lines[-1] if lines else f"the fetch ended with status {child.returncode}"
        raise CrawlerhubError(redact(f"cannot fetch {link.url}: {cause}"))
    result: tuple[Page, dict[str, Page]] | CrawlerhubError = pickle.loads(child.stdout)
    if isinstance(result, CrawlerhubError):
        raise result
    return result
