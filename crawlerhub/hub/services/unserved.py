"""Records what is wrong with rule files while no hub is serving, as commands find it out."""

from functools import partial
from typing import TypedDict

from crawlerhub.errors import NotFoundError, UsageError
from crawlerhub.hub.db.columns import line
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.local import LocalHub
from crawlerhub.hub.services.rule_imports import RuleImports
from crawlerhub.hub.state import versions
from crawlerhub.hub.state.files import rule_folders
from crawlerhub.hub.state.servers import is_served
from crawlerhub.rules import RuleFolder, load


class _Imported(TypedDict):
    id: str
    imported: str | None
    error: str | None
    gone: int


def record_refusal(hub: LocalHub, folder: RuleFolder, task: str, cause: str) -> None:
    """Record why a command could not start a task's run, of which there is no other trace."""

    def write(tx: Tx) -> None:
        known = tx.run("UPDATE tasks SET refusal = ? WHERE id = ?", line(cause, 2000), line(task))
        if not known and folder.file_of(task):
            RuleImports(hub, folder).record_unloaded(tx, task, line(cause, 2000))

    hub.context.database.write(write)


def review(hub: LocalHub, folder: RuleFolder, task: str | None) -> None:
    """Record whether a task, or each of the folder's, has a broken file or none.

    Nothing is published, but a valid edit of `description` or `tags` counts at once.
    """
    context, folder = hub.context, folder.listed()
    database, imports = context.database, RuleImports(hub, folder)

    def read(tx: Tx) -> tuple[list[_Imported], list[str]]:
        if is_served(tx, context.clock()):
            return [], []
        known = rule_folders.find(context, tx, imports.place)
        copies = imports.copies(tx, known, set(folder.tasks()))
        ours = {(copy["task"], copy["digest"]) for copy in copies if copy["needed"]}
        rows = tx.all(_Imported, "SELECT id, imported, error, gone FROM tasks")
        unloaded = tx.column("SELECT task FROM unloaded WHERE folder = ?", imports.path)
        return [row for row in rows if (row["id"], row["imported"]) in ours], unloaded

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
        if bundle.digest != imported and RuleImports(hub, folder).verdict(bundle) != "outdated":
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
