"""Keeps the user and password of a URL apart from it, so that no item, log or list shows them."""

import re

from crawlerhub.rules.urls.link import Extra, Link

_ORIGIN = re.compile(r"(https?://)[^/?#]*@([^/?#]*)")
_PASSWORD = re.compile(r"(\bhttps?://[^/?#:@\s]*:)(?!\$\{secret\.\w+\}@)[^/?#\s]+@")


def split_userinfo(link: Link) -> Link:
    """The link with the user and password of its URL, if it has any, moved to `extra`."""
    if "@" not in link.url or not (origin := _ORIGIN.match(link.url)):
        return link
    url, extra = origin[1] + link.url[origin.start(2) :], (link.extra or Extra()).copy()
    if "${" not in f"{url}{extra.get('form')}{extra.get('body')}":
        extra.pop("secrets", None)
    return link._replace(url=url, extra=extra | {"userinfo": origin[0]})


def with_userinfo(link: Link) -> str:
    """The URL as it was written, for its key: two users may see different pages at one URL."""
    if not (origin := _ORIGIN.match(userinfo_of(link) or "")):
        return link.url
    plain = f"{origin[1]}{origin[2]}/"
    return f"{origin[0]}/{link.url[len(plain) :]}" if link.url.startswith(plain) else link.url


def userinfo_of(link: Link) -> str | None:
    return link.extra.get("userinfo") if link.extra else None


def inherit_userinfo(link: Link, userinfo: str | None) -> Link:
    """The link with the user and password of the page that has it, unless it brings its own."""
    if userinfo is None:
        return link
    return link._replace(extra=Extra(userinfo=userinfo) | (link.extra or Extra()))


def hide_passwords(text: str) -> str:
    """The text without the password of any URL in it. A secret's name is left as it is."""
    return _PASSWORD.sub(r"\1***@", text)
