"""Follows a Location header or a meta refresh, and takes no secret to another host."""

from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from w3lib.html import get_meta_refresh

from crawlerhub.crawl.fetch.fetch import Fetch, fetch_of
from crawlerhub.crawl.fetch.requests import Hop, same_site
from crawlerhub.crawl.state.component import Component
from crawlerhub.crawl.state.failures import PageFailure, RefusedRedirect
from crawlerhub.rules import absolute
from crawlerhub.rules.base.templates import redact

STATUSES = {301, 302, 303, 307, 308}
REFRESHES = 3  # A page that refreshes to ever new URLs is taken as it is after these.
HEAD_BYTES = 4096  # Scrapy looks no further for a refresh.
ASCII = bytes(range(128))
FOR_ANY_HOST = ("accept", "accept-language", "user-agent")


class RedirectMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._enabled = settings.getbool("REDIRECT_ENABLED")
        self._limit = settings.getint("REDIRECT_MAX_TIMES")
        self._refresh = settings.getbool("METAREFRESH_ENABLED")
        self._refresh_delay = settings.getfloat("METAREFRESH_MAXDELAY")

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        fetch, meta = fetch_of(request), request.meta
        if meta.get("dont_redirect"):
            return response
        hop = None
        if response.status == 200:
            hop = self._refreshed(fetch, response)
        elif response.status in STATUSES and self._enabled and b"Location" in response.headers:
            wanted = response.status in meta.get("handle_httpstatus_list", ())
            if fetch.purpose.page or not (wanted or meta.get("handle_httpstatus_all")):
                hop = self._redirected(fetch, response)
        if hop is None:
            return response
        if not same_site(response.url, hop.url):
            sent = hop.url + hop.body.decode(errors="replace")
            if redact(sent) != sent and _is_ours(hop, response):
                raise RefusedRedirect("it would take a secret to another host", hop.url)
            kept = {
                name: text
                for name, text in (hop.headers or {}).items()
                if name.lower() in FOR_ANY_HOST
            }
            hop = hop._replace(headers=kept)
        fetch.redirects.append(fetch.hop.url)
        fetch.hop = hop
        return fetch.request()

    def _redirected(self, fetch: Fetch, response: Response) -> Hop:
        """A URL may recur in a chain, as it does after a cookie has been set."""
        if len(fetch.redirects) >= self._limit:
            raise PageFailure("failed", f"too many redirects: over {self._limit}")
        hop, text = fetch.hop, quote(response.headers[b"Location"] or b"", safe=ASCII)
        try:
            url = absolute(text, hop.url)
        except ValueError as error:
            raise RefusedRedirect(str(error), text[:200]) from error
        if response.status == 303 or (response.status < 303 and hop.method == "POST"):
            hop = _as_get(hop)
        return hop._replace(url=url)

    def _refreshed(self, fetch: Fetch, response: Response) -> Hop | None:
        if (
            not (self._refresh and isinstance(response, HtmlResponse))
            or len(fetch.redirects) >= REFRESHES
            or b"refresh" not in response.body[:HEAD_BYTES].lower()
        ):
            return None
        try:
            text = response.text[:HEAD_BYTES]
            delay, target = get_meta_refresh(text, response.url, response.encoding)
            url = absolute(target or "", response.url)
        except ValueError:
            return None
        if delay is None or delay > self._refresh_delay:
            return None
        seen = {earlier.partition("#")[0] for earlier in (*fetch.redirects, fetch.hop.url)}
        return None if url.partition("#")[0] in seen else _as_get(fetch.hop)._replace(url=url)


def _as_get(hop: Hop) -> Hop:
    headers = (hop.headers or {}).items()
    kept = {name: text for name, text in headers if not name.lower().startswith("content-")}
    return Hop(hop.url, headers=kept)


def _is_ours(hop: Hop, response: Response) -> bool:
    """Whether the request held a secret. If not, the likeness of the target to one is chance."""
    return bool(hop.body) or redact(response.url) != response.url
