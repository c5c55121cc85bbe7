"""Searches a table a screenful at a time, in a bounded time whatever its size."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from crawlerhub.hub.db import sized
from crawlerhub.hub.db.database import Numbered, Tx

T = TypeVar("T")

SCREENFUL = 50
SCREEN_BYTES = 8 * 2**20  # Large rows fill a screen sooner.
SECONDS = 0.1  # After this long a search stops, and says where to go on.
_FIRST_STRIDE, _LONGEST_STRIDE = 64, 16_384
_QUICK_STRIDE = 0.01  # A stride that takes fewer seconds than this is doubled.


@dataclass(slots=True)
class SearchResult(Generic[T]):
    rows: list[T]
    after: int | None = None  # The search goes on after this id. It is None at the end.
    searched: float = 1  # This share of all rows has been searched.

    @property
    def cut_short(self) -> bool:
        return self.after is not None and len(self.rows) < SCREENFUL


def scan(
    tx: Tx,
    kind: type[Numbered],
    sql: str,
    given: list[Any],
    column: str,
    span: range,
    after: int,
    take: Callable[[Numbered], T | None],
    large: Sequence[str],
) -> SearchResult[T]:
    """Go through the ids in strides, which grow while they are quick, until the screen is full."""
    sql += f" AND {column} > ? AND {column} <= ? ORDER BY {column}"
    found: list[tuple[int, T]] = []
    after, stride = max(after, span.start - 1), _FIRST_STRIDE
    deadline, size = time.monotonic() + SECONDS, 0
    while after < span.stop - 1:
        began = time.monotonic()
        rows, full = sized.read(
            tx, kind, sql, *given, after, after + stride, limit=_FIRST_STRIDE, large=large
        )
        after = rows[-1]["id"] if full else after + stride
        for row in rows:
            if (one := take(row)) is not None:
                found.append((row["id"], one))
                size += sized.size_of(row, large)
        if len(found) > SCREENFUL:
            after = found[SCREENFUL - 1][0]
            break
        if (now := time.monotonic()) > deadline or size >= SCREEN_BYTES:
            break
        if now - began < _QUICK_STRIDE:
            stride = min(2 * stride, _LONGEST_STRIDE)
    shown = [one for _, one in found[:SCREENFUL]]
    if after >= span.stop - 1:
        return SearchResult(shown)
    return SearchResult(shown, after, (after + 1 - span.start) / len(span))


def id_span(tx: Tx, table: str, column: str, owner: str, number: int) -> range:
    sql = f"SELECT {column} FROM {table} WHERE {owner} = ? ORDER BY {column} {{}} LIMIT 1"
    first, last = (tx.value(sql.format(order), number) for order in ("ASC", "DESC"))
    return range(0) if first is None else range(first, last + 1)
