"""Keeps each output's cursor: how far it has come in the items and changes."""

from itertools import chain, count
from typing import TypedDict

from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import DatasetRow, OutputRow, VersionedDataset
from crawlerhub.hub.outputs import claims, set_aside
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.context import HubContext
from crawlerhub.protocol.messages import OutputStatus
from crawlerhub.rules import Rule

# In an UPDATE of cursors, this has them begin again with a copy of the items.
RECOPY = (
    "copied = 0,"
    " copy_end = (SELECT COALESCE(MAX(id), 0) FROM items i WHERE i.dataset = outputs.dataset)"
)
_EXAMPLES = 5
_SET_ASIDE = "FROM set_aside s WHERE s.output_dataset = o.dataset AND s.output_id = o.id"
_BEHIND = (
    "SELECT o.* FROM outputs o JOIN datasets d ON d.id = o.dataset WHERE o.active = 1 AND CASE"
    " WHEN o.run IS NULL THEN o.copied < o.copy_end OR o.seq < d.seq OR o.unchecked = 1"
    f" OR EXISTS (SELECT 1 {_SET_ASIDE} AND s.again = 1)"
    " ELSE o.concerns <> o.told OR"
    " EXISTS (SELECT 1 FROM runs r WHERE r.dataset = d.id AND r.idle = 0 AND r.id > o.run"
    " AND r.ended IS NOT NULL) OR (o.seq < d.seq AND NOT EXISTS"
    " (SELECT 1 FROM runs r WHERE r.dataset = d.id AND r.ended IS NULL)) END"
)


class _Outdated(TypedDict):
    id: int
    version: int


class _Progress(TypedDict):
    dataset: int
    id: str
    label: str
    delivered: int
    sent: float | None
    error: str | None
    waiting: int
    unchecked: int
    set_aside: int


def adopt(context: HubContext, tx: Tx, dataset: int) -> None:
    """Give a cursor to each output of the current rules.

    That of a removed output is kept, inactive.
    """
    row = datasets.lock(tx, dataset)
    if row["routed"] == row["version"]:
        return
    if context.rule_of(tx, row).spec.outputs:
        _fix_name(tx, row["task"])
    rule = rule_of(context, tx, row)
    tx.run("UPDATE outputs SET active = 0 WHERE dataset = ?", dataset)
    _create(tx, row, rule)
    # A removed `notify` output loses its cursor, so that it sends no old notices if it comes back.
    tx.run("DELETE FROM outputs WHERE dataset = ? AND active = 0 AND run IS NOT NULL", dataset)
    tx.run("UPDATE outputs SET due = 0 WHERE dataset = ? AND token IS NULL", dataset)
    tx.run("UPDATE datasets SET routed = ? WHERE id = ?", row["version"], dataset)


def rule_of(context: HubContext, tx: Tx, dataset: VersionedDataset) -> Rule:
    """A dataset's rules as its outputs read them: under the name with which they began.

    Items' ids, default tables and `${task}` all come from that name, so a rename changes none.
    """
    name = tx.value("SELECT output_name FROM tasks WHERE id = ?", dataset["task"])
    return context.rules.named(context.rule_of(tx, dataset), name or dataset["task"])


def outdated(tx: Tx) -> list[tuple[int, int]]:
    """The datasets whose cursors belong to earlier rules, each with the current version."""
    sql = "SELECT d.id, t.version FROM datasets d JOIN tasks t ON t.id = d.task"
    rows = tx.all(_Outdated, sql + " WHERE d.routed <> t.version")
    return [(row["id"], row["version"]) for row in rows]


def behind(tx: Tx, dataset: int) -> list[OutputRow]:
    return tx.all(OutputRow, _BEHIND + " AND d.id = ?", dataset)


def unrested(tx: Tx, now: float) -> list[OutputRow]:
    """The cursors of all datasets that are behind, and not backing off."""
    sql = _BEHIND + " AND (o.token IS NOT NULL OR o.due <= ? OR o.due > ?)"
    return tx.all(OutputRow, sql, now, now + claims.IMPOSSIBLE_WAIT)


def statuses(tx: Tx, task: str | None) -> list[tuple[int, OutputStatus]]:
    """The outputs of one task or of all, each with its dataset's id."""
    ours, args = ("1 = 1", ()) if task is None else ("d.task = ?", (task,))
    rows = tx.all(
        _Progress,
        "SELECT o.dataset, o.id, label, delivered, sent, error, unchecked, d.seq - o.seq + (SELECT"
        " COUNT(*) FROM items i WHERE i.dataset = o.dataset AND i.id > o.copied"
        f" AND i.id <= o.copy_end) + (SELECT COUNT(*) {_SET_ASIDE} AND s.again = 1) AS waiting,"
        f" (SELECT COUNT(*) {_SET_ASIDE} AND s.again = 0) AS set_aside"
        f" FROM outputs o JOIN datasets d ON d.id = o.dataset WHERE active = 1 AND {ours}"
        " ORDER BY label",
        *args,
    )
    return [(row["dataset"], _status(tx, row)) for row in rows]


def _status(tx: Tx, row: _Progress) -> OutputStatus:
    waiting = row["waiting"] or row["unchecked"]
    status = OutputStatus(row["label"], row["delivered"], waiting, row["sent"], row["error"])
    if row["set_aside"]:
        status.set_aside = row["set_aside"]
        status.last_set_aside = set_aside.newest(tx, row["dataset"], row["id"], _EXAMPLES)
    return status


def _fix_name(tx: Tx, task: str) -> None:
    """Settle the name under which a task's outputs deliver, unless they have one.

    A renamed task may still deliver under this task's name, and the two must not share ids.
    """
    if tx.value("SELECT output_name FROM tasks WHERE id = ?", task) is None:
        sql = "SELECT 1 FROM tasks WHERE output_name = ? AND id <> ?"
        names = chain([task], (f"{task}_{number}" for number in count(2)))
        free = next(name for name in names if not tx.exists(sql, name, task))
        tx.run("UPDATE tasks SET output_name = ? WHERE id = ?", free, task)


def _create(tx: Tx, dataset: DatasetRow, rule: Rule) -> None:
    """Create or reactivate cursors.

    A new output starts with a copy of the items, a notice from now. In a restored database, its
    target may hold items from a time that the backup does not cover.
    """
    is_restored = tx.exists("SELECT 1 FROM restores WHERE shift > 0")
    for output in rule.spec.outputs:
        if output.notify is None:
            sql = "SELECT COALESCE(MAX(id), 0) FROM items WHERE dataset = ?"
            copy_end, run = tx.value(sql, dataset["id"]), None
        else:
            sql = "SELECT COALESCE(MAX(id), 0) FROM runs WHERE dataset = ? AND ended IS NOT NULL"
            copy_end, run = 0, tx.value(sql, dataset["id"])
        tx.run(
            "INSERT INTO outputs (dataset, id, label, seq, copy_end, run, unchecked)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (dataset, id) DO UPDATE SET active = 1, label = excluded.label",
            *(dataset["id"], output.identity(rule.values), output.label(rule.values)),
            *(dataset["seq"], copy_end, run, int(is_restored and run is None)),
        )
