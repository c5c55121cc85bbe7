"""Searches a table a screenful at a time, in a bounded time whatever its size."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from crawlerhub.hub.db.database import Numbered, Tx

T = TypeVar("T")

SCREENFUL = 50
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
) -> SearchResult[T]:
    """Go through the ids in strides, which grow while they are quick, until the screen is full."""
    sql += f" AND {column} > ? AND {column} <= ? ORDER BY {column} LIMIT {_FIRST_STRIDE}"
    found: list[tuple[int, T]] = []
    after, stride = max(after, span.start - 1), _FIRST_STRIDE
    deadline = time.monotonic() + SECONDS
    while after < span.stop - 1:
        began = time.monotonic()
        rows = tx.all(kind, sql, *given, after, after + stride)
        after = rows[-1]["id"] if len(rows) == _FIRST_STRIDE else after + stride
        found += [(row["id"], one) for row in rows if (one := take(row)) is not None]
        if len(found) > SCREENFUL:
            after = found[SCREENFUL - 1][0]
            break
        if (now := time.monotonic()) > deadline:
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
