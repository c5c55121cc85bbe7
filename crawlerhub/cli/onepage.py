"""Getting one page for `try`: from a file, or over HTTP as its rule would ask for it."""

import json
import mimetypes
import time
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import requests
from urllib3.exceptions import HTTPError

from crawlerhub import settings
from crawlerhub.errors import CrawlerhubError, UsageError
from crawlerhub.extract import Extractor, Page
from crawlerhub.rules import Link, Rule, absolute, scope_host
from crawlerhub.rules.schema import Fetch
from crawlerhub.rules.templates import build_link, redact, reveal, reveal_text

_REDIRECTS = 20
_STARTS_SEARCHED = 1_000
_PRIVATE = ("authorization", "cookie")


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


def from_web(extractor: Extractor, link: Link) -> Page:
    """The page at a link, after logging in if the rule does."""
    rule = extractor.rule
    fetch = rule.fetch_for(link.page)
    with requests.Session() as session:
        if rule.spec.login is not None:
            form = _get(session, build_link(rule.spec.login.url, link.page, rule.values), fetch)
            try:
                submission = extractor.login_link(form)
            except ValueError as error:
                raise CrawlerhubError(f"login failed: {error}.") from None
            if not extractor.logged_in(_get(session, submission, fetch)):
                raise CrawlerhubError("login failed: `check` is empty after the form was sent.")
        return _get(session, link, fetch)


def _get(session: requests.Session, link: Link, fetch: Fetch) -> Page:
    sent = reveal(link)
    url, (method, body, headers) = sent.url, _payload(sent)
    try:
        for _ in range(_REDIRECTS):
            own = headers | _rule_headers(fetch, link, scope_host(url) == scope_host(sent.url))
            with _send(session, requests.Request(method, url, own, data=body), fetch) as response:
                target = session.get_redirect_target(response)
                if target is None:
                    content, type_ = _body(response, fetch), response.headers.get("Content-Type")
                    return Page(redact(url), content, type_ or "", link)
            url = absolute(target, url)
            if response.status_code < 307 or scope_host(url) != scope_host(sent.url):
                method, body, headers = "GET", None, {}
        raise ValueError(f"more than {_REDIRECTS} redirects")
    except (OSError, ValueError) as error:
        raise CrawlerhubError(redact(f"cannot fetch {url}: {_root_cause(error)}.")) from None


def _payload(link: Link) -> tuple[str, bytes | None, dict[str, str]]:
    extra = link.extra or {}
    method, body = extra.get("method", "GET"), extra.get("body")
    if "form" in extra:
        pairs = [(name, value) for name, value in extra["form"]]
        body = urlencode(pairs, encoding=extra.get("charset", "utf-8"), errors="xmlcharrefreplace")
    if body is None:
        return method, None, {}
    text = body if isinstance(body, str) else json.dumps(body)
    kinds = {"{": "json", "[": "json", "<": "xml"}
    kind = kinds.get(text.lstrip()[:1], "x-www-form-urlencoded")
    return method, text.encode(errors="replace"), {"Content-Type": f"application/{kind}"}


def _rule_headers(fetch: Fetch, link: Link, trusted: bool) -> dict[str, str]:
    """Cookies and secrets stay with the host that was asked."""
    headers = {"User-Agent": settings.USER_AGENT} | {
        name.title(): reveal_text(text, link.carry)
        for name, text in fetch.headers.items()
        if trusted or (name.lower() not in _PRIVATE and "${secret." not in text)
    }
    if trusted and fetch.cookies:
        pairs = [f"{name}={reveal_text(text, link.carry)}" for name, text in fetch.cookies.items()]
        headers["Cookie"] = "; ".join(filter(None, [headers.get("Cookie"), *pairs]))
    return {name: text.encode().decode("latin-1") for name, text in headers.items()}


def _send(session: requests.Session, request: requests.Request, fetch: Fetch) -> requests.Response:
    cookies = request.headers.pop("Cookie", None)  # or requests leaves out the site's own
    prepared = session.prepare_request(request)
    if cookies:
        prepared.headers["Cookie"] = f"{cookies}; {prepared.headers.get('Cookie', '')}".rstrip("; ")
    proxies = (
        dict.fromkeys(("http", "https"), reveal_text(fetch.proxies[0])) if fetch.proxies else {}
    )
    options: Any = session.merge_environment_settings(
        request.url, proxies, True, fetch.verify, None
    )
    return session.send(prepared, timeout=fetch.timeout, allow_redirects=False, **options)


def _body(response: requests.Response, fetch: Fetch) -> bytes:
    if not response.ok:
        raise ValueError(f"HTTP {response.status_code} {response.reason}")
    body, deadline = bytearray(), time.monotonic() + fetch.timeout
    try:
        while chunk := response.raw.read1(2**16, decode_content=True):
            body += chunk
            if len(body) > settings.DOWNLOAD_MAXSIZE:
                raise ValueError(f"the body is over {settings.DOWNLOAD_MAXSIZE >> 20} MB")
            if time.monotonic() > deadline:
                raise ValueError(f"the body did not end within {fetch.timeout:g} s")
    except HTTPError as error:
        raise OSError(f"the body is broken ({_root_cause(error)})") from None
    return bytes(body)


def _root_cause(error: BaseException) -> str:
    """What the system said, without the layers that requests wraps it in."""
    while not error.__suppress_context__ or error.__cause__:
        inner = error.__cause__ or error.__context__
        if inner is None:
            break
        error = inner
    return str(getattr(error, "strerror", None) or error).rstrip(".")
