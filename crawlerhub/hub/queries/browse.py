"""Reads the hub a screenful at a time, in a bounded time whatever its size."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.db.columns import dump, parse
from crawlerhub.hub.db.database import Row, Tx
from crawlerhub.hub.items import history as changes
from crawlerhub.hub.queries import views
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.progress import RunProgress
from crawlerhub.protocol.messages import Change, Params, Run, StoredItem, Url

T = TypeVar("T")

SCREENFUL = 50
SECONDS = 0.1  # after which a search stops, and says where to go on
_FIRST_STRIDE, _LONGEST_STRIDE = 64, 16_384
_QUICK_STRIDE = 0.01  # seconds
_RATE_SECONDS = 15

_IN_STATE: dict[str | None, str] = {
    None: "1 = 1",
    "leased": "u.id IN (SELECT url FROM queue WHERE worker IS NOT NULL)",
    "queued": "q.url IS NOT NULL AND q.token IS NULL",
    **{s: f"u.state = '{s}' AND q.url IS NULL" for s in ("pending", "done", "failed", "skipped")},
}


@dataclass(slots=True)
class SearchResult(Generic[T]):
    rows: list[T]
    after: int | None = None  # where to go on; None at the end
    searched: float = 1  # the share of all rows that lies behind `after`

    @property
    def cut_short(self) -> bool:
        return self.after is not None and len(self.rows) < SCREENFUL


class Dataset(NamedTuple):
    id: int
    params: Params


class Tick(NamedTuple):
    at: int
    pages: int
    items: int
    errors: int


def datasets_of(tx: Tx, task: str) -> list[Dataset]:
    """The one used last comes first."""
    rows = tx.all("SELECT id, params FROM datasets WHERE task = ? ORDER BY used DESC", task)
    return [Dataset(row["id"], parse(row["params"])) for row in rows]


def runs(tx: Tx, dataset: int, before: int, limit: int) -> list[Run]:
    sql = "SELECT * FROM runs WHERE dataset = ? AND idle = 0 AND id < ? ORDER BY id DESC LIMIT ?"
    return [views.run(tx, row) for row in tx.all(sql, dataset, before, limit)]


def ticks(tx: Tx, run: int) -> list[Tick]:
    sql = "SELECT at, pages, items, errors FROM ticks WHERE run = ? ORDER BY at"
    return [Tick(**row) for row in tx.all(sql, run)]


def defaulted(tx: Tx, run: int) -> dict[tuple[str, str], int]:
    """By page type and field, the items of a run that have only the field's default."""
    progress = RunProgress.parse(views.run_row(tx, run)["book"])
    return {
        (page, name): progress.gauges.get(page, {}).get(f"blank {name}", (0, 0))[1]
        for page, tally in progress.stats.types.items()
        for name in tally.filled
    }


def rate(tx: Tx, run: Run, now: float) -> float:
    """Pages a second: of late, or over all of a run that has ended."""
    if run.ended is not None:
        return (run.urls["done"] + run.urls["failed"]) / max(run.ended - run.started, 0.001)
    sql = "SELECT MAX(at) FROM ticks WHERE run = ? AND at <= ?"
    since = tx.value(sql, run.id, int(now) - _RATE_SECONDS) or int(run.started)
    pages = tx.value("SELECT SUM(pages) FROM ticks WHERE run = ? AND at >= ?", run.id, since)
    return float(pages or 0) / max(now - max(since, run.started), 1)


def imported(tx: Tx, task: str) -> str | None:
    """The digest of the rule file at its last import."""
    digest: str | None = tx.value("SELECT imported FROM tasks WHERE id = ?", task)
    return digest


def urls(tx: Tx, dataset: int, state: str | None, text: str, after: int) -> SearchResult[Url]:
    """URLs in a state, with the text in their address or their reason."""
    span = _span(tx, "urls", "id", "dataset", dataset)
    if state == "pending" and (run := datasets.unfinished_run(tx, dataset)):
        state, span = "queued", _span(tx, "queue", "url", "run", run["id"])
    sql, given = f"{views.URLS} WHERE u.dataset = ? AND {_IN_STATE[state]}", list[Any]([dataset])
    if text:
        sql += f" AND ({_like('u.url')} OR {_like('COALESCE(q.reason, u.reason)')})"
        given += [_pattern(text)] * 2

    def take(row: Row) -> Url | None:
        return views.url_of(row) if _holds([row["url"], row["reason"]], text) else None

    return _scan(tx, sql, given, "u.id", span, after, take)


