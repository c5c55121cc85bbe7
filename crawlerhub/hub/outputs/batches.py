"""Reads what an output is to get next: the items that were there before it, then the changes."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple, TypedDict

from crawlerhub.hub.db.columns import dump, parse, short_hash
from crawlerhub.hub.db.database import CHUNK, Database, Tx
from crawlerhub.hub.db.rows import ChangeRow, DatasetRow, ItemColumns, ItemRow, OutputRow
from crawlerhub.rules.schema.outputs import Output


class Record(TypedDict):
    """A change as every target and plug-in sees it."""

    change: str
    id: str  # This names the item. It is the same in every run, and different in every dataset.
    seq: int
    task: str
    params: dict[str, str]
    run: int
    page: str
    key: str
    item: dict[str, Any]
    before: dict[str, Any] | None


class Batch(NamedTuple):
    # This is empty when the output's `pages` leave out all the changes that were read.
    content: list[Any]
    # The cursor's columns get these values once the target has taken the batch.
    position: dict[str, Any]


def next_batch(
    tx: Tx, dataset: DatasetRow, cursor: OutputRow, output: Output, output_name: str
) -> Batch | None:
    """`output_name` is the name under which the task's outputs deliver."""
    changes: list[ChangeRow]
    if cursor["copied"] < cursor["copy_end"]:
        items = tx.all(
            ItemRow,
            "SELECT * FROM items WHERE dataset = ? AND id > ? AND id <= ? ORDER BY id LIMIT ?",
            *(dataset["id"], cursor["copied"], cursor["copy_end"], output.batch),
        )
        position = {"copied": items[-1]["id"] if len(items) == output.batch else cursor["copy_end"]}
        changes = [_as_added(item, cursor["seq"]) for item in items]
    else:
        sql = "SELECT * FROM changes WHERE dataset = ? AND seq > ? ORDER BY seq LIMIT ?"
        if not (changes := tx.all(ChangeRow, sql, dataset["id"], cursor["seq"], output.batch)):
            return None
        position = {"seq": changes[-1]["seq"]}
    wanted = (row for row in changes if _is_wanted(row, output))
    return Batch([_record(dataset, row, output_name) for row in wanted], position)


def _as_added(item: ItemRow, seq: int) -> ChangeRow:
    return ChangeRow(
        dataset=item["dataset"],
        seq=seq,
        run=item["run"],
        change="added",
        item=item["id"],
        page=item["page"],
        key=item["key"],
        version=item["version"],
        data=item["data"],
        before=None,
    )


def current_items(database: Database, dataset: int, output: Output) -> Iterator[dict[str, Any]]:
    def read(after: int, tx: Tx) -> list[ItemRow]:
        sql = "SELECT * FROM items WHERE dataset = ? AND id > ? ORDER BY id LIMIT ?"
        return tx.all(ItemRow, sql, dataset, after, CHUNK)

    after = 0
    while rows := database.read(partial(read, after)):
        yield from (parse(row["data"]) for row in rows if _is_wanted(row, output))
        after = rows[-1]["id"]


def _is_wanted(row: ItemColumns, output: Output) -> bool:
    return not output.pages or row["page"] in output.pages


def _record(dataset: DatasetRow, row: ChangeRow, output_name: str) -> Record:
    task, params = dataset["task"], parse(dataset["params"])
    return Record(
        change=row["change"],
        id=short_hash(dump([output_name, params, row["page"], row["key"]])),
        seq=row["seq"],
        task=task,
        params=params,
        run=row["run"],
        page=row["page"],
        key=row["key"],
        item=parse(row["data"]),
        before=parse(row["before"]),
    )
