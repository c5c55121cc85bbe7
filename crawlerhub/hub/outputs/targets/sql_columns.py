"""The columns of an SQL output's table, and how items fit them.

A table with an `_id` column is the hub's: it gains a column for each new field, and holds the whole
item in `_item`. Any other is the user's: it is never altered, and its own key matches the rows.
"""

import re
import sys
from collections.abc import Collection
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql
from sqlalchemy.dialects.postgresql import JSONB

from crawlerhub.hub.db.database import chunks
from crawlerhub.hub.outputs.targets.base import DeliveryError, Target, UnstorableError
from crawlerhub.rules import Rule
from crawlerhub.rules.base.templates import as_text
from crawlerhub.rules.schema.models import Value

Values = dict[str, Any]
Place = tuple[str, str | None]  # This is a table's name and schema.

MYSQL = ("mysql", "mariadb")
_MOST_COLUMNS = 200
_MOST_MYSQL_COLUMNS = 180  # A row of InnoDB has room for no more than 196 columns of text.
_OLD_ITEMS_AT_ONCE = 16  # They may be far larger than the batch that replaces them.
_MYSQL_TEXT = 65_535  # MySQL's TEXT holds this many bytes.
_TEXT = sa.Text().with_variant(mysql.LONGTEXT(charset="utf8mb4"), *MYSQL)
# Databases keep these names for columns of their own.
_RESERVED = {
    "postgresql": re.compile("tableoid|[xc]m(in|ax)|ctid"),
    **dict.fromkeys(MYSQL, re.compile("db_(row_id|trx_id|roll_ptr)|fts_doc_id", re.IGNORECASE)),
}
_COLUMN_NAME = re.compile(r"\w([\w .-]*\w)?")
_LONGEST_NAME = 63  # PostgreSQL allows a name this many bytes.
_JSON = sa.JSON(none_as_null=True).with_variant(JSONB(none_as_null=True), "postgresql")
# Only in PostgreSQL and SQLite does NUMERIC without a scale hold any number exactly.
_NUMBER: Any = sa.Double().with_variant(sa.Numeric(), "postgresql", "sqlite")
_TYPES: dict[type, Any] = {
    bool: sa.Boolean(),
    int: _NUMBER,
    float: _NUMBER,
    list: _JSON,
    dict: _JSON,
}
_DECLARED = {"bool": bool, "int": int, "number": float}


def place_of(target: Target) -> Place:
    name = target.output.table or target.rule.task
    schema, _, name = name.rpartition(".") if name != target.rule.task else ("", "", name)
    return name, schema or None


