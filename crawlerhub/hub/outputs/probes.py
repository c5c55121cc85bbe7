"""Finds changes to try on a target that has refused one, to learn whether it takes any.

A probe does not move the cursor, so to the target it is a repeat, sooner or later. A removal is no
probe, since a target that can store nothing may still delete.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any, cast

from crawlerhub.hub.db.database import Database, Tx, marks
from crawlerhub.hub.db.rows import ChangeRow, ItemRow, OutputRow
from crawlerhub.hub.outputs import set_aside
from crawlerhub.hub.outputs.batches import Source, Step

_BEHIND, _AHEAD = 3, 20  # So many are tried on each side of the refused change.


def around(
    database: Database,
    source: Source,
    cursor: OutputRow,
    refused: Step,
    rest: list[Step],
    is_keyed: bool,
) -> Iterator[Step]:
    """The changes that the target took last, then those that it is to get next.

    The newest come last, and only for a target to which their order does not matter.
    """
    yield from _latest(database, source, cursor, refused)
    ahead = _following(database, source, _moved(cursor, (rest or [refused])[-1].position), rest)
    yield from islice((step for step in ahead if step.record["change"] != "removed"), _AHEAD)
    if is_keyed:
        end = {"seq": source.dataset["seq"], "copied": cursor["copy_end"]}
        yield from _latest(database, source, _moved(cursor, end), refused)


def _moved(cursor: OutputRow, position: dict[str, Any]) -> OutputRow:
    return cast(OutputRow, {**cursor, **position})


def _following(
    database: Database, source: Source, cursor: OutputRow, rest: list[Step]
) -> Iterator[Step]:
    yield from rest
    for _ in range(_AHEAD):
        if (batch := database.read(partial(source.next_batch, cursor=cursor))) is None:
            return
        yield from batch.steps
        cursor = _moved(cursor, batch.position)


def _latest(database: Database, source: Source, cursor: OutputRow, refused: Step) -> Iterator[Step]:
    """The last changes before a cursor that none has overtaken. Each is read when it is needed."""
    pages = source.output.pages
    usable = (
        "dataset = ? AND key <> ?"
        " AND key NOT IN (SELECT key FROM set_aside WHERE output_dataset = ? AND output_id = ?)"
    ) + (f" AND page IN ({marks(pages)})" if pages else "")
    given = cursor["dataset"], refused.record["key"], cursor["dataset"], cursor["id"], *pages

    def change(skipped: int, tx: Tx) -> Step | None:
        row = tx.one(
            ChangeRow,
            f"SELECT * FROM changes c WHERE {usable} AND change <> 'removed'"
            " AND seq <= ? AND seq > ? AND NOT EXISTS (SELECT 1 FROM changes later"
            " WHERE later.dataset = c.dataset AND later.item = c.item AND later.seq > c.seq"
            " AND later.seq <= ?) ORDER BY seq DESC LIMIT 1 OFFSET ?",
            *(*given, cursor["seq"], cursor["seq"] - 2 * set_aside.MOST, cursor["seq"], skipped),
        )
        return row and source.step(row, {})

    def item(skipped: int, tx: Tx) -> Step | None:
        sql = f"SELECT * FROM items WHERE {usable} AND id <= ? ORDER BY id DESC LIMIT 1 OFFSET ?"
        row = tx.one(ItemRow, sql, *given, cursor["copied"], skipped)
        return row and source.copy_of(row, cursor)

    for read in [item] if cursor["copied"] < cursor["copy_end"] else [change, item]:
        for skipped in range(_BEHIND):
            if (step := database.read(partial(read, skipped))) is None:
                break
            yield step
