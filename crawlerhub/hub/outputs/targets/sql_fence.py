"""Keeps a hub that was frozen in mid-batch from writing to an SQL target after its successor.

Each transaction takes a lock that is named for its output, and only then confirms its claim. So a
stale one either finds that it has lost the claim, or holds the lock and is ended by its successor.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa

from crawlerhub.hub.db.columns import short_hash
from crawlerhub.hub.outputs.targets.base import DeliveryError, Target
from crawlerhub.hub.outputs.targets.sql_columns import MYSQL


def hold(connection: sa.Connection, target: Target) -> None:
    """SQLite needs no more than the lock on its file, which cannot be taken from a process."""
    if connection.dialect.name == "postgresql":
        _hold_postgresql(connection, target)
    elif connection.dialect.name in MYSQL:
        _hold_mysql(connection, target)
    target.confirm()


@contextmanager
def lifted(connection: sa.Connection, target: Target) -> Iterator[None]:
    """Let MySQL rebuild a table. That may outlast a timeout, and the next try must not end it."""
    connection.execute(sa.select(sa.func.release_lock(_name(connection, target))))
    yield
    hold(connection, target)


def _name(connection: sa.Connection, target: Target) -> str:
    url = connection.engine.url
    return short_hash(f"{target.name} {url.database} {url.query} {target.output.table}")


def _hold_postgresql(connection: sa.Connection, target: Target) -> None:
    name = _name(connection, target)
    high, low = int(name[:7], 16), int(name[7:14], 16)
    if not connection.exec_driver_sql(f"SELECT pg_try_advisory_xact_lock({high}, {low})").scalar():
        target.confirm()
        connection.exec_driver_sql(
            "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'"
            f" AND classid = {high} AND objid = {low} AND objsubid = 2"
            " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
        )
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({high}, {low})")


def _hold_mysql(connection: sa.Connection, target: Target) -> None:
    name = _name(connection, target)
    # The lock lasts as long as its connection, and that of the last batch may still be closing.
    if connection.scalar(sa.select(sa.func.get_lock(name, 1))):
        return
    holder = connection.scalar(sa.select(sa.func.is_used_lock(name)))
    target.confirm()
    if holder:
        with suppress(sa.exc.OperationalError):  # It may have ended by itself.
            connection.exec_driver_sql(f"KILL {int(holder)}")
    if not connection.scalar(sa.select(sa.func.get_lock(name, 5))):
        raise DeliveryError("an earlier batch is still being written")
