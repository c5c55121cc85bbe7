"""Fetches one page as a crawl would, for commands and the dashboard."""

import pickle
import subprocess
import sys

from crawlerhub.errors import CrawlerhubError
from crawlerhub.extract.result import Page
from crawlerhub.rules import Link, Rule
from crawlerhub.rules.templates import redact


def fetch_page(rule: Rule, link: Link) -> Page:
    """With the rule's login, proxies, rendering and guards. Nothing is stored.

    Scrapy runs once in a process, and only in its main thread, so a child does the work.
    """
    child = subprocess.run(
        # -P, or a file in the user's folder could take the place of a module.
        [sys.executable, "-P", "-m", "crawlerhub.crawl.single"],
        input=pickle.dumps((rule.bundle, rule.overridden, link)),
        capture_output=True,
        check=False,
    )
    if not child.stdout:
        lines = child.stderr.decode(errors="replace").strip().splitlines()
        cause = lines[-1] if lines else f"the fetch ended with status {child.returncode}"
        raise CrawlerhubError(redact(f"cannot fetch {link.url}: {cause}"))
    result: Page | CrawlerhubError = pickle.loads(child.stdout)
    if isinstance(result, CrawlerhubError):
        raise result
    return result
