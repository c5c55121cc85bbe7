"""Reading text files in whatever encoding a person saved them."""

import codecs
import re
from collections.abc import Iterator
from typing import BinaryIO

MAX_LINE_LENGTH = 100_000

_CHUNK = 2**18
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UNDECODED = re.compile("[\udc80-\udcff]")


def unicode_encoding(head: bytes) -> str:
    """The Unicode encoding that the file's first bytes point to."""
    for bom, encoding in _BOMS:
        if head.startswith(bom):
            return encoding
    even, odd = head[0:400:2].count(0), head[1:400:2].count(0)
    if max(even, odd) > max(len(head[:400]) // 8, 4 * min(even, odd)):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8-sig"


def legacy_encoding(sample: bytes) -> str:
    """The likeliest code page of text that is not UTF-8."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(None, sample)[0]


def unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_lines(stream: BinaryIO) -> Iterator[str]:
    """The stream's lines. One that is longer than MAX_LINE_LENGTH may lose the excess."""
    legacy = None
    for text in _whole_lines(stream):
        if not text.isascii() and (legacy or _UNDECODED.search(text)):
            data = text.encode(errors="surrogateescape")
            legacy = legacy or legacy_encoding(data)
            text = data.decode(legacy, "replace")
        yield from text.split("\n")


def _whole_lines(stream: BinaryIO) -> Iterator[str]:
    data = stream.read(_CHUNK)
    encoding = unicode_encoding(data)
    errors = "surrogateescape" if encoding == "utf-8-sig" else "replace"
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    rest = ""
    while data:
        text = rest + decoder.decode(data)
        held = "\r" if text.endswith("\r") else ""  # its \n may be in the next chunk
        lines, newline, rest = unix_newlines(text.removesuffix(held)).rpartition("\n")
        if newline:
            yield lines
        rest = rest[: MAX_LINE_LENGTH + 1] + held
        data = stream.read(_CHUNK)
    yield unix_newlines(rest + decoder.decode(b"", final=True))
