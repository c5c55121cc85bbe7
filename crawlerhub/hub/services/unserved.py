"""Records what is wrong with rule files while no hub is serving, as commands find it out."""

from functools import partial
from pathlib import Path
from typing import TypedDict

from crawlerhub.errors import NotFoundError, UsageError
from crawlerhub.hub.db.columns import line
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.local import LocalHub
from crawlerhub.hub.services.rule_folder import place_of, record_unloaded
from crawlerhub.hub.state import versions
from crawlerhub.hub.state.servers import is_served
from crawlerhub.rules import RuleFolder, load

_ORIGIN = "(SELECT origin FROM versions WHERE task = tasks.id AND number = tasks.version)"


class _Imported(TypedDict):
    id: str
    imported: str | None
    error: str | None
    gone: int


def claim(hub: LocalHub, folder: RuleFolder, task: str) -> None:
    """Record that a task was imported from this folder, so that `review` looks at it."""

    def write(tx: Tx) -> None:
        tx.run("DELETE FROM unloaded WHERE task = ?", task)
        if not is_served(tx, hub.context.clock()):
            sql = f"UPDATE tasks SET folder = ?, gone = 0 WHERE id = ? AND {_ORIGIN} <> 'push'"
            tx.run(sql, place_of(folder), task)

    if isinstance(folder.root, Path):
        hub.context.database.write(write)


def record_refusal(hub: LocalHub, folder: RuleFolder, task: str, cause: str) -> None:
    """Record why a command could not start a task's run, of which there is no other trace."""

    def write(tx: Tx) -> None:
        known = tx.run("UPDATE tasks SET refusal = ? WHERE id = ?", line(cause, 2000), line(task))
        if not known and folder.file_of(task):
            record_unloaded(tx, task, place_of(folder), line(cause, 2000))

    hub.context.database.write(write)


def review(hub: LocalHub, folder: RuleFolder, task: str | None) -> None:
    """Record whether a task, or each of the folder's, has a broken file or none.

    Nothing is published, but a valid edit of `description` or `tags` counts at once.
    """
    database, place = hub.context.database, place_of(folder)

    def read(tx: Tx) -> tuple[list[_Imported], list[str]]:
        if is_served(tx, hub.context.clock()):
            return [], []
        # Older versions did not record the folder. This one is taken to be it if it has any task.
        is_ours = not set(folder.tasks()).isdisjoint(tx.column("SELECT id FROM tasks"))
        older = f" OR (folder IS NULL AND {_ORIGIN} = 'file')" if is_ours and hub.inline else ""
        sql = f"SELECT id, imported, error, gone FROM tasks WHERE folder = ?{older}"
        unloaded = tx.column("SELECT task FROM unloaded WHERE folder = ?", place)
        return tx.all(_Imported, sql, place), unloaded

    rows, unloaded = database.read(read)
    for row in rows:
        if task in (None, row["id"]):
            error, gone = _look_at(hub, folder, row["id"], row["imported"])
            if (error, gone) != (row["error"], row["gone"]):
                database.write(partial(_record, row["id"], error, gone))
    for name in unloaded:
        if _look_at(hub, folder, name, None)[0] is None:
            database.write(partial(_forget, name))


def _look_at(
    hub: LocalHub, folder: RuleFolder, task: str, imported: str | None
) -> tuple[str | None, int]:
    """The error of a task's file, and whether the file has gone."""
    try:
        bundle = folder.read(task)
        if bundle.digest != imported:
            hub.context.database.write(partial(versions.describe, rule=load(bundle)))
    except NotFoundError:
        return None, 1
    except UsageError as problem:
        return line(str(problem), 2000), 0
    return None, 0


def _record(task: str, error: str | None, gone: int, tx: Tx) -> None:
    tx.run("UPDATE tasks SET error = ?, gone = ? WHERE id = ?", error, gone, task)


def _forget(task: str, tx: Tx) -> None:
    tx.run("DELETE FROM unloaded WHERE task = ?", task)