def items(tx: Tx, dataset: int, page: str, text: str, after: int) -> SearchResult[StoredItem]:
    """Items of a page type, with the text in one of their values."""
    sql, given = _narrowed("SELECT * FROM items WHERE dataset = ?", dataset, "page", page, text)

    def take(row: Row) -> StoredItem | None:
        item = changes.item_of(row)
        return item if _holds(item.data, text) else None

    return _scan(tx, sql, given, "id", _span(tx, "items", "id", "dataset", dataset), after, take)


def changes_of(tx: Tx, run: int, kind: str, text: str, after: int) -> SearchResult[Change]:
    sql = "SELECT seq AS id, changes.* FROM changes WHERE run = ?"
    sql, given = _narrowed(sql, run, "change", kind, text)

    def take(row: Row) -> Change | None:
        change = changes.change_of(row)
        return change if _holds(change.item, text) else None

    return _scan(tx, sql, given, "seq", _span(tx, "changes", "seq", "run", run), after, take)


def last_changed_run(tx: Tx, dataset: int) -> int | None:
    sql = "SELECT run FROM changes WHERE dataset = ? ORDER BY seq DESC LIMIT 1"
    run: int | None = tx.value(sql, dataset)
    return run


def item(tx: Tx, dataset: int, number: int) -> tuple[StoredItem, list[Change]]:
    """An item and its latest changes, the newest first."""
    row = tx.one("SELECT * FROM items WHERE id = ? AND dataset = ?", number, dataset)
    if row is None:
        raise NotFoundError(f"There is no item {number} here. A later run may have removed it.")
    sql = "SELECT * FROM changes WHERE dataset = ? AND item = ? ORDER BY seq DESC LIMIT ?"
    history = tx.all(sql, dataset, number, SCREENFUL)
    return changes.item_of(row), [changes.change_of(change) for change in history]


def stored_pages(tx: Tx, dataset: int, page: str, limit: int) -> list[Row]:
    """The id, address and fate of a type's newest stored pages, without their bodies."""
    sql = (
        "SELECT url AS id, final_url AS url, failed FROM snapshots"
        " WHERE dataset = ? AND page = ? AND failed = ? ORDER BY fetched DESC LIMIT ?"
    )
    return [row for failed in (0, 1) for row in tx.all(sql, dataset, page, failed, limit)]


def _narrowed(sql: str, owner: int, column: str, value: str, text: str) -> tuple[str, list[Any]]:
    given: list[Any] = [owner]
    if value:
        sql, given = f"{sql} AND {column} = ?", [*given, value]
    if text:
        sql, given = f"{sql} AND {_like('data')}", [*given, _pattern(dump(text)[1:-1])]
    return sql, given


def _like(column: str) -> str:
    return f"lower({column}) LIKE ?"


def _pattern(text: str) -> str:
    """Lets through all that may match: SQL folds only ASCII, and `_holds` has the last word."""
    loose = "".join(c if c.isascii() or c.lower() == c.upper() else "_" for c in text)
    return "%" + re.sub(r"[%\\]", "_", loose).lower() + "%"


def _holds(value: Any, text: str) -> bool:
    return not text or any(text.lower() in leaf.lower() for leaf in _leaves(value))


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _leaves(part)
    elif value is not None:
        yield value if isinstance(value, str) else dump(value)


def _span(tx: Tx, table: str, column: str, owner: str, number: int) -> range:
    sql = f"SELECT {column} FROM {table} WHERE {owner} = ? ORDER BY {column} {{}} LIMIT 1"
    first, last = (tx.value(sql.format(order), number) for order in ("ASC", "DESC"))
    return range(0) if first is None else range(first, last + 1)


def _scan(
    tx: Tx,
    sql: str,
    given: list[Any],
    column: str,
    span: range,
    after: int,
    take: Callable[[Row], T | None],
) -> SearchResult[T]:
    """Go through the ids in strides, which grow while they are quick, until the screen is full."""
    sql += f" AND {column} > ? AND {column} <= ? ORDER BY {column} LIMIT {_FIRST_STRIDE}"
    found: list[tuple[int, T]] = []
    after, stride = max(after, span.start - 1), _FIRST_STRIDE
    deadline = time.monotonic() + SECONDS
    while after < span.stop - 1:
        began = time.monotonic()
        rows = tx.all(sql, *given, after, after + stride)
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
