"""Finds where a response sends its reader next, by a Location header or a meta refresh."""

from urllib.parse import quote

from scrapy.http import HtmlResponse, Response
from scrapy.settings import BaseSettings
from scrapy.utils.response import get_meta_refresh

from crawlerhub.crawl.fetch.requests import Hop, same_site
from crawlerhub.crawl.state.failures import PageFailure, RefusedRedirect
from crawlerhub.rules import absolute
from crawlerhub.rules.base.templates import redact

STATUSES = {301, 302, 303, 307, 308}
REFRESHES = 3  # a page that refreshes to ever new URLs is taken as it is after these
HEAD_BYTES = 4096  # as far as Scrapy looks for a refresh
ASCII = bytes(range(128))


class Redirects:
    def __init__(self, settings: BaseSettings) -> None:
        self._enabled = settings.getbool("REDIRECT_ENABLED")
        self._limit = settings.getint("REDIRECT_MAX_TIMES")
        self._refresh = settings.getbool("METAREFRESH_ENABLED")
        self._refresh_delay = settings.getfloat("METAREFRESH_MAXDELAY")

    def next(self, hop: Hop, response: Response, chain: list[str]) -> Hop | None:
        """`chain` holds the URLs asked for so far. One may recur, as after setting a cookie."""
        if response.status == 200:
            return self._refreshed(response, chain)
        location = response.headers.get(b"Location")
        if response.status not in STATUSES or location is None or not self._enabled:
            return None
        if len(chain) > self._limit:
            raise PageFailure("failed", f"too many redirects: over {self._limit}")
        text = quote(location, safe=ASCII)
        try:
            url = absolute(text, hop.url)
        except ValueError as error:
            raise RefusedRedirect(str(error), text[:200]) from error
        if response.status == 303 or (response.status < 303 and hop.method == "POST"):
            hop = Hop(url)
        sent = url + hop.body.decode(errors="replace")
        if not same_site(response.url, url) and redact(sent) != sent and _is_ours(hop, response):
            raise RefusedRedirect("it would take a secret to another host", url)
        if hop.headers and not same_site(response.url, url):
            hop = hop._replace(headers={"Accept": hop.headers.get("Accept", "*/*")})
        return hop._replace(url=url)

    def _refreshed(self, response: Response, chain: list[str]) -> Hop | None:
        if (
            not (self._refresh and isinstance(response, HtmlResponse))
            or len(chain) > REFRESHES
            or b"refresh" not in response.body[:HEAD_BYTES].lower()
        ):
            return None
        try:
            delay, target = get_meta_refresh(response)
            url = absolute(target or "", response.url)
        except ValueError:
            return None
        if delay is None or delay > self._refresh_delay:
            return None
        seen = {earlier.partition("#")[0] for earlier in chain}
        return None if url.partition("#")[0] in seen else Hop(url)


def _is_ours(hop: Hop, response: Response) -> bool:
    """Whether the request held a secret. If not, the likeness of the target to one is chance."""
    return bool(hop.body) or redact(response.url) != response.url
