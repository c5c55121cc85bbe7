"""Reads a query's first rows, up to so many rows and so many bytes."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from typing import Any, Generic, NamedTuple

from crawlerhub.hub.db.database import R, Tx

# As Python objects, JSON may take thirty times its size.
BATCH_BYTES = 2 * 2**20


class Batch(NamedTuple, Generic[R]):
    rows: list[R]
    full: bool  # It has reached one of its limits, so more rows may follow.


def read(
    tx: Tx,
    kind: type[R],
    sql: str,
    *params: Any,
    limit: int,
    large: Sequence[str],
    most_bytes: int = BATCH_BYTES,
) -> Batch[R]:
    """The first rows of an ordered query that has no LIMIT. `large` names its long text columns.

    The batch ends with the row that brings those columns to `most_bytes`, so no row is too large.
    """
    sql += " LIMIT ?"
    if isinstance(tx.connection, sqlite3.Connection):
        # SQLite reads a row only when it is asked for, but must read a text to measure it.
        rows, total = [], 0
        with closing(tx.execute(sql, (*params, limit))) as cursor:
            for row in cursor:
                rows.append(row)
                total += size_of(row, large)
                if total >= most_bytes:
                    break
    else:
        # PostgreSQL sends all rows at once, but knows a text's length without reading it.
        size = " + ".join(f"COALESCE(OCTET_LENGTH(q.{column}), 0)" for column in large)
        totals = f"SELECT SUM({size}) OVER (ROWS UNBOUNDED PRECEDING) AS total FROM ({sql}) q"
        fitting = f"SELECT COUNT(*) FROM ({totals}) t WHERE total < ?"
        count = tx.value(fitting, *params, limit, most_bytes)
        rows = tx.all(kind, sql, *params, min(count + 1, limit))
        total = most_bytes if len(rows) > count else 0
    return Batch(rows, len(rows) == limit or total >= most_bytes)


def size_of(row: Any, large: Sequence[str]) -> int:
    """The bytes in these text columns of a row."""
    size = 0
    for column in large:
        if text := row[column]:
            size += len(text) if text.isascii() else len(text.encode())
    return size
