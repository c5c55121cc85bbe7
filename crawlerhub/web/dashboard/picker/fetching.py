"""Opens pages for the picker, by the crawl's own fetching."""

import json
from concurrent.futures import ThreadPoolExecutor

from crawlerhub.errors import CrawlerhubError, UsageError
from crawlerhub.extract import Page
from crawlerhub.probe import fetch_page, fetch_with_assets
from crawlerhub.protocol.calls import checked_url
from crawlerhub.rules import Bundle, Link, Rule, load
from crawlerhub.web.dashboard.picker.frame import FramedPage


def open_start(text: str, render: bool) -> tuple[str, FramedPage]:
    """The start URL for the rule, and its page. A redirect to another host moves the start."""
    text = text.strip()
    url = checked_url(text if "://" in text else f"https://{text}")
    page = FramedPage(*_fetch(url, url, render))
    return (page.response.url if _rule(url).refusal(page.response.url) else url), page


def open_links(start: str, urls: list[str], render: bool) -> FramedPage:
    """Open the first link's page, and the last one's as a second example of the same page type."""
    _check_scope(start, urls[0])
    rule = _rule(start, fetch={"render": render})
    others = [url for url in urls[1:] if not rule.refusal(url)]
    with ThreadPoolExecutor(1) as pool:
        peer = pool.submit(_peer, rule, others[-1]) if others else None
        page, assets = _fetch(start, urls[0], render)
    _check_scope(start, page.url)
    return FramedPage(page, assets, peer.result() if peer else None)


def _peer(rule: Rule, url: str) -> Page | None:
    try:
        return fetch_page(rule, Link(url, "page"))
    except CrawlerhubError:
        return None


def _check_scope(start: str, url: str) -> None:
    if _rule(start).refusal(url):
        advice = "Take the link as a field, or save the task and add the host to scope.hosts"
        raise UsageError(f"{url} is on another host, where a crawl would not go. {advice}.")


def _fetch(start: str, url: str, render: bool) -> tuple[Page, dict[str, Page]]:
    # Styles and images may lie on any host, and a browser asks for them without a pause.
    rule = _rule(start, scope={"hosts": "*"}, fetch={"delay": 0, "render": render})
    return fetch_with_assets(rule, Link(url, "page"))


def _rule(start: str, **more: object) -> Rule:
    spec = {"start": start.replace("${", "$${"), "pages": {"page": {}}, **more}
    return load(Bundle("draft", "draft.json", {"draft.json": json.dumps(spec)}))
