"""One proxy of a rule: its URL, and whether it works."""

import logging
import re
from dataclasses import dataclass, field
from time import monotonic
from urllib.parse import quote, unquote

from crawlerhub.errors import UsageError
from crawlerhub.rules import absolute, host_of
from crawlerhub.rules.base.templates import reveal_text
from crawlerhub.rules.urls.parsing import PROXY_SCHEMES, split_port

logger = logging.getLogger(__name__)

FIRST_REST, LONGEST_REST = 1.0, 30.0
SOCKS_PORT = 1080


@dataclass(eq=False, slots=True)
class Proxy:
    url: str = field(repr=False)  # With its credentials.
    used: float = 0  # When it was last chosen.
    wakes: float = 0
    rest: float = 0  # The length of its last rest, or 0 while it works.
    proven: bool = False  # It has brought an answer since it last failed.
    fault: str = ""

    def __str__(self) -> str:
        return host_of(self.url)

    def succeed(self) -> None:
        if self.rest:
            logger.warning("The proxy %s works again", self)
        self.wakes, self.rest, self.proven = 0, 0, True

    def fail(self, fault: str, sent: float) -> None:
        """Requests that were under way together count as one failure."""
        if not self.rest:
            logger.warning("Resting the proxy %s: %s", self, fault)
        if not self.rest or sent >= self.used:
            self.rest = min(2 * self.rest or FIRST_REST, LONGEST_REST)
        self.wakes, self.proven, self.fault = monotonic() + self.rest, False, fault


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
