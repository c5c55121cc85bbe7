"""Opens pages for the picker, by the crawl's own fetching."""

import json

from crawlerhub.errors import UsageError
from crawlerhub.hub.library import checked_url
from crawlerhub.probe import fetch_with_assets
from crawlerhub.rules import Bundle, Link, Rule, load
from crawlerhub.web.dashboard.picker.sheet import Sheet


def open_start(text: str, render: bool) -> tuple[str, Sheet]:
    """The start URL for the rule, and its page. A redirect to another host moves the start."""
    text = text.strip()
    url = checked_url(text if "://" in text else f"https://{text}")
    sheet = _open(url, url, render)
    return (sheet.page.url if _rule(url).refusal(sheet.page.url) else url), sheet


def open_link(start: str, url: str, render: bool) -> Sheet:
    _check_scope(start, url)
    sheet = _open(start, url, render)
    _check_scope(start, sheet.page.url)
    return sheet


def _check_scope(start: str, url: str) -> None:
    if _rule(start).refusal(url):
        mend = "Take the link as a field, or save the task and add the host to scope.hosts"
        raise UsageError(f"{url} is on another host, where a crawl would not go. {mend}.")


def _open(start: str, url: str, render: bool) -> Sheet:
    # Styles and images may lie on any host, and a browser asks for them without a pause.
    rule = _rule(start, scope={"hosts": "*"}, fetch={"delay": 0, "render": render})
    return Sheet(*fetch_with_assets(rule, Link(url, "page")))


def _rule(start: str, **more: object) -> Rule:
    spec = {"start": start.replace("${", "$${"), "pages": {"page": {}}, **more}
    return load(Bundle("draft", "draft.json", {"draft.json": json.dumps(spec)}))
