"""Follows a Location header or a refresh, and takes no secret to another host."""

import re
from html import escape
from urllib.parse import quote

from scrapy import Request
from scrapy.http import HtmlResponse, Response
from w3lib.html import get_meta_refresh

from crawlerhub.crawl.fetch.fetch import Fetch, fetch_of
from crawlerhub.crawl.state.component import Component
from crawlerhub.crawl.state.failures import PageFailure, RefusedRedirect
from crawlerhub.crawl.state.responses import header
from crawlerhub.extract import Page
from crawlerhub.extract.documents.base_url import Base
from crawlerhub.extract.documents.decoding import decode
from crawlerhub.rules import Link, absolute, same_site
from crawlerhub.rules.base.templates import mark, redact
from crawlerhub.rules.urls.userinfo import split_userinfo, userinfo_of

STATUSES = {301, 302, 303, 307, 308}
REFRESHES = 3  # A page that refreshes to ever new URLs is taken as it is after these.
HEAD_BYTES = 4096  # Scrapy looks no further for a refresh.
ASCII = bytes(range(128))
FOR_ANY_HOST = (b"Accept", b"Accept-Language", b"Content-Type", b"User-Agent")
_REFRESHED = "crawlerhub_refreshed"
_QUERY = re.compile(r"""\?[^"'<>#]*""")


class RedirectMiddleware(Component):
    async def process_response(self, request: Request, response: Response) -> Request | Response:
        fetch, status = fetch_of(request), response.status
        if request.meta.get("dont_redirect"):
            return response
        url = self._refresh(fetch, response) if status == 200 else self._location(request, response)
        if url is None:
            return response
        target = split_userinfo(Link(url, ""))
        url, fetch.userinfo = target.url, userinfo_of(target) or fetch.userinfo
        hop = fetch.hop.replace(url=url)
        if status == 200:
            hop.meta[_REFRESHED] = hop.meta.get(_REFRESHED, 0) + 1
        if status in (200, 303) or (status < 303 and hop.method == "POST"):
            kept = {n: v for n, v in hop.headers.items() if not n.startswith(b"Content-")}
            hop = hop.replace(method="GET", body=b"", headers=kept)
        if not same_site(response.url, url):
            if _holds_secret(fetch, hop, response):
                raise RefusedRedirect("it would take a secret to another host", url)
            kept = {n: v for n, v in hop.headers.items() if n in FOR_ANY_HOST}
            hop = hop.replace(headers=kept)
        fetch.redirect(hop)
        return fetch.request()

    def _location(self, request: Request, response: Response) -> str | None:
        """A URL may recur in a chain, as it does after a cookie has been set."""
        fetch, meta, settings = fetch_of(request), request.meta, self.crawler.settings
        if response.status not in STATUSES or b"Location" not in response.headers:
            return None
        listed = response.status in meta.get("handle_httpstatus_list", ())
        handled = not fetch.purpose.page and (listed or meta.get("handle_httpstatus_all"))
        if handled or not settings.getbool("REDIRECT_ENABLED"):
            return None
        if len(fetch.redirects) >= (limit := settings.getint("REDIRECT_MAX_TIMES")):
            raise PageFailure("failed", f"too many redirects: over {limit}")
        text = quote(response.headers[b"Location"] or b"", safe=ASCII)
        try:
            return absolute(text, fetch.hop.url)
        except ValueError as error:
            raise RefusedRedirect(str(error), redact(text)[:200]) from error

    def _refresh(self, fetch: Fetch, response: Response) -> str | None:
        settings, done = self.crawler.settings, fetch.hop.meta.get(_REFRESHED, 0)
        markup = _refresh_markup(fetch, response)
        if not markup or done >= REFRESHES or not settings.getbool("METAREFRESH_ENABLED"):
            return None
        try:
            delay, target = get_meta_refresh(markup, response.url)
            url = absolute(target or "", response.url)
        except ValueError:
            return None
        soon = delay is not None and delay <= settings.getfloat("METAREFRESH_MAXDELAY")
        seen = {earlier.partition("#")[0] for earlier in (*fetch.redirects, fetch.hop.url)}
        return url if soon and url.partition("#")[0] not in seen else None


def _refresh_markup(fetch: Fetch, response: Response) -> str:
    """HTML that may hold a refresh. A header has the syntax of the tag, and comes before it."""
    is_html, markup = isinstance(response, HtmlResponse), ""
    if (value := header(response.headers, b"Refresh")) and (is_html or fetch.purpose.page):
        markup = f'<meta http-equiv="refresh" content="{escape(quote(value, safe=ASCII))}">'
    if is_html and b"refresh" in (head := response.body[:HEAD_BYTES].lower()) and b"equiv" in head:
        content_type = header(response.headers, b"Content-Type").decode("latin-1")
        start = Page(response.url, response.body[:HEAD_BYTES], content_type, fetch.link)
        encoding, text = decode(start, fetch.lease.options.encoding)
        # A browser sends a query in the page's encoding.
        base = Base(response.url, encoding)
        markup += _QUERY.sub(lambda query: _quoted_in(base, query[0]), text)
    return markup


def _quoted_in(base: Base, text: str) -> str:
    return "".join(char if char.isascii() else base.quote(char) for char in text)


def _holds_secret(fetch: Fetch, hop: Request, response: Response) -> bool:
    sent = hop.url + hop.body.decode(errors="replace")
    # The login's own redirects are how some sites hand a token out.
    tokens = fetch.lease.job.session.credentials.hidden
    if tokens.replace(sent, mark) != sent and not fetch.purpose.takes:
        return True
    # If the request held no secret, the likeness of the target to one is chance.
    return redact(sent) != sent and bool(hop.body or redact(response.url) != response.url)
