"""The output that keeps a row for each item in an SQL table."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from crawlerhub.hub.db.columns import dump
from crawlerhub.hub.db.database import chunks
from crawlerhub.hub.outputs.batches import Record
from crawlerhub.hub.outputs.targets.base import DeliveryError, Target, without_nul
from crawlerhub.hub.outputs.targets.sql_columns import Layout, Values
from crawlerhub.rules.schema.outputs import SQLITE

Rows = dict[tuple[Any, ...], Values]  # These are rows by the values of the table's key.


def send(records: list[Record], target: Target) -> None:
    """Write a batch in one transaction, in which only the last change to each row counts."""
    rows = [_row(record, target.dataset) for record in records]
    with _transaction(target) as connection:
        layout = Layout(connection, target.output.table or target.rule.task, target.rule, rows)
        last = {
            layout.key_of(values := layout.values(row)): (values, record["change"])
            for row, record in zip(rows, records, strict=True)
        }
        kept = {key: values for key, (values, change) in last.items() if change != "removed"}
        gone = {key: values for key, (values, _) in last.items() if key not in kept}
        if not layout.ours and (gone := _vacated(layout, records, target.dataset)):
            kept = {key: values for key, values in kept.items() if key not in gone}
            kept |= _successors(layout, gone, target)
        there = _existing(connection, layout, list(kept.values()))
        _write(
            connection,
            layout,
            gone=[values for key, values in gone.items() if key not in kept],
            changed=[values for key, values in kept.items() if key in there],
            new=[values for key, values in kept.items() if key not in there],
        )


def _row(record: Record, dataset: str) -> Values:
    """The row for a record. A field that the item has lost is set to null."""
    lost = without_nul(dict.fromkeys(record["before"] or ()))
    return {**lost, **_fields(record["item"], dataset), "_id": record["id"]}


def _fields(item: Values, dataset: str) -> Values:
    return dict(without_nul(item | {"_dataset": dataset, "_item": item}))


def _vacated(layout: Layout, records: list[Record], dataset: str) -> Rows:
    """The rows of a user's table that an item has left, by its removal or by a change."""
    rows = {}
    for record in records:
        old = record["before"] and layout.key_values(_fields(record["before"], dataset))
        new = record["change"] != "removed" and layout.key_values(_fields(record["item"], dataset))
        if old and old != new:
            rows[layout.key_of(old)] = old
    return rows


def _successors(layout: Layout, vacated: Rows, target: Target) -> Rows:
    """The rows of other items that have the key of a vacated row, and so take its place.

    There can be such items because the key of a user's table need not be the items' own.
    """
    rows = {}
    for item in target.items():
        row = _fields(item, target.dataset)
        if (values := layout.key_values(row)) and (key := layout.key_of(values)) in vacated:
            rows[key] = layout.values(row)
    return rows


def _existing(connection: sa.Connection, layout: Layout, rows: list[Values]) -> set[Any]:
    keys = set()
    for chunk in chunks(rows):
        among = (column.in_({row[column.key] for row in chunk}) for column in layout.key)
        for found in connection.execute(sa.select(*layout.key).where(*among)):
            keys.add(layout.key_of({c.key: v for c, v in zip(layout.key, found, strict=True)}))
    return keys


def _write(
    connection: sa.Connection,
    layout: Layout,
    gone: list[Values],
    changed: list[Values],
    new: list[Values],
) -> None:
    """Write without an upsert, which databases spell differently.

    Columns that users add are kept.
    """
    table, same = layout.table, [c == sa.bindparam(f"old_{c.key}") for c in layout.key]

    def old(row: Values) -> Values:
        return {f"old_{column.key}": row[column.key] for column in layout.key}

    if gone:
        connection.execute(table.delete().where(*same), [old(row) for row in gone])
    if changed:
        connection.execute(table.update().where(*same), [row | old(row) for row in changed])
    if new:
        connection.execute(table.insert(), new)


@contextmanager
def _transaction(target: Target) -> Iterator[sa.Connection]:
    seconds = math.ceil(target.output.timeout)
    url = _url(target)
    backend = url.get_backend_name()
    patience = {
        "sqlite": {"timeout": seconds},
        "postgresql": {"connect_timeout": seconds, "tcp_user_timeout": seconds * 1000},
        "mysql": {"connect_timeout": seconds, "read_timeout": seconds, "write_timeout": seconds},
    }
    opening = {
        "sqlite": ["BEGIN IMMEDIATE"],
        "postgresql": [f"SET LOCAL statement_timeout = {seconds * 1000}"],
    }
    engine = sa.create_engine(
        url,
        poolclass=sa.NullPool,
        connect_args=patience.get(backend, {}),
        **({"json_serializer": dump} if backend in patience else {}),
    )
    try:
        with engine.begin() as connection:
            for statement in opening.get(backend, ()):
                connection.exec_driver_sql(statement)
            yield connection
    except sa.exc.StatementError as error:
        raise DeliveryError(str(error.orig)) from None


def _url(target: Target) -> sa.URL:
    text = target.url
    if text.startswith(SQLITE):
        return sa.URL.create("sqlite", database=str(target.file(text.removeprefix(SQLITE))))
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        # The message may quote the password.
        raise DeliveryError("its URL is not valid: write postgresql://user@host/database") from None
    plain = url.drivername in ("postgres", "postgresql")
    return url.set(drivername="postgresql+psycopg") if plain else url
