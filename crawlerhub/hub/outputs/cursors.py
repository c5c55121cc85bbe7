"""Keeps each output's cursor: how far it has come in the changes, and who is delivering it."""

from itertools import chain, count
from typing import Any, TypedDict

from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.db.rows import DatasetRow, OutputRow, VersionedDataset
from crawlerhub.hub.state import datasets
from crawlerhub.hub.state.context import HubContext
from crawlerhub.protocol.messages import OutputStatus
from crawlerhub.rules import Rule

_BEHIND = (
    "SELECT o.* FROM outputs o JOIN datasets d ON d.id = o.dataset WHERE o.active = 1 AND CASE"
    " WHEN o.run IS NULL THEN o.copied < o.copy_end OR o.seq < d.seq"
    " ELSE o.concerns <> o.told OR"
    " EXISTS (SELECT 1 FROM runs r WHERE r.dataset = d.id AND r.idle = 0 AND r.id > o.run"
    " AND r.ended IS NOT NULL) OR (o.seq < d.seq AND NOT EXISTS"
    " (SELECT 1 FROM runs r WHERE r.dataset = d.id AND r.ended IS NULL)) END"
)


class _Progress(TypedDict):
    dataset: int
    label: str
    delivered: int
    sent: float | None
    error: str | None
    waiting: int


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


def outdated(tx: Tx) -> list[int]:
    """The datasets whose cursors belong to an earlier version of the rules."""
    sql = "SELECT d.id FROM datasets d JOIN tasks t ON t.id = d.task WHERE d.routed <> t.version"
    return tx.column(sql)


def behind(tx: Tx, dataset: int | None = None) -> list[OutputRow]:
    return (
        tx.all(OutputRow, _BEHIND)
        if dataset is None
        else tx.all(OutputRow, _BEHIND + " AND d.id = ?", dataset)
    )


def update(tx: Tx, cursor: OutputRow, **values: Any) -> OutputRow | None:
    """Change a cursor, unless another thread has claimed it since it was read."""
    return tx.one(
        OutputRow,
        f"UPDATE outputs SET {', '.join(f'{name} = ?' for name in values)}"
        " WHERE dataset = ? AND id = ? AND COALESCE(token, '') = ? RETURNING *",
        *(*values.values(), cursor["dataset"], cursor["id"], cursor["token"] or ""),
    )


def statuses(tx: Tx, task: str | None) -> list[tuple[int, OutputStatus]]:
    """The outputs of one task or of all, each with its dataset's id."""
    ours, args = ("1 = 1", ()) if task is None else ("d.task = ?", (task,))
    rows = tx.all(
        _Progress,
        "SELECT o.dataset, label, delivered, sent, error, d.seq - o.seq + (SELECT COUNT(*) FROM"
        " items i WHERE i.dataset = o.dataset AND i.id > o.copied AND i.id <= o.copy_end)"
        " AS waiting FROM outputs o JOIN datasets d ON d.id = o.dataset WHERE active = 1"
        f" AND {ours} ORDER BY label",
        *args,
    )
    return [
        (
            r["dataset"],
            OutputStatus(r["label"], r["delivered"], r["waiting"], r["sent"], r["error"]),
        )
        for r in rows
    ]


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

    A new output starts with a copy of the items, a notice from now.
    """
    for output in rule.spec.outputs:
        if output.notify is None:
            sql = "SELECT COALESCE(MAX(id), 0) FROM items WHERE dataset = ?"
            copy_end, run = tx.value(sql, dataset["id"]), None
        else:
            sql = "SELECT COALESCE(MAX(id), 0) FROM runs WHERE dataset = ? AND ended IS NOT NULL"
            copy_end, run = 0, tx.value(sql, dataset["id"])
        tx.run(
            "INSERT INTO outputs (dataset, id, label, seq, copy_end, run) VALUES (?, ?, ?, ?, ?, ?)"
            " ON CONFLICT (dataset, id) DO UPDATE SET active = 1, label = excluded.label",
            *(dataset["id"], output.identity(rule.values), output.label(rule.values)),
            *(dataset["seq"], copy_end, run),
        )
