"""Builds Scrapy requests from links. Only here do secrets take their values."""

import json
import re
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from scrapy import Request
from scrapy.http.request import NO_CALLBACK

from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.rules import Link, Rule, scope_host
from crawlerhub.rules.base.templates import build_link, reveal, reveal_text

PRIVATE_HEADERS = {"authorization", "cookie"}
FORM = "application/x-www-form-urlencoded"
TEXT_TYPES = [(r"\s*[{\[]", "application/json"), (r"\s*<", "application/xml"), (r"[^\s=]+=", FORM)]


class Hop(NamedTuple):
    """What changes from one request of a chain of redirects to the next."""

    url: str
    method: str = "GET"
    body: bytes = b""
    content_type: str | None = None
    headers: dict[str, str] | None = None  # of a request that a page in the browser makes


def login_page(rule: Rule) -> Link:
    assert rule.spec.login
    return build_link(rule.spec.login.url, "", rule.values)


def first_hop(link: Link) -> Hop:
    if not link.extra:
        return Hop(link.url)
    link = reveal(link)
    extra = link.extra or {}
    form, body = extra.get("form"), extra.get("body")
    method = extra.get("method", "GET")
    if form is not None:
        pairs = [(name, value) for name, value in form]
        text = urlencode(pairs, encoding=extra.get("charset", "utf-8"), errors="xmlcharrefreplace")
        return Hop(link.url, method, text.encode(), FORM)
    if body is None:
        return Hop(link.url, method)
    if isinstance(body, str):
        kind = next((kind for start, kind in TEXT_TYPES if re.match(start, body)), "text/plain")
        return Hop(link.url, method, body.encode(errors="replace"), kind)
    return Hop(link.url, method, json.dumps(body).encode(), "application/json")


def is_guessed(link: Link) -> bool:
    """Whether a `next` counter made it, so that there may be no such page."""
    return isinstance(link.extra and link.extra.get("paging", {}).get("value"), int)


def same_site(home: str, url: str) -> bool:
    """Whether what is meant for `home` may go to `url`: its host, and no less encrypted."""
    return url == home or (
        scope_host(url) == scope_host(home) and (url.startswith("https") or home[4] != "s")
    )


def build(
    hop: Hop, trip: ActiveLease, home: str, referer: str | None, meta: dict[str, Any]
) -> Request:
    headers = dict(hop.headers or ())
    if referer := _referer(referer, hop.url):
        headers["Referer"] = referer
    if hop.content_type:
        headers["Content-Type"] = hop.content_type
    if trip.fetch.headers or trip.fetch.cookies:
        headers |= _rule_headers(trip, same_site(home, hop.url))
    return Request(
        hop.url,
        callback=NO_CALLBACK,
        method=hop.method,
        headers=headers,
        body=hop.body,
        meta={"verbatim_url": True, **meta},
        dont_filter=True,
    )


def _rule_headers(trip: ActiveLease, trusted: bool) -> dict[str, str]:
    def fill(template: str, unsafe: str = "") -> str:
        # Carried values are scraped text, which must not start a header or cookie of its own.
        text = reveal_text(template, trip.lease.link.carry)
        return re.sub(f"[\\x00-\\x1f\\x7f{unsafe}]", lambda found: quote(found[0]), text.strip())

    headers = {
        name.title(): fill(template)
        for name, template in trip.fetch.headers.items()
        if trusted or (name.lower() not in PRIVATE_HEADERS and "${secret." not in template)
    }
    if trusted and trip.fetch.cookies:
        pairs = [f"{name}={fill(value, ';')}" for name, value in trip.fetch.cookies.items()]
        headers["Cookie"] = "; ".join(filter(None, [headers.get("Cookie"), *pairs]))
    return headers


def _referer(source: str | None, url: str) -> str | None:
    """As browsers do: in full within an origin, else the origin alone, and never out of TLS."""
    if source is None or (source[4] == "s" and url[4] != "s"):
        return None
    scheme, _, authority, *rest = source.partition("#")[0].split("/", 3)
    origin = f"{scheme}//{authority.rpartition('@')[2]}/"
    return origin + "".join(rest) if url.startswith(origin) else origin
