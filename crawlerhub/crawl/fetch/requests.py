"""Turns a link into Scrapy's request, and a user's request into a link."""

from typing import Any

from scrapy import Request
from scrapy.http import Headers
from scrapy.http.request import NO_CALLBACK

from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.rules import Link, Rule, absolute
from crawlerhub.rules.base.templates import Values, reveal
from crawlerhub.rules.requests import body_of
from crawlerhub.rules.urls.link import Extra


def request_for(link: Link, tokens: Values | None = None, **arguments: Any) -> Request:
    """With its secrets, and its URL as written. `arguments` are those of a Request, and win."""
    link = reveal(link, tokens)
    body, content_type = body_of(link.extra) if link.extra else (b"", None)
    own: dict[str, Any] = {
        "method": link.extra.get("method", "GET") if link.extra else "GET",
        "headers": content_type and {"Content-Type": content_type},
        "body": body,
        "callback": NO_CALLBACK,
    }
    return Request(link.url, meta={"verbatim_url": True}, dont_filter=True, **own | arguments)


def rewrite(request: Request, url: str, body: bytes, headers: Headers | None = None) -> None:
    """Change a request in place. A new one would have to wait for its host a second time."""
    request._set_url(url)
    request._set_body(body)
    if headers is not None:
        request.headers = headers


def link_of(request: Request, rule: Rule) -> Link:
    """A user's request as a URL for the hub, which keeps its method and body."""
    url, extra = absolute(request.url), Extra()
    if request.method != "GET":
        extra["method"] = request.method
    if request.body:
        extra["body"] = request.body.decode(request.encoding)
    return Link(url, rule.page_for(url), priority=request.priority, extra=extra or None)


def is_login_form(lease: ActiveLease, url: str) -> bool:
    if (page := lease.job.rule.login_page) is None:
        return False
    forms = (page.url, lease.job.session.form_url or "")
    return url.partition("?")[0].rstrip("/") in (one.partition("?")[0].rstrip("/") for one in forms)
