"""The output that keeps a row for each item in an SQL table."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

import sqlalchemy as sa

from crawlerhub.hub.db.columns import dump
from crawlerhub.hub.db.database import chunks
from crawlerhub.hub.outputs.batches import Record
from crawlerhub.hub.outputs.targets import sql_errors, sql_fence
from crawlerhub.hub.outputs.targets.base import DeliveryError, Target, UnstorableError, without_nul
from crawlerhub.hub.outputs.targets.sql_columns import MYSQL, Layout, Values, place_of
from crawlerhub.rules.schema.outputs import SQLITE

Rows = dict[tuple[Any, ...], Values]  # These are rows by the values of the table's key.

_IDS_AT_ONCE = 10_000


def send(records: list[Record], target: Target) -> None:
    """Write a batch in one transaction, in which only the last change to each row counts."""
    rows = [_row(record, target.dataset) for record in records]
    with _transaction(target) as connection:
        layout = Layout(connection, place_of(target), target.rule, rows)
        if stale := layout.stale_fields([record["id"] for record in records]):
            layout = Layout(
                connection, place_of(target), target.rule, [*rows, dict.fromkeys(stale)]
            )
        kept: Rows = {}
        gone: Rows = {}
        for row, record in zip(rows, records, strict=True):
            if record["change"] != "removed":
                values = layout.values(row)
                kept[layout.key_of(values)] = values
            elif old := layout.key_values(row):
                gone[layout.key_of(old)] = old
                kept.pop(layout.key_of(old), None)
        if not layout.ours and (gone := _vacated(layout, records, target.dataset)):
            kept = {key: values for key, values in kept.items() if key not in gone}
            kept |= _successors(layout, gone, target)
        if narrow := layout.too_narrow(kept.values()):
            with sql_fence.lifted(connection, target):
                layout.widen(narrow)
        with _blaming(connection, layout, list(kept.values())):
            there = _existing(connection, layout, list(kept.values()))
            _write(
                connection,
                layout,
                gone=[values for key, values in gone.items() if key not in kept],
                changed=[values for key, values in kept.items() if key in there],
                new=[values for key, values in kept.items() if key not in there],
            )


def stored_ids(target: Target) -> Iterator[list[str]]:
    """A user's own table does not say whose its rows are, and so gives none."""
    table, after = _labelled(target), ""
    name, dataset = table.columns
    ours = sa.select(name, dataset).where(dataset == target.dataset).order_by(name)
    with _transaction(target) as connection:
        inspector, place = sa.inspect(connection), place_of(target)
        found = inspector.get_columns(*place) if inspector.has_table(*place) else []
    while {"_id", "_dataset"} <= {column["name"] for column in found}:
        with _transaction(target) as connection:
            page = connection.execute(ours.where(name > after).limit(_IDS_AT_ONCE)).all()
        if not page:
            return
        # The table's collation may take different names for equal.
        yield [row[0] for row in page if row[1] == target.dataset]
        after = page[-1][0]


def delete(ids: list[str], target: Target) -> None:
    table = _labelled(target)
    with _transaction(target) as connection:
        connection.execute(table.delete().where(table.c["_id"].in_(ids)))


def _labelled(target: Target) -> sa.TableClause:
    """The columns that say which item a row is, and of which dataset."""
    name, schema = place_of(target)
    return sa.table(name, sa.column("_id"), sa.column("_dataset"), schema=schema)


@contextmanager
def _blaming(connection: sa.Connection, layout: Layout, rows: list[Values]) -> Iterator[None]:
    """Tell whether a failed write is the fault of the rows or of the table."""
    is_mysql = connection.dialect.name in MYSQL
    packet = is_mysql and connection.exec_driver_sql("SELECT @@max_allowed_packet").scalar()
    try:
        yield
    except sa.exc.StatementError as error:
        if packet:
            sql_errors.check_packet(error, rows, packet)
        # No new row can fill such a column, though the rows that are there can still be updated.
        if sql_errors.names_any(error, layout.unfilled):
            raise DeliveryError(str(error.orig)) from None
        raise
    except (OverflowError, UnicodeEncodeError) as error:
        raise UnstorableError(str(error)) from None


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
    url, seconds = _url(target), math.ceil(target.output.timeout)
    opening = {
        "sqlite": ["BEGIN IMMEDIATE"],
        "postgresql": [f"SET LOCAL statement_timeout = {seconds * 1000}"],
    }
    try:
        with _engine(url, seconds).begin() as connection:
            for statement in opening.get(url.get_backend_name(), ()):
                connection.exec_driver_sql(statement)
            sql_fence.hold(connection, target)
            yield connection
    except sa.exc.StatementError as error:
        raise sql_errors.translated(error) from None


@lru_cache
def _engine(url: sa.URL, seconds: int) -> sa.Engine:
    """Batches share an engine, because SQLAlchemy's own caches keep a used one in memory.

    It holds no connection between them, and no statements, since each batch reads its table anew.
    """
    backend = url.get_backend_name()
    mysql = {"connect_timeout": seconds, "read_timeout": seconds, "write_timeout": seconds}
    patience = {
        "sqlite": {"timeout": seconds},
        "postgresql": {"connect_timeout": seconds, "tcp_user_timeout": seconds * 1000},
        **dict.fromkeys(MYSQL, mysql),
    }
    return sa.create_engine(
        url,
        poolclass=sa.NullPool,
        query_cache_size=0,
        connect_args=patience.get(backend, {}),
        **({"json_serializer": dump} if backend in patience else {}),
    )


def _url(target: Target) -> sa.URL:
    text = target.url
    if text.startswith(SQLITE):
        return sa.URL.create("sqlite", database=str(target.file(text.removeprefix(SQLITE))))
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        # The message may quote the password.
        raise DeliveryError("its URL is not valid: write postgresql://user@host/database") from None
    if url.drivername in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    # SQLAlchemy's own choice is mysqlclient, which needs a compiler to install.
    if url.drivername in MYSQL and not find_spec("MySQLdb"):
        return url.set(drivername=f"{url.drivername}+pymysql")
    return url
