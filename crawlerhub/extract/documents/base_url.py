"""Resolves a URL as a page writes it into the one that a browser would request."""

import re
from urllib.parse import quote

from crawlerhub.extract.documents.url_text import UrlText, is_srcset, largest_image
from crawlerhub.rules import absolute

_NAVIGATION = re.compile(
    r"""(?:\blocation(?:\.href)?\s*=|\blocation\.(?:assign|replace)\s*\(
           |(?:\b(?:window|self|top|parent)\.|(?<![\w.]))(?:open|navigate)\s*\()
        \s*(["'`])((?:(?!\1)[^\\]|\\.)*+)\1(?!\s*\+)""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_WIDER = {"gbk": "gb18030"}


class Base:
    """The URL and the encoding against which a page's links are resolved."""

    def __init__(self, url: str, encoding: str) -> None:
        self.url = url
        self.encoding = "utf-8" if encoding.startswith("utf") else encoding
        path = url.partition("#")[0].partition("?")[0]
        self.folder = path.rpartition("/")[0] if path.count("/") > 2 else path

    def resolve(self, written: str) -> str | None:
        """The absolute http(s) URL, or None if there is none."""
        if isinstance(written, UrlText):
            return self.within(written.bases).resolve(written.target) if written.target else None
        if " " in written and is_srcset(written):
            written = largest_image(written)
        try:
            return absolute(self._encoded(written), self.url)
        except ValueError:
            return None

    def within(self, bases: tuple[str, ...]) -> "Base":
        """The base inside elements with these values of xml:base, the outermost first."""
        base = self
        for written in bases:
            base = Base(base.resolve(written) or base.url, self.encoding)
        return base

    def quote(self, text: str) -> str:
        """Text for a query or a form, in the page's encoding."""
        encoding = _WIDER.get(self.encoding, self.encoding)
        return quote(text, safe="", encoding=encoding, errors="xmlcharrefreplace")

    def _encoded(self, written: str) -> str:
        """The URL with its query percent-encoded in the page's encoding. A path is always UTF-8."""
        if self.encoding == "utf-8" or written.isascii():
            return written
        rest, hash_, fragment = written.partition("#")
        path, mark, query = rest.partition("?")
        return path + mark + _NOT_ASCII.sub(lambda m: self.quote(m[0]), query) + hash_ + fragment


def script_target(script: str) -> str | None:
    """Where an onclick handler or a javascript: link goes, if it names the whole URL."""
    found = _NAVIGATION.search(script)
    if found is None or (found[1] == "`" and "${" in found[2]):
        return None
    return _ESCAPE.sub(lambda m: m[3] or chr(int(m[1] or m[2], 16)), found[2])
