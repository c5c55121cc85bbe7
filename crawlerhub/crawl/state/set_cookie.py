"""Parses a Set-Cookie header by section 5 of RFC 6265."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from math import inf

_SPACE = b" \t"
_CONTROL = re.compile(rb"[\0-\x08\x0a-\x1f\x7f]")
_SECONDS = re.compile(rb"-?\d+")
_DELIMITERS = re.compile(rb"[\t\x20-\x2f\x3b-\x40\x5b-\x60\x7b-\x7e]+")
_MONTHS = b"jan feb mar apr may jun jul aug sep oct nov dec".split()
# Each word of a date is the first of these that it matches and that is still missing.
_DATE_PARTS = {
    "time": re.compile(rb"(\d\d?):(\d\d?):(\d\d?)(?!\d)"),
    "day": re.compile(rb"\d\d?(?!\d)"),
    "month": re.compile(b"|".join(_MONTHS)),
    "year": re.compile(rb"\d{2,4}(?!\d)"),
}


@dataclass(slots=True)
class Cookie:
    name: bytes
    value: bytes
    domain: str
    path: str
    received: float
    expires: float = inf
    host_only: bool = True
    secure: bool = False
    http_only: bool = False
    number: int = 0  # Of two with paths of one length, the lower is sent first.

    @property
    def pair(self) -> bytes:
        return b"%s=%s" % (self.name, self.value) if self.name else self.value


def parse_set_cookie(line: bytes, host: str, path: str, now: float) -> Cookie | None:
    """The cookie that a page at this host and path sets. A faulty attribute is passed over."""
    pair, *attributes = line.split(b";")
    # As in browsers, text without an equals sign is a value with no name.
    name, value = _split(pair if b"=" in pair else b"=" + pair)
    if not (name or value) or _CONTROL.search(pair):
        return None
    folder = path.rpartition("/")[0] or "/"
    cookie, max_age = Cookie(name, value, host, folder, now), None
    for key, text in map(_split, attributes):
        match key.lower():
            case b"expires" if (date := _timestamp(text)) is not None:
                cookie.expires = date
            case b"max-age" if _SECONDS.fullmatch(text):
                max_age = float(text)
            case b"domain" if text:
                cookie.domain = text.decode("latin-1").lower().removeprefix(".").strip("[]")
                cookie.host_only = False
            case b"path":
                cookie.path = text.decode("latin-1") if text.startswith(b"/") else folder
            case b"secure":
                cookie.secure = True
            case b"httponly":
                cookie.http_only = True
    if max_age is not None:
        cookie.expires = now + max_age if max_age > 0 else -inf
    return cookie


def _split(text: bytes) -> tuple[bytes, bytes]:
    name, _, value = text.partition(b"=")
    return name.strip(_SPACE), value.strip(_SPACE)


def _timestamp(text: bytes) -> float | None:
    found: dict[str, re.Match[bytes]] = {}
    for word in _DELIMITERS.split(text.lower()):
        for part, pattern in _DATE_PARTS.items():
            if part not in found and (match := pattern.match(word)):
                found[part] = match
                break
    if len(found) < len(_DATE_PARTS):
        return None
    year, month = int(found["year"][0]), _MONTHS.index(found["month"][0]) + 1
    year += 2000 if year < 70 else 1900 if year < 100 else 0
    hour, minute, second = map(int, found["time"].groups())
    try:
        date = datetime(year, month, int(found["day"][0]), hour, minute, second, tzinfo=UTC)
    except ValueError:
        return None
    # The RFC ignores a year before 1601, but .NET deletes a cookie with the year 1.
    return date.timestamp()
