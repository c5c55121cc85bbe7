"""The request for one URL, or a saved page, as `try` and `learn` need them."""

import mimetypes
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from crawlerhub.errors import UsageError
from crawlerhub.extract import Page
from crawlerhub.rules import Link, Rule, absolute

_STARTS_SEARCHED = 1_000


def link_for(rule: Rule, url: str, page: str | None) -> Link:
    """The request for a URL. A start URL brings its type, carried values, method and body."""
    try:
        url = absolute(url)
    except ValueError as error:
        raise UsageError(f"cannot use {url!r}: {error}.") from None
    starts = islice(rule.start_links(), _STARTS_SEARCHED)
    start = next((link for link in starts if link.url == url and page in (None, link.page)), None)
    return start or Link(url, page or rule.page_for(url))


def from_file(rule: Rule, name: str, url: str | None, page: str | None) -> Page:
    """A saved page. Without `url`, its links are relative to the first start URL."""
    path = Path(name).expanduser()
    try:
        body = path.read_bytes()
    except OSError as error:
        mend = "Give a saved page, or a URL with its http:// or https://"
        raise UsageError(f"cannot read {name}: {error.strerror}. {mend}.") from None
    if url is not None:
        link = link_for(rule, url, page)
    else:
        start = next(rule.start_links(), None)
        url = start.url if start else f"http://localhost/{quote(path.name)}"
        link = Link(url, page or rule.page_for(path.name))
    return Page(link.url, body, mimetypes.guess_type(path.name)[0] or "", link)
