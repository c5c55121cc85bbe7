"""Works out the method, body and headers of a link. Secrets take their values only for sending."""

import json
import logging
import re
from typing import Any
from urllib.parse import quote, urlencode

from scrapy import Request
from scrapy.http.request import NO_CALLBACK

from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.rules import Link, Rule, absolute, scope_host
from crawlerhub.rules.base.templates import build_link, redact, reveal, reveal_text
from crawlerhub.rules.urls.link import Extra

PRIVATE_HEADERS = {"authorization", "cookie"}
FORM = "application/x-www-form-urlencoded"
TEXT_TYPES = [(r"\s*[{\[]", "application/json"), (r"\s*<", "application/xml"), (r"[^\s=]+=", FORM)]


def login_page(rule: Rule) -> Link:
    assert rule.spec.login
    return build_link(rule.spec.login.url, "", rule.values)


def request_for(link: Link, **arguments: Any) -> Request:
    """With its secrets, and its URL as written. `arguments` are those of a Request, and win."""
    link = reveal(link)
    body, content_type = _body(link.extra) if link.extra else (b"", None)
    own: dict[str, Any] = {
        "method": link.extra.get("method", "GET") if link.extra else "GET",
        "headers": content_type and {"Content-Type": content_type},
        "body": body,
        "callback": NO_CALLBACK,
    }
    return Request(link.url, meta={"verbatim_url": True}, dont_filter=True, **own | arguments)


def _body(extra: Extra) -> tuple[bytes, str | None]:
    form, body = extra.get("form"), extra.get("body")
    if form is not None:
        pairs = [(name, value) for name, value in form]
        text = urlencode(pairs, encoding=extra.get("charset", "utf-8"), errors="xmlcharrefreplace")
        return text.encode(), FORM
    if isinstance(body, str):
        kind = next((kind for start, kind in TEXT_TYPES if re.match(start, body)), "text/plain")
        return body.encode(errors="replace"), kind
    return (b"", None) if body is None else (json.dumps(body).encode(), "application/json")


def link_of(request: Request, rule: Rule) -> Link:
    """A user's request as a URL for the hub, which keeps its method and body."""
    url, extra = absolute(request.url), Extra()
    if request.method != "GET":
        extra["method"] = request.method
    if request.body:
        extra["body"] = request.body.decode(request.encoding)
    return Link(url, rule.page_for(url), priority=request.priority, extra=extra or None)


def is_guessed(link: Link) -> bool:
    """Whether a `next` counter made it, so that there may be no such page."""
    return isinstance(link.extra and link.extra.get("paging", {}).get("value"), int)


def same_site(home: str, url: str) -> bool:
    """Whether what is meant for `home` may go to `url`: its host, and no less encrypted."""
    return url == home or (
        scope_host(url) == scope_host(home) and (url.startswith("https") or home[4] != "s")
    )


def rule_headers(lease: ActiveLease, trusted: bool) -> dict[str, str]:
    """The rule's headers and cookies. A host that is not trusted gets none that is private."""

    def fill(template: str, unsafe: str = "") -> str:
        # Carried values are scraped text, which must not start a header or cookie of its own.
        text = reveal_text(template, lease.terms.link.carry)
        return re.sub(f"[\\x00-\\x1f\\x7f{unsafe}]", lambda found: quote(found[0]), text.strip())

    headers = {
        name.title(): fill(template)
        for name, template in lease.options.headers.items()
        if trusted or (name.lower() not in PRIVATE_HEADERS and "${secret." not in template)
    }
    if trusted and lease.options.cookies:
        pairs = [f"{name}={fill(value, ';')}" for name, value in lease.options.cookies.items()]
        headers["Cookie"] = "; ".join(filter(None, [headers.get("Cookie"), *pairs]))
    return headers


def user_agent(lease: ActiveLease, default: str) -> str:
    headers = lease.options.headers
    return next((value for name, value in headers.items() if name.lower() == "user-agent"), default)


def is_login_form(lease: ActiveLease, url: str) -> bool:
    if lease.job.rule.spec.login is None:
        return False
    forms = (login_page(lease.job.rule).url, lease.job.session.form_url or "")
    return url.partition("?")[0].rstrip("/") in (one.partition("?")[0].rstrip("/") for one in forms)


def conceal(link: Link) -> Link:
    """For a site that repeats a secret in its links, as an API may do with its key."""
    extra = link.extra or Extra()
    if extra.keys() & {"secrets", "form", "body"}:
        return link
    escaped = link.url.replace("${", "$${")
    hidden = redact(escaped)
    return link if hidden == escaped else link._replace(url=hidden, extra=extra | {"secrets": True})


def hide_secrets_in_logs() -> None:
    for handler in logging.root.handlers:
        handler.addFilter(_redact)


def _redact(record: logging.LogRecord) -> bool:
    try:
        message = record.getMessage()
    except (TypeError, ValueError, KeyError):  # a faulty call must not raise in its caller
        message = f"{record.msg} {record.args}"
    if (hidden := redact(message)) != message:
        record.msg, record.args = hidden, None
    if record.exc_info and record.exc_info[0]:
        record.exc_text = redact(logging.Formatter().formatException(record.exc_info))
    return True
