"""Gives a task another name, in one transaction. Its datasets, runs and cursors keep their ids."""

import posixpath
from typing import Any

from crawlerhub.errors import UsageError
from crawlerhub.hub.calls import delete, runs, schedules
from crawlerhub.hub.db.columns import dump
from crawlerhub.hub.db.database import Tx, marks
from crawlerhub.hub.state import datasets, versions
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.files import file_moves, removed_tasks, rule_copies
from crawlerhub.rules import Bundle
from crawlerhub.rules.files.moves import Move, composed, refuse_twin

# A row of `tasks` is copied whole, whatever columns it has.
_TaskRow = dict[str, Any]


def task(
    context: HubContext, tx: Tx, old: str, new: str, moves: list[Move], in_folder: set[str]
) -> None:
    """`in_folder` names the tasks that have a file in the hub's folder, before the moves."""
    loaded = {name for name in sorted([old, new]) if datasets.lock_task(tx, name)}
    known = set(tx.column("SELECT id FROM tasks UNION SELECT task FROM unloaded"))
    if old not in known | in_folder:
        raise versions.no_such_task(tx, old)
    refuse_twin(new, known - {old})
    if new in known | in_folder and not (old in loaded and _succeeds(tx, old, new, in_folder)):
        raise UsageError(f"The task {new} exists already. Choose another name, or delete it.")
    removed_tasks.record(tx, old, new)
    if old not in loaded:
        tx.run("UPDATE unloaded SET task = ? WHERE task = ?", new, old)
    elif new in loaded:
        _merge(context, tx, old, new)
    else:
        row = _row(tx, old) | {"id": new}
        for error in tx.column("DELETE FROM unloaded WHERE task = ? RETURNING error", new):
            row["error"] = error
        _move(tx, old, row)
    file_moves.record(tx, old, moves)


def _succeeds(tx: Tx, old: str, new: str, in_folder: set[str]) -> bool:
    """Whether `new` is what the user has made of the rule file of `old`, by renaming it."""
    if old in in_folder:
        return False
    # A task that this hub's folder has never had may well have its file in another's.
    if new in in_folder and _row(tx, old)["imported"] is not None:
        return not rule_copies.are_apart(tx, old, new)
    if not tx.exists("SELECT 1 FROM tasks WHERE id = ?", new):
        return False
    ours, theirs = versions.bundle(tx, old), versions.bundle(tx, new)
    return ours.files[ours.main] == theirs.files[theirs.main]


def _merge(context: HubContext, tx: Tx, old: str, new: str) -> None:
    """Put `old` in the place of the task that the hub has made of its renamed file."""
    if tx.exists(
        "SELECT 1 FROM datasets d WHERE task = ? AND (seq > 0"
        " OR EXISTS (SELECT 1 FROM urls u WHERE u.dataset = d.id AND u.added = 1)) LIMIT 1",
        new,
    ):
        raise UsageError(
            f"{new} has items or added URLs of its own, which the rename would lose. "
            f"Delete its datasets first, as with: crawlerhub delete {new} --default. "
            f"What outputs have delivered as {new} stays, and doubles what they have from {old}."
        )
    rules, origin = versions.bundle(tx, new), versions.history(tx, new)[0].origin
    # What the hub knows of the file is in the new row, and what it knows of the past in the old.
    past = _row(tx, old)
    row = _row(tx, new) | {name: past[name] for name in ("version", "imported", "output_name")}
    delete.drop(tx, new)
    _move(tx, old, row)
    schedules.follow_file(tx, new, exists=True)
    if versions.publish(tx, rules, origin, context.clock())[1]:
        runs.adopt_rules(context, tx, new)
    sql = "UPDATE rule_copies SET version = ? WHERE task = ? AND digest = ?"
    tx.run(sql, versions.current(tx, new), new, rules.digest)


def _row(tx: Tx, name: str) -> _TaskRow:
    return dict(tx.execute("SELECT * FROM tasks WHERE id = ?", [name]).fetchone())


def _move(tx: Tx, old: str, row: _TaskRow) -> None:
    """Other tables refer to a task's name, so the new row must be there before the old one goes."""
    new, values = row["id"], list(row.values())
    tx.run("UPDATE tasks SET output_name = NULL WHERE id = ?", old)
    tx.run(f"INSERT INTO tasks ({', '.join(row)}) VALUES ({marks(values)})", *values)
    for number in tx.column("SELECT number FROM versions WHERE task = ?", old):
        before = versions.bundle(tx, old, number)
        after = _renamed(before, new)
        tx.run(
            "UPDATE versions SET task = ?, main = ?, files = ?, digest = ?"
            " WHERE task = ? AND number = ?",
            *(new, after.main, dump(after.files), after.digest, old, number),
        )
        if before.digest == row["imported"]:
            tx.run("UPDATE tasks SET imported = ? WHERE id = ?", after.digest, new)
    for table in ("schedules", "datasets", "start_batches"):
        tx.run(f"UPDATE {table} SET task = ? WHERE task = ?", new, old)
    tx.run("DELETE FROM tasks WHERE id = ?", old)


def _renamed(bundle: Bundle, name: str) -> Bundle:
    """A version as the renamed file gives it. Otherwise that file would count as an edit."""
    stem, ending = posixpath.splitext(bundle.main)
    main = name + ending
    if composed(stem) != bundle.task or main in bundle.files:
        main = bundle.main
    files = {main if path == bundle.main else path: text for path, text in bundle.files.items()}
    return Bundle(name, main, files)
