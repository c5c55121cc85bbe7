"""Reads what an output is to get next: the items that were there before it, then the changes."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple, TypedDict

from crawlerhub.hub.db.columns import dump, parse, short_hash
from crawlerhub.hub.db.database import CHUNK, Database, Row, Tx
from crawlerhub.rules.outputs import Output


class Record(TypedDict):
    """A change as every target and plug-in sees it."""

    change: str
    id: str  # of the item: the same in every run, and different in every dataset
    seq: int
    task: str
    params: dict[str, str]
    run: int
    page: str
    key: str
    item: dict[str, Any]
    before: dict[str, Any] | None


class Batch(NamedTuple):
    content: list[Any]  # may be empty, when nothing on the way is for this output
    position: dict[str, Any]  # the cursor's columns once it has arrived


def next_batch(tx: Tx, dataset: Row, cursor: Row, output: Output) -> Batch | None:
    if cursor["copied"] < cursor["copy_end"]:
        rows = tx.all(
            "SELECT id, run, page, key, data FROM items WHERE dataset = ? AND id > ? AND id <= ?"
            " ORDER BY id LIMIT ?",
            *(dataset["id"], cursor["copied"], cursor["copy_end"], output.batch),
        )
        position = {"copied": rows[-1]["id"] if len(rows) == output.batch else cursor["copy_end"]}
        rows = [{**row, "change": "added", "seq": cursor["seq"], "before": None} for row in rows]
    else:
        sql = "SELECT * FROM changes WHERE dataset = ? AND seq > ? ORDER BY seq LIMIT ?"
        if not (rows := tx.all(sql, dataset["id"], cursor["seq"], output.batch)):
            return None
        position = {"seq": rows[-1]["seq"]}
    return Batch([record(dataset, row) for row in _wanted(rows, output)], position)


def current_items(database: Database, dataset: int, output: Output) -> Iterator[dict[str, Any]]:
    def read(after: int, tx: Tx) -> list[Row]:
        sql = "SELECT id, page, data FROM items WHERE dataset = ? AND id > ? ORDER BY id LIMIT ?"
        return tx.all(sql, dataset, after, CHUNK)

    after = 0
    while rows := database.read(partial(read, after)):
        yield from (parse(row["data"]) for row in _wanted(rows, output))
        after = rows[-1]["id"]


def _wanted(rows: list[Row], output: Output) -> Iterator[Row]:
    return (row for row in rows if not output.pages or row["page"] in output.pages)


def record(dataset: Row, row: Row) -> Record:
    task, params = dataset["task"], parse(dataset["params"])
    return Record(
        change=row["change"],
        id=short_hash(dump([task, params, row["page"], row["key"]])),
        seq=row["seq"],
        task=task,
        params=params,
        run=row["run"],
        page=row["page"],
        key=row["key"],
        item=parse(row["data"]),
        before=parse(row["before"]),
    )