class Layout:
    """Maps fields to a table's columns, after creating the table or the columns that it lacks."""

    def __init__(
        self, connection: sa.Connection, place: Place, rule: Rule, rows: list[Values]
    ) -> None:
        self._connection, self._place = connection, place
        met = (field for row in rows for field in row)
        fields = list(dict.fromkeys(["_id", "_dataset", "_item", *rule.columns, *met]))
        if not sa.inspect(connection).has_table(*self._place):
            self._table_of(
                sa.Column("_id", sa.String(32), primary_key=True),
                sa.Column("_dataset", _TEXT),
                sa.Column("_item", _JSON),
            ).create(connection)
        found = self._columns()
        self.ours = "_id" in found
        names = {field: self._column_name(field, fields, found) for field in fields}
        if self.ours and self._add_columns(found, names, rule, rows):
            found = self._columns()
        # Each column gets a generated key in SQLAlchemy, because a field's name may be anything.
        self._fields: dict[str, sa.Column[Any]] = {}
        for field, name in names.items():
            if column := found.pop(name.casefold(), None):
                kind = _adjusted(column["type"], connection.dialect.name, self.ours)
                self._fields[field] = sa.Column(column["name"], kind, key=f"c{len(self._fields)}")
        self.unfilled: list[str] = [column["name"] for column in found.values()]
        self.table = self._table_of(*self._fields.values())
        self.key = [self._fields["_id"]] if self.ours else self._users_key()
        self._key_names = {column.key for column in self.key}

    def values(self, row: Values) -> Values:
        return {c.key: self._fitted(row.get(field), c) for field, c in self._fields.items()}

    def key_values(self, row: Values) -> Values | None:
        """The values of the key's columns, or None if no row can have them."""
        fields = ((field, c) for field, c in self._fields.items() if c.key in self._key_names)
        try:
            return {c.key: self._fitted(row.get(field), c) for field, c in fields}
        except DeliveryError:
            return None

    def key_of(self, values: Values) -> tuple[Any, ...]:
        """A row's key, equal for what is sent and for what the database gives back."""
        parts = (values[column.key] for column in self.key)
        return tuple(Decimal(str(part)) if isinstance(part, float) else part for part in parts)

    def stale_fields(self, ids: list[str]) -> set[str]:
        """The fields that these rows of the hub's table hold, but that the batch does not name.

        A change names the fields that its item has lost. After a restore, or after a change that
        was set aside, only the row's own `_item` tells those from the columns that a user added.
        """
        if not (self.ours and self.unfilled and "_item" in self._fields):
            return set()
        names = {name.casefold().rstrip("_") for name in self.unfilled}
        is_filled = sa.or_(*(sa.column(name).is_not(None) for name in self.unfilled))
        query = sa.select(self._fields["_item"]).where(is_filled)
        query = query.execution_options(yield_per=_OLD_ITEMS_AT_ONCE)
        return {
            field
            for chunk in chunks(ids)
            for item in self._connection.scalars(query.where(self.key[0].in_(chunk)))
            if isinstance(item, dict)
            for field in item
            if field.casefold().rstrip("_") in names
        }

    def too_narrow(self, rows: Collection[Values]) -> list[str]:
        """The columns of MySQL's TEXT in the hub's table that a value of these rows overflows."""
        return [
            column.name
            for column in self._fields.values()
            if self.ours
            and isinstance(column.type, mysql.TEXT)
            and any(len((row[column.key] or "").encode()) > _MYSQL_TEXT for row in rows)
        ]

    def widen(self, names: list[str]) -> None:
        self._alter([f"MODIFY {self._definition(name, _TEXT)}" for name in names])

    def _column_name(self, field: str, fields: list[str], found: dict[str, Any]) -> str:
        """A reserved name gains an underscore, or more if another field has that name."""
        reserved, name = _RESERVED.get(self._connection.dialect.name), field
        if self.ours and reserved and reserved.fullmatch(field) and field.casefold() not in found:
            while name in fields:
                name += "_"
        return name

    def _definition(self, name: str, kind: Any) -> str:
        dialect = self._connection.dialect
        return f"{dialect.identifier_preparer.quote_identifier(name)} {kind.compile(dialect)}"

    def _alter(self, changes: list[str]) -> None:
        """MySQL may rebuild the table for each statement, so it gets all changes in one."""
        dialect = self._connection.dialect
        table = dialect.identifier_preparer.format_table(self._table_of())
        for change in [", ".join(changes)] if dialect.name in MYSQL else changes:
            self._connection.exec_driver_sql(f"ALTER TABLE {table} {change}")

    def _table_of(self, *columns: sa.Column[Any]) -> sa.Table:
        return sa.Table(self._place[0], sa.MetaData(), *columns, schema=self._place[1])

    def _columns(self) -> dict[str, Any]:
        found = sa.inspect(self._connection).get_columns(*self._place)
        return {column["name"].casefold(): column for column in found}

    def _add_columns(
        self, found: dict[str, Any], names: dict[str, str], rule: Rule, rows: list[Values]
    ) -> bool:
        is_mysql, taken = self._connection.dialect.name in MYSQL, set(found)
        most = _MOST_MYSQL_COLUMNS if is_mysql else _MOST_COLUMNS
        additions = []
        for field, name in names.items():
            usable = _COLUMN_NAME.fullmatch(name) and len(name.encode()) <= _LONGEST_NAME
            if usable and is_mysql:
                usable = max(name) <= "\uffff"
            if usable and name.casefold() not in taken and len(taken) < most:
                taken.add(name.casefold())
                additions.append(f"ADD {self._definition(name, _type_for(field, rule, rows))}")
        if additions:
            self._alter(additions)
        return bool(additions)

    def _users_key(self) -> list[sa.Column[Any]]:
        inspector, columns = sa.inspect(self._connection), {c.name: c for c in self.table.columns}
        keys: list[list[Any]] = [
            inspector.get_pk_constraint(*self._place)["constrained_columns"],
            *(one["column_names"] for one in inspector.get_unique_constraints(*self._place)),
            *(one["column_names"] for one in inspector.get_indexes(*self._place) if one["unique"]),
        ]
        for key in keys:
            if key and all(name in columns for name in key):
                return [columns[name] for name in key]
        raise DeliveryError(
            f"the table {self._place[0]} has no primary or unique key made of the items' fields: "
            "give it one, or name a table that does not exist yet"
        )

    def _fitted(self, value: Any, column: sa.Column[Any]) -> Any:
        """Convert a value for a column.

        In the hub's table a misfit is null, as `_item` still has it.
        """
        if value is None or isinstance(column.type, sa.JSON):
            return value
        try:
            return _converted(value, column.type)
        except (ValueError, TypeError, ArithmeticError):
            if self.ours:
                return None
            raise UnstorableError(f"the column {column.name} cannot hold {value!r:.80}") from None


