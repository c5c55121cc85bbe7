"""Records what each rules folder has for a task, and so tells an edit from an outdated file."""

import time
from collections import defaultdict
from typing import Literal, NamedTuple, TypedDict

from crawlerhub.hub.db.columns import parse
from crawlerhub.hub.db.database import Tx, marks
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.files import removed_tasks
from crawlerhub.hub.state.files.rule_folders import SERVED_FOR, KnownFolder
from crawlerhub.rules import Bundle

# A file is "known" if it has the rules in use, or those that a file gave last.
Verdict = Literal["known", "edited", "outdated"]

_SLACK = 0.05  # File systems round their times down, by up to this many seconds.


class Copy(TypedDict):
    task: str
    folder: int
    digest: str
    version: int
    written: float
    needed: int
    missed: float | None


class _Current(TypedDict):
    imported: str | None
    digest: str
    created: float


class _Unused(TypedDict):
    task: str
    folder: int
    machine: str
    path: str


class _LeftBehind(_Unused):
    successor: str | None


class LeftBehind(NamedTuple):
    """The file of a task that has been renamed or deleted."""

    task: str
    successor: str | None
    folder: int
    where: str


def of_folder(tx: Tx, folder: KnownFolder, task: str | None = None) -> dict[str, Copy]:
    """The folder's copies by task. Where it has none yet, those of its relatives stand in."""
    ids = folder.ids
    sql = f"SELECT * FROM rule_copies WHERE folder IN ({marks(ids)})"
    rows = tx.all(Copy, f"{sql} AND task = ?", *ids, task) if task else tx.all(Copy, sql, *ids)
    return {row["task"]: row for row in sorted(rows, key=lambda row: -ids.index(row["folder"]))}


def judge(
    context: HubContext, tx: Tx, folder: KnownFolder, bundle: Bundle, written: float
) -> Verdict:
    """Say what a folder's files are to the hub. `written` is the time of the newest."""
    task, digest = bundle.task, bundle.digest
    copy = of_folder(tx, folder, task).get(task)
    current = tx.one(
        _Current,
        "SELECT imported, digest, created FROM tasks t JOIN versions v ON v.task = t.id"
        " AND v.number = t.version WHERE t.id = ?",
        task,
    )
    if current:
        if digest in (current["imported"], current["digest"]):
            return "known"
        if _is_alone(context, tx, folder):
            return "edited"
        # A folder that comes to a version which it never had is catching up. One that goes back to
        # an earlier version has been reverted.
        sql = "SELECT MIN(number) FROM versions WHERE task = ? AND digest = ?"
        is_behind = (tx.value(sql, task, digest) or 0) > (copy["version"] if copy else 0)
        latest = _written(context, tx, task, current)
    elif removed := removed_tasks.find(tx, task):
        if written >= removed["at"] - _SLACK and _is_alone(context, tx, folder):
            return "edited"
        was_put_back = copy and not copy["digest"]
        is_behind = digest in parse(removed["digests"]) and not was_put_back
        latest = removed["at"]
    else:
        return "edited"
    if is_behind or (copy and digest == copy["digest"]):
        return "outdated"
    # Without a record of this very folder, only the time says whether the file is news.
    is_recorded = copy and (copy["folder"] == folder.id or context.database.inline)
    return "edited" if is_recorded or written >= latest - _SLACK else "outdated"


def _is_alone(context: HubContext, tx: Tx, folder: KnownFolder) -> bool:
    """Whether the database is of one machine, and has had no file from another folder."""
    sql = f"SELECT 1 FROM rule_folders f WHERE id NOT IN ({marks(folder.ids)})"
    sql += " AND EXISTS (SELECT 1 FROM rule_copies WHERE folder = f.id)"
    return context.database.inline and not tx.exists(sql, *folder.ids)


def _written(context: HubContext, tx: Tx, task: str, current: _Current) -> float:
    """When the rules in use were written, by this machine's clock."""
    copies = tx.all(Copy, "SELECT * FROM rule_copies WHERE task = ?", task)
    if current["imported"] and not copies:  # The API has taken a file, but not its time.
        return 0
    published = time.time() - (context.clock() - current["created"])
    return min([published, *(c["written"] for c in copies if c["digest"] == current["digest"])])


