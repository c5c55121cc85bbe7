"""Reads a user's file as text, in whatever encoding it was saved."""

import codecs
from collections.abc import Iterator
from json import detect_encoding as unicode_encoding
from typing import BinaryIO

from frostwork.encoding import autodetect_encoding, codec_name

MAX_LINE_LENGTH = 100_000

_BLOCK = 2**18


def decode_unicode(data: bytes) -> str:
    """The text of a file that must be UTF-8, UTF-16 or UTF-32. Others raise UnicodeDecodeError."""
    return data.decode(unicode_encoding(data))


def decode(data: bytes) -> str:
    """The text of a file that may also be in a legacy code page, as spreadsheets write them."""
    return data.decode(encoding_of(data), "replace")


def encoding_of(data: bytes) -> str:
    # json knows the forms of Unicode, but no code page. frostwork knows the code pages as Firefox
    # does, and always takes valid UTF-8 for UTF-8, but it does not know UTF-16 without a mark.
    form = unicode_encoding(data)
    return form if form != "utf-8" else codec_name(autodetect_encoding(data)) or form


def unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_lines(stream: BinaryIO) -> Iterator[str]:
    """The stream's lines. One that is longer than MAX_LINE_LENGTH may lose the excess."""
    rest = ""
    for block in _decoded_blocks(stream):
        text = rest + block
        held = "\r" if text.endswith("\r") else ""  # Its \n may be in the next block.
        *lines, rest = unix_newlines(text.removesuffix(held)).split("\n")
        yield from lines
        rest = rest[: MAX_LINE_LENGTH + 1] + held
    yield from unix_newlines(rest).split("\n")


def _decoded_blocks(stream: BinaryIO) -> Iterator[str]:
    encoding = "utf-8"
    decoder = codecs.getincrementaldecoder(encoding)()
    while block := _read_block(stream):
        if encoding == "utf-8":  # A code page may first show itself far down a list.
            encoding = encoding_of(block)
            decoder = codecs.getincrementaldecoder(encoding)("replace")
        yield decoder.decode(block)
    yield decoder.decode(b"", final=True)


def _read_block(stream: BinaryIO) -> bytes:
    """The next bytes, up to an ASCII one: UTF-8 that is cut within a character is not valid."""
    block = bytearray(stream.read(_BLOCK))
    while not block[-1:].isascii() and (byte := stream.read(1)):
        block += byte
    return bytes(block)
