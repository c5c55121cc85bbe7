"""Reads a page from a file, for `try` and `learn`."""

import mimetypes
from pathlib import Path
from urllib.parse import quote

from crawlerhub.errors import UsageError
from crawlerhub.extract import Page
from crawlerhub.probe import link_for
from crawlerhub.rules import Link, Rule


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