def record(tx: Tx, folder: KnownFolder, bundle: Bundle, written: float, needed: bool) -> None:
    """Record a folder's files, after they have been judged and any edit has been published."""
    task, digest = bundle.task, bundle.digest
    before = of_folder(tx, folder, task).get(task)
    version = tx.value(
        "SELECT MAX(number) FROM versions v JOIN tasks t ON t.id = v.task"
        " WHERE v.task = ? AND v.digest = ? AND t.imported = v.digest",
        *(task, digest),
    )
    if before:
        version, needed = version or before["version"], needed or bool(before["needed"])
    copy: Copy = {**_none(folder, task), "digest": digest, "version": version or 0}
    put(tx, {**copy, "written": written, "needed": int(needed)})


def record_gone(tx: Tx, folder: KnownFolder, task: str) -> None:
    before = of_folder(tx, folder, task).get(task)
    put(tx, {**_none(folder, task), "version": before["version"] if before else 0})


def _none(folder: KnownFolder, task: str) -> Copy:
    return Copy(task=task, folder=folder.id, digest="", version=0, written=0, needed=0, missed=None)


def put(tx: Tx, copy: Copy) -> None:
    updates = ", ".join(f"{name} = excluded.{name}" for name in copy)
    tx.run(
        f"INSERT INTO rule_copies ({', '.join(copy)}) VALUES ({marks([*copy])})"
        f" ON CONFLICT (task, folder) DO UPDATE SET {updates}",
        *copy.values(),
    )


def served_elsewhere(tx: Tx, task: str, folder: int, now: float) -> float | None:
    """When a hub last saw the task's imported file in another folder, if one is serving that."""
    seen: float | None = tx.value(
        "SELECT MAX(f.served) FROM rule_copies c JOIN rule_folders f ON f.id = c.folder"
        " JOIN tasks t ON t.id = c.task WHERE c.task = ? AND c.folder <> ? AND f.served > ?"
        " AND c.digest = t.imported AND c.missed IS NULL",
        *(task, folder, now - SERVED_FOR),
    )
    return seen


def are_apart(tx: Tx, task: str, other: str) -> bool:
    """Whether both tasks have had files in served folders, but never in the same one."""
    sql = "SELECT folder FROM rule_copies c JOIN rule_folders f ON f.id = c.folder"
    ours, theirs = (tx.column(f"{sql} WHERE f.served > 0 AND task = ?", t) for t in (task, other))
    return bool(ours and theirs) and set(ours).isdisjoint(theirs)


def outdated(tx: Tx, now: float) -> dict[str, dict[int, str]]:
    """By task, the served folders whose file is outdated: the name of each by its id."""
    found: dict[str, dict[int, str]] = defaultdict(dict)
    for row in tx.all(
        _Unused,
        "SELECT c.task, c.folder, f.machine, f.path FROM rule_folders f"
        " JOIN rule_copies c ON c.folder = f.id JOIN tasks t ON t.id = c.task"
        " WHERE f.served > ? AND c.digest NOT IN ('', COALESCE(t.imported, '')) AND c.digest <>"
        " (SELECT digest FROM versions WHERE task = t.id AND number = t.version) ORDER BY f.id",
        now - SERVED_FOR,
    ):
        found[row["task"]][row["folder"]] = _where(row)
    return found


def left_behind(tx: Tx, now: float) -> list[LeftBehind]:
    """Those in served folders, with the task that was removed last first."""
    rows = tx.all(
        _LeftBehind,
        "SELECT c.task, c.folder, f.machine, f.path, r.successor FROM removed_tasks r"
        " JOIN rule_copies c ON c.task = r.name JOIN rule_folders f ON f.id = c.folder"
        " WHERE f.served > ? AND c.digest <> ''"
        " AND NOT EXISTS (SELECT 1 FROM tasks t WHERE t.id = r.name) ORDER BY r.at DESC, f.id",
        now - SERVED_FOR,
    )
    return [LeftBehind(row["task"], row["successor"], row["folder"], _where(row)) for row in rows]


def _where(row: _Unused) -> str:
    return f"{row['path']} on {row['machine']}" if row["machine"] else row["path"]
