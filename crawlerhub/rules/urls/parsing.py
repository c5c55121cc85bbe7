"""Parses URLs: their absolute form, their host, and whether that host is private."""

import ipaddress
import re
from functools import lru_cache

from ada_url import join_url

MAX_URL_LENGTH = 8_192
_LONGEST_HOST = 260  # DNS allows 253 characters, and a dot and a port may follow.
PROXY_SCHEMES = ("http", "https", "socks4", "socks4a", "socks5", "socks5h")

_SCHEME = re.compile(r"\s*[a-zA-Z][a-zA-Z0-9+.-]*:")
# The parser would leave the path and query of such a URL unchanged. The group is its origin.
_PLAIN = re.compile(
    r"(https?://[\w.:-]{1,260}+)(?:/(?!\.)[\w.~,+=-]*+)++(?:\?[\w.~,+=&%/-]++)?", re.ASCII
).fullmatch
_AUTHORITY = re.compile(r"[^/]*//(?:[^/?#]*@)?([^/?#]*)")


def absolute(text: str, base: str | None = None) -> str:
    """The http(s) URL that a browser makes of `text`, or a ValueError with a short reason."""
    try:
        if (plain := _PLAIN(text)) and _is_canonical(plain[1]):
            url = text  # Skipping the parser is many times quicker.
        else:  # Against about:blank, only an absolute URL resolves.
            url = join_url(base or "about:blank", text)
    except ValueError:
        relative = base is None and not _SCHEME.match(text)
        raise ValueError("no http:// or https://" if relative else "not a valid URL") from None
    if not url.startswith(("http://", "https://")):
        raise ValueError("not an http(s) URL")
    if len(url) > MAX_URL_LENGTH:
        raise ValueError(f"longer than {MAX_URL_LENGTH:,} characters")
    if len(url) > _LONGEST_HOST and len(_authority(url)) > _LONGEST_HOST:
        raise ValueError("a host name longer than DNS allows")
    return url


@lru_cache(maxsize=1024)
def _is_canonical(origin: str) -> bool:
    return join_url("about:blank", origin) == f"{origin}/"


def host_of(url: str) -> str:
    """The host name and port of an absolute URL. Delays and concurrency apply to each of these."""
    name, port = split_port(_authority(url))
    return f"{name}:{port or (443 if url.startswith('https') else 80)}"


def scope_host(url: str) -> str:
    """The host of an absolute URL without `www.`, with its port only if it names one."""
    return _authority(url).removeprefix("www.")


def same_site(home: str, url: str) -> bool:
    """Whether what is meant for `home` may go to `url`: its host, and no less encrypted."""
    return url == home or (
        scope_host(url) == scope_host(home) and (url.startswith("https") or home[4] != "s")
    )


def origin_of(url: str) -> str:
    """An absolute URL up to its path."""
    return "/".join(url.split("/", 3)[:3])


def split_port(host: str) -> tuple[str, str]:
    """The name, and the port or ""."""
    name, colon, port = host.rpartition(":")
    return (name, port) if colon and not host.endswith("]") else (host, "")


def is_private(url: str) -> bool:
    """Whether the URL names this machine or a private network. No name is looked up."""
    name = split_port(_authority(url))[0].rstrip(".")
    if not (name.startswith("[") or name[-1:].isdigit()):
        return name == "localhost" or name.endswith(".localhost")
    try:
        address = ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return False
    return not (getattr(address, "ipv4_mapped", None) or address).is_global


def _authority(url: str) -> str:
    found = _AUTHORITY.match(url)
    return found[1].lower() if found else ""
