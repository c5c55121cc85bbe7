"""How large messages may be, in bytes of JSON and in values."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from crawlerhub.protocol.messages.terms import MAX_BATCH
from crawlerhub.rules import Link
from crawlerhub.rules.base.url_lists import ListedUrl

Row = TypeVar("Row", Link, ListedUrl)

# One page may give this much, whether the hub is in the worker's process or not.
PAGE_BYTES, PAGE_VALUES = 256 * 2**20, 10_000_000
CALL_VALUES = 2_000_000  # A call that holds no pages may have this many.
TOO_LARGE = (
    f"the page gives too much: its items and links may have {PAGE_BYTES >> 20} MB as JSON, "
    f"and {PAGE_VALUES:,} values"
)

_BATCH_CHARACTERS = 4_000_000
_BLOCK = 2**18


def in_batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """URLs in batches that one call takes, however much each carries."""
    batch, size = list[Row](), 0
    for row in rows:
        batch.append(row)
        size += len(row.url) + (len(repr(row.carry)) if row.carry else 0)
        if len(batch) == MAX_BATCH or size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def has_more_values(json: bytes | bytearray, most: int) -> bool:
    """Whether JSON has more than so many values, which would take far more memory once parsed.

    It counts the commas and opening brackets outside strings, in blocks so that other threads run.
    """
    if len(json) <= most:
        return False
    count, in_string, escape = 0, 0, b""
    for start in range(0, len(json), _BLOCK):
        block = (escape + json[start : start + _BLOCK]).replace(b"\\\\", b"")
        escape = b"\\" if block.endswith(b"\\") else b""
        pieces = block.replace(b'\\"', b"").split(b'"')
        outside = b"".join(pieces[in_string::2])
        count += outside.count(b",") + outside.count(b"[") + outside.count(b"{")
        if count > most:
            return True
        in_string = (in_string + len(pieces) - 1) % 2
    return False
