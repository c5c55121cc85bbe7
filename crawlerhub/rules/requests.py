"""What a rule sends for a link: its body, headers, meta and proxy, with secrets filled in."""

import json
import re
from typing import Any
from urllib.parse import quote, unquote

from crawlerhub.errors import UsageError
from crawlerhub.rules.base.templates import (
    Values,
    build_link,
    names_in,
    reveal,
    reveal_data,
    reveal_text,
)
from crawlerhub.rules.form_bodies import URLENCODED, form_body
from crawlerhub.rules.rule import Rule
from crawlerhub.rules.schema.models import Fetch
from crawlerhub.rules.urls.link import Extra, Link
from crawlerhub.rules.urls.parsing import PROXY_SCHEMES, absolute, host_of, split_port

PRIVATE_HEADERS = {"authorization", "cookie"}
TEXT_TYPES = [
    (r"\s*[{\[]", "application/json"),
    (r"\s*<", "application/xml"),
    (r"[^\s=]+=", URLENCODED),
]
SOCKS_PORT = 1080


def body_of(extra: Extra) -> tuple[bytes, str | None]:
    """The body of a link that has been revealed, and its content type."""
    if extra.get("form") is not None:
        return form_body(extra)
    body = extra.get("body")
    if isinstance(body, str):
        kind = next((kind for start, kind in TEXT_TYPES if re.match(start, body)), "text/plain")
        return body.encode(errors="replace"), kind
    return (b"", None) if body is None else (json.dumps(body).encode(), "application/json")


def rule_headers(
    rule: Rule, options: Fetch, carry: Values | None, trusted: bool, tokens: Values | None = None
) -> dict[str, str]:
    """The rule's headers and cookies. A host that is not trusted gets none that is private."""
    templates = {
        name.title(): template
        for name, template in options.headers.items()
        if trusted or (name.lower() not in PRIVATE_HEADERS and "${secret." not in template)
    }
    filled = _filled(rule, templates, carry, tokens if trusted else None)
    headers = {name: _one_line(text) for name, text in filled.items()}
    if trusted and (cookies := _filled(rule, options.cookies, carry, tokens)):
        pairs = [f"{name}={_one_line(text, ';')}" for name, text in cookies.items()]
        headers["Cookie"] = "; ".join(filter(None, [headers.get("Cookie"), *pairs]))
    return headers


def public_cookies(rule: Rule, options: Fetch, carry: Values | None) -> dict[str, str]:
    """Those of the rule's cookies that hold no secret or token."""
    templates = {name: text for name, text in options.cookies.items() if "${secret." not in text}
    return _filled(rule, templates, carry, None)


def rule_meta(rule: Rule, options: Fetch, carry: Values | None) -> dict[str, Any]:
    """A new copy of `fetch.meta`, in which a page type's own wins name by name."""
    meta = rule.spec.fetch.meta | options.meta
    values = rule.computed(meta, _values(rule, carry))
    return {name: reveal_data(template, values) for name, template in meta.items()}


def rule_user(rule: Rule, options: Fetch, carry: Values | None) -> tuple[str, str]:
    """The user and password of `fetch.auth`."""
    assert options.auth
    user, password = options.auth.user, options.auth.password
    values = rule.computed([user, password], _values(rule, carry))
    return reveal_text(user, values), reveal_text(password, values)


def url_user(userinfo: str) -> tuple[str, str]:
    """The user and password in a link's `userinfo`."""
    filled = reveal(Link(userinfo, "", extra={"secrets": True})).url
    user, _, password = filled.partition("//")[2].rpartition("@")[0].partition(":")
    return unquote(user, errors="surrogateescape"), unquote(password, errors="surrogateescape")


def login_link(rule: Rule) -> Link:
    """The request of a login with `take`."""
    login = rule.spec.login
    assert login
    values = rule.computed([login.url, login.form, login.body], rule.values)
    form = login.form or None
    return build_link(login.url, "", values, method=login.method, form=form, body=login.body)


def _values(rule: Rule, carry: Values | None) -> dict[str, Any]:
    return {**rule.page_values, **(carry or {})}


def _filled(
    rule: Rule, templates: dict[str, str], carry: Values | None, tokens: Values | None
) -> dict[str, str]:
    """It leaves out those with an expression that gives null, or a token that is not given."""
    if not any("${" in template for template in templates.values()):
        return templates
    values = rule.computed([*templates.values()], _values(rule, carry)) | dict(tokens or {})

    def is_missing(slot: str) -> bool:
        never_null = slot in rule.carried or slot == "$" or slot.startswith("secret.")
        return not never_null and values.get(slot) is None

    return {
        name: reveal_text(template, values)
        for name, template in templates.items()
        if not any(map(is_missing, names_in(template)))
    }


def _one_line(text: str, unsafe: str = "") -> str:
    """Carried values are scraped text, which must not start a header or cookie of its own."""
    return re.sub(f"[\\x00-\\x1f\\x7f{unsafe}]", lambda found: quote(found[0]), text.strip())


def user_agent(options: Fetch, default: str) -> str:
    headers = options.headers.items()
    return next((value for name, value in headers if name.lower() == "user-agent"), default)


def proxy_url(text: str) -> str:
    """An entry of `fetch.proxies` as a URL. A secret user name or password needs no escapes."""
    scheme, login, address = _parts(text)
    if login:
        names = [reveal_text(unquote(name)) for name in login]
        address = reveal_text(address)
    else:
        scheme, login, address = _parts(reveal_text(text))
        names = [unquote(name) for name in login]
    try:
        if scheme not in PROXY_SCHEMES:
            raise ValueError(f"{scheme}:// is not a kind of proxy")
        if scheme.startswith("socks") and not split_port(address.rstrip("/"))[1]:
            address = f"{address.rstrip('/')}:{SOCKS_PORT}"
        host = host_of(absolute(f"{scheme if scheme == 'https' else 'http'}://{address}"))
    except ValueError as error:
        fix = "write it like http://user:password@proxy.example.com:3128"
        raise UsageError(f"fetch.proxies has {text.rpartition('@')[2]}: {error}; {fix}") from None
    credentials = ":".join(quote(name, safe="") for name in names)
    return f"{scheme}://{credentials}@{host}" if names else f"{scheme}://{host}"


def _parts(text: str) -> tuple[str, list[str], str]:
    found = re.fullmatch(r"(?:(\w+)://)?(?:(.*)@)?(.*)", text.strip(), re.DOTALL)
    assert found
    scheme, login, address = found.groups()
    if login and ":" not in login:  # One secret may hold both.
        login = reveal_text(login).replace("%", "%25").replace("${", "$${")
    return (scheme or "http").lower(), login.split(":", 1) if login else [], address
