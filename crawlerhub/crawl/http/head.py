"""Reads an answer's status line and headers, forgiving what browsers forgive."""

import re
from typing import NamedTuple

from scrapy.exceptions import DownloadFailedError

_STATUS = re.compile(rb"(HTTP/\d(?:\.\d)?)[ \t]+([1-9]\d{2,3})(?!\d)", re.IGNORECASE).match
_HEADERS = re.compile(rb"\n([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)").findall
_BLANKED = bytes.maketrans(b"\r\0", b"  ")
_PACKED = frozenset({b"gzip", b"x-gzip", b"deflate", b"compress", b"br", b"zstd"})


def invalid(what: str, found: bytes) -> DownloadFailedError:
    return DownloadFailedError(f"the answer is not valid HTTP: {what} {found[:40]!r}")


class Head(NamedTuple):
    protocol: str
    status: int
    headers: dict[bytes, list[bytes]]  # in Scrapy's form

    def header(self, name: bytes) -> bytes:
        values = self.headers.get(name)
        return values[-1] if values else b""

    def keeps_alive(self) -> bool:
        words = self._words(b"Connection")
        return b"close" not in words and (self.protocol == "HTTP/1.1" or b"keep-alive" in words)

    def chunked(self) -> bool:
        words = self._words(b"Transfer-Encoding")
        if not _PACKED.isdisjoint(words):  # no request offers these, and nothing unpacks them
            raise invalid("Transfer-Encoding", b", ".join(words))
        return b"chunked" in words

    def length(self) -> int | None:
        words = self._words(b"Content-Length")
        if not words:
            return None
        if len(set(words)) > 1 or not words[0].isdigit() or len(words[0]) > 30:
            raise invalid("Content-Length", b", ".join(words))
        return int(words[0])

    def _words(self, name: bytes) -> list[bytes]:
        values = self.headers.get(name)
        return b" ".join(values).lower().replace(b",", b" ").split() if values else []


def read_head(text: bytes) -> Head:
    """Folded lines are joined, and a line that is no header is passed over."""
    start = _STATUS(text)
    if not start:
        raise invalid("status line", text.splitlines()[0])
    text = text.replace(b"\r\n", b"\n").replace(b"\n\t", b" ").replace(b"\n ", b" ")
    headers: dict[bytes, list[bytes]] = {}
    for name, value in _HEADERS(text.translate(_BLANKED)):
        headers.setdefault(name.title(), []).append(value.strip())
    return Head(start[1].decode().upper(), int(start[2]), headers)
