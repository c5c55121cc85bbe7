"""Reads a page from a file, for `try`, `learn` and `suggest`."""

import mimetypes
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from crawlerhub.errors import UsageError
from crawlerhub.extract import Document, Page, PageError
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.probe import link_for
from crawlerhub.rules import Bundle, Link, Rule, absolute, load

_SAVED_FROM = re.compile(r"<!--\s*saved from url=\(\d+\)(\S+?)\s*-->")


def from_file(rule: Rule, name: str, url: str | None, page: str | None) -> Page:
    """Read a saved page. Without `url`, its links are relative to the first start URL."""
    path = Path(name).expanduser()
    try:
        body = path.read_bytes()
    except OSError as error:
        advice = "Give a saved page, or a URL with its http:// or https://"
        raise UsageError(f"cannot read {name}: {error.strerror}. {advice}.") from None
    if url is not None:
        link = link_for(rule, url, page)
    else:
        start = next(rule.start_links(), None)
        url = start.url if start else f"http://localhost/{quote(path.name)}"
        link = Link(url, page or rule.page_for(path.name))
    is_lines = path.suffix.lower() in (".jsonl", ".ndjson", ".jl")  # mimetypes lacks these.
    type_ = "application/jsonl" if is_lines else mimetypes.guess_type(path.name)[0]
    return Page(link.url, body, type_ or "", link)


def with_own_url(name: str, url: str | None) -> tuple[Page, bool]:
    """A saved page that has no rule yet, and whether `url` or the page says where it is from."""
    rule = load(Bundle("saved", "saved.yaml", {"saved.yaml": "pages: {page: {}}"}))
    page = from_file(rule, name, url, None)
    for stated in _stated_urls(Document(page)) if url is None else ():
        with suppress(ValueError):
            link = Link(absolute(stated), page.link.page)
            return replace(page, url=link.url, link=link), True
    return page, url is not None


def _stated_urls(document: Document) -> list[str]:
    """The URL in the comment that a browser saves, and then the page's canonical link."""
    stated = _SAVED_FROM.findall(document.source[:10_000])
    with suppress(PageError):
        if not stated and document.kind == "html" and isinstance(document.root, HtmlNode):
            links = document.root.node.css("link[rel~=canonical]")
            stated += [link.attrs.get("href") or "" for link in links]
    return stated
