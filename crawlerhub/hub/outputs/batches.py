"""Reads what an output is to get next: the items that were there before it, then the changes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, NotRequired, TypedDict

from crawlerhub.hub.db import sized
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
    restored: NotRequired[bool]  # It is part of the copy of all items that follows a restore.
    trimmed: NotRequired[bool]  # It lacks the item's old values.


class Step(NamedTuple):
    """A record on its way to a target."""

    record: Record
    seq: int  # This is the hub's number for it, which the record has only until a restore.
    size: int
    # The cursor's columns get these values once the record and all before it are dealt with.
    position: dict[str, Any]


class Batch(NamedTuple):
    # This is empty when the output's `pages` leave out all the changes that were read.
    steps: list[Step]
    position: dict[str, Any]  # This is where the cursor stands after the whole batch.


@dataclass(frozen=True)
class Source:
    """A dataset's items and changes, as one output sees them."""

    dataset: DatasetRow
    output: Output
    output_name: str  # The task's outputs deliver under this name.
    shift: int  # Restores have raised each `seq` by this much.

    def next_batch(self, tx: Tx, cursor: OutputRow) -> Batch | None:
        dataset, most = self.dataset["id"], self.output.batch
        if cursor["copied"] < cursor["copy_end"]:
            items = _items(tx, dataset, cursor["copied"], cursor["copy_end"], most)
            steps = [self.copy_of(item, cursor) for item in items if self.wants(item)]
            return Batch(steps, {"copied": items[-1]["id"] if items else cursor["copy_end"]})
        sql = "SELECT * FROM changes WHERE dataset = ? AND seq > ? ORDER BY seq"
        given = dataset, cursor["seq"]
        changes = sized.read(tx, ChangeRow, sql, *given, limit=most, large=["data", "before"]).rows
        if not changes:
            return None
        steps = [self.step(row, {"seq": row["seq"]}) for row in changes if self.wants(row)]
        return Batch(steps, {"seq": changes[-1]["seq"]})

    def wants(self, row: ItemColumns) -> bool:
        return not self.output.pages or row["page"] in self.output.pages

    def copy_of(self, item: ItemRow, cursor: OutputRow) -> Step:
        step = self.step(as_change(item, cursor["seq"]), {"copied": item["id"]})
        if cursor["restored"]:
            step.record["restored"] = True
        return step

    def step(self, row: ChangeRow, position: dict[str, Any]) -> Step:
        params = parse(self.dataset["params"])
        record = Record(
            change=row["change"],
            id=item_id(self.output_name, params, row["page"], row["key"]),
            seq=row["seq"] + self.shift,
            task=self.dataset["task"],
            params=params,
            run=row["run"],
            page=row["page"],
            key=row["key"],
            item=parse(row["data"]),
            before=parse(row["before"]),
        )
        return Step(record, row["seq"], sized.size_of(row, ["data", "before"]), position)

    def current_items(self, database: Database) -> Iterator[dict[str, Any]]:
        read, after = partial(_items, dataset=self.dataset["id"], last=2**62, most=CHUNK), 0
        while rows := database.read(partial(read, after=after)):
            yield from (parse(row["data"]) for row in rows if self.wants(row))
            after = rows[-1]["id"]

    def is_latest(self, database: Database, record: Record) -> bool:
        sql = "SELECT data FROM items WHERE dataset = ? AND key = ? AND page = ?"
        given = self.dataset["id"], record["key"], record["page"]
        data = database.read(lambda tx: tx.value(sql, *given))
        return bool(parse(data) == (None if record["change"] == "removed" else record["item"]))


def item_id(output_name: str, params: dict[str, str], page: str, key: str) -> str:
    return short_hash(dump([output_name, params, page, key]))


def as_change(item: ItemRow, seq: int) -> ChangeRow:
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


def _items(tx: Tx, dataset: int, after: int, last: int, most: int) -> list[ItemRow]:
    sql = "SELECT * FROM items WHERE dataset = ? AND id > ? AND id <= ? ORDER BY id"
    return sized.read(
        tx, ItemRow, sql, dataset, after, last, limit=most, large=["data", "held"]
    ).rows