class _SqliteNumber(sa.Numeric[Any]):
    """Sends a number as text, which SQLite reads exactly. SQLAlchemy would round it to a float."""

    def bind_processor(self, dialect: sa.Dialect) -> Any:
        return lambda number: None if number is None else str(number)

    def result_processor(self, dialect: sa.Dialect, coltype: object) -> None:
        return None


def _adjusted(kind: Any, dialect: str, ours: bool) -> Any:
    # This is how MariaDB describes a column of JSON.
    if ours and isinstance(kind, mysql.LONGTEXT) and kind.collation == "utf8mb4_bin":
        kind = sa.JSON()
    if isinstance(kind, sa.JSON):
        kind.none_as_null = True
    exact = dialect == "sqlite" and isinstance(kind, sa.Numeric | sa.Float)
    return _SqliteNumber() if exact else kind


def _converted(value: Any, kind: Any) -> Any:
    if isinstance(kind, sa.String):
        return as_text(value)
    if isinstance(kind, sa.DateTime):
        return datetime.fromisoformat(value)
    if isinstance(kind, sa.Date):
        return date.fromisoformat(value[:10])
    if isinstance(kind, sa.Boolean) and not isinstance(value, bool):
        raise TypeError(value)
    if isinstance(kind, sa.Integer):
        whole = int(value) if isinstance(value, bool) else int(as_text(value).removesuffix(".0"))
        # This is how MySQL describes a column of booleans.
        if isinstance(kind, mysql.TINYINT) and not kind.unsigned and not -128 <= whole < 128:
            raise OverflowError(value)
        return whole
    if isinstance(kind, sa.Numeric | sa.Float):
        number = Decimal(as_text(value))
        if not number.is_finite() or abs(number.adjusted()) > sys.float_info.max_10_exp:
            raise OverflowError(value)
        return number
    return value


def _type_for(field: str, rule: Rule, rows: list[Values]) -> Any:
    """The type for a new column: by the field's values or, while there are none, by the rule."""
    kinds = {type(row[field]) for row in rows if row.get(field) is not None}
    specs = (page.fields.get(field) for page in rule.pages.values())
    kinds = kinds or {_declared(spec) for spec in specs if spec is not None}
    types = {_TYPES.get(kind) for kind in kinds}
    return types.pop() if len(types) == 1 and None not in types else _TEXT


def _declared(spec: Any) -> type:
    spec = spec[0] if isinstance(spec, list) and spec else spec
    if not isinstance(spec, Value):
        return str
    return list if spec.many or spec.table or spec.fields else _DECLARED.get(spec.as_ or "", str)
