"""Tells a database's refusal of a value from its other errors."""

import re

import sqlalchemy as sa

from crawlerhub.hub.db.columns import dump
from crawlerhub.hub.outputs.targets.base import DeliveryError, TooLargeError, UnstorableError
from crawlerhub.hub.outputs.targets.sql_columns import Values

_POSTGRESQL_LIMIT = "54000"  # A value is too large for an index, a row or JSONB.
# MySQL's drivers call these operational: a row too large, a wrong value, bad JSON, a failed check.
_MYSQL_VALUES = {1118, 1292, 1366, 3140, 3157, 3819, 4025}
# A statement over `max_allowed_packet` gets the first of these, or just loses its connection.
_MYSQL_PACKETS = {1153, 2006, 2013}


def translated(error: sa.exc.StatementError) -> DeliveryError:
    cause = error.orig
    is_value = (
        isinstance(error, sa.exc.DataError | sa.exc.IntegrityError)
        or not isinstance(error, sa.exc.DBAPIError)  # SQLAlchemy could not convert it.
        or getattr(cause, "sqlstate", None) == _POSTGRESQL_LIMIT
        or _code(error) in _MYSQL_VALUES
    )
    return (UnstorableError if is_value else DeliveryError)(str(cause))


def check_packet(error: sa.exc.StatementError, rows: list[Values], most: int) -> None:
    """Raise TooLargeError if it may be the rows' size that made MySQL hang up."""
    if _code(error) in _MYSQL_PACKETS and sum(map(_statement_size, rows)) > most:
        raise TooLargeError(f"its row is over the server's max_allowed_packet of {most:,} bytes")


def names_any(error: sa.exc.StatementError, columns: list[str]) -> bool:
    """Whether the error is that one of these columns is null, as PostgreSQL or SQLite words it."""
    return any(
        re.match(rf'null value in column "{name}"|NOT NULL .*\.{name}$', str(error.orig))
        for name in map(re.escape, columns)
    )


def _code(error: sa.exc.StatementError) -> int | None:
    code = next(iter(getattr(error.orig, "args", ())), None)
    return code if isinstance(code, int) else None


def _statement_size(row: Values) -> int:
    """A little more than a row's bytes in a statement, where some signs take a backslash."""
    texts = (dump(v) if isinstance(v, dict | list) else str(v) for v in row.values())
    return sum(len(text.encode()) + sum(map(text.count, "\\'\"\n\r\x1a")) + 200 for text in texts)
