"""Rule versions: publishing them, and reading their files."""

from typing import TypedDict

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.db.columns import dump, dump_some, line, parse
from crawlerhub.hub.db.database import ConflictError, Tx
from crawlerhub.protocol.messages import Origin, Version
from crawlerhub.rules import Bundle, Rule


class _Files(TypedDict):
    main: str
    files: str


class _Current(TypedDict):
    version: int
    imported: str | None


class _Last(TypedDict):
    digest: str
    origin: Origin


class _Published(TypedDict):
    undid_rollback: int
    number: int
    origin: Origin
    created: float


def current(tx: Tx, task: str) -> int:
    version = tx.value("SELECT version FROM tasks WHERE id = ?", task)
    if version is None:
        raise no_such_task(tx, task)
    return int(version)


def lock(tx: Tx, task: str, create: bool = True) -> int:
    """Keep others from publishing a task, and give its version, or 0 if it has none.

    With `create` that holds for a new task too, whose first version the caller must publish.
    """
    if create:
        tx.run("INSERT INTO tasks (id, version) VALUES (?, 0) ON CONFLICT DO NOTHING", task)
    return int(tx.value("SELECT version FROM tasks WHERE id = ?" + tx.lock, task) or 0)


def no_such_task(tx: Tx, task: str) -> NotFoundError:
    if error := tx.value("SELECT error FROM unloaded WHERE task = ?", task):
        return NotFoundError(f"The hub has not loaded {task!r}: {error}")
    known = ", ".join(tx.column("SELECT id FROM tasks ORDER BY id LIMIT 50"))
    hint = f"Its tasks: {known}." if known else "It has none yet: run or push one."
    return NotFoundError(f"The hub has no task {task!r}. {hint}")


def bundle(tx: Tx, task: str, version: int | None = None) -> Bundle:
    number = current(tx, task) if version is None else version
    row = tx.one(
        _Files, "SELECT main, files FROM versions WHERE task = ? AND number = ?", task, number
    )
    if row is None:
        raise no_such_version(tx, task, number)
    return Bundle(task, row["main"], parse(row["files"]))


def no_such_version(tx: Tx, task: str, number: int) -> NotFoundError:
    newest = current(tx, task)
    return NotFoundError(f"{task} has no version {number}. Its versions are 1 to {newest}.")


def publish(tx: Tx, new: Bundle, origin: Origin, now: float) -> tuple[int, bool]:
    """Gives the current version's number, and whether this call made it."""
    task, digest = new.task, new.digest
    tx.run("INSERT INTO tasks (id, version) VALUES (?, 0) ON CONFLICT DO NOTHING", task)
    row = tx.one(_Current, "SELECT version, imported FROM tasks WHERE id = ?" + tx.lock, task)
    if row is None:
        raise ConflictError(f"{task} has just been renamed or deleted.")
    number = row["version"]
    # A pushed task needs no file.
    if origin == "push" and tx.run("UPDATE tasks SET gone = 0 WHERE id = ? AND gone = 1", task):
        tx.run("UPDATE rule_copies SET needed = 0 WHERE task = ?", task)
    if origin == "file":
        tx.run("UPDATE tasks SET imported = ?, error = NULL WHERE id = ?", digest, task)
        if digest == row["imported"]:
            return number, False
    sql = "SELECT digest, origin FROM versions WHERE task = ? AND number = ?"
    last = tx.one(_Last, sql, task, number)
    if last and digest == last["digest"]:
        return number, False
    unwritten = last and last["origin"] == "rollback" and last["digest"] != row["imported"]
    values = (task, number + 1, new.main, dump(new.files), digest, origin, now)
    undoes = int(origin in ("file", "push") and bool(unwritten))
    tx.run("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *values, undoes)
    tx.run("UPDATE tasks SET version = ? WHERE id = ?", number + 1, task)
    return number + 1, True


def describe(tx: Tx, rule: Rule) -> None:
    """Keep what lists say of a task beside it, so that they load no rule."""
    about = (rule.spec.description and line(rule.spec.description), dump_some(rule.spec.tags))
    tx.run("UPDATE tasks SET description = ?, tags = ? WHERE id = ?", *about, rule.task)


def history(tx: Tx, task: str) -> list[Version]:
    newest = current(tx, task)
    sql = "SELECT number, origin, created, undid_rollback FROM versions WHERE task = ?"
    return [
        Version(
            row["number"],
            row["origin"],
            row["created"],
            row["number"] == newest,
            bool(row["undid_rollback"]),
        )
        for row in tx.all(_Published, sql + " ORDER BY number DESC", task)
    ]
