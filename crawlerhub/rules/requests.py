"""What a rule sends for a link: its body, headers and proxy, with their secrets filled in."""

import json
import re
from urllib.parse import quote, unquote, urlencode

from crawlerhub.errors import UsageError
from crawlerhub.rules.base.templates import Values, reveal_text
from crawlerhub.rules.schema.models import Fetch
from crawlerhub.rules.urls.link import Extra
from crawlerhub.rules.urls.parsing import PROXY_SCHEMES, absolute, host_of, split_port

PRIVATE_HEADERS = {"authorization", "cookie"}
FORM = "application/x-www-form-urlencoded"
TEXT_TYPES = [(r"\s*[{\[]", "application/json"), (r"\s*<", "application/xml"), (r"[^\s=]+=", FORM)]
SOCKS_PORT = 1080


def body_of(extra: Extra) -> tuple[bytes, str | None]:
    """The body of a link that has been revealed, and its content type."""
    form, body = extra.get("form"), extra.get("body")
    if form is not None:
        pairs = [(name, value) for name, value in form]
        text = urlencode(pairs, encoding=extra.get("charset", "utf-8"), errors="xmlcharrefreplace")
        return text.encode(), FORM
    if isinstance(body, str):
        kind = next((kind for start, kind in TEXT_TYPES if re.match(start, body)), "text/plain")
        return body.encode(errors="replace"), kind
    return (b"", None) if body is None else (json.dumps(body).encode(), "application/json")


def rule_headers(options: Fetch, carry: Values | None, trusted: bool) -> dict[str, str]:
    """The rule's headers and cookies. A host that is not trusted gets none that is private."""

    def fill(template: str, unsafe: str = "") -> str:
        # Carried values are scraped text, which must not start a header or cookie of its own.
        text = reveal_text(template, carry)
        return re.sub(f"[\\x00-\\x1f\\x7f{unsafe}]", lambda found: quote(found[0]), text.strip())

    headers = {
        name.title(): fill(template)
        for name, template in options.headers.items()
        if trusted or (name.lower() not in PRIVATE_HEADERS and "${secret." not in template)
    }
    if trusted and options.cookies:
        pairs = [f"{name}={fill(value, ';')}" for name, value in options.cookies.items()]
        headers["Cookie"] = "; ".join(filter(None, [headers.get("Cookie"), *pairs]))
    return headers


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
