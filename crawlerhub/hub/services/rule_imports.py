"""Imports a task from a rules folder, which may be one of several that share the database."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.calls import schedules
from crawlerhub.hub.calls.publish import publish
from crawlerhub.hub.db.columns import line
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.local import LocalHub
from crawlerhub.hub.state import versions
from crawlerhub.hub.state.files import removed_tasks, rule_copies, rule_folders
from crawlerhub.hub.state.files.rule_copies import Copy, Verdict
from crawlerhub.hub.state.files.rule_folders import KnownFolder
from crawlerhub.protocol.messages import Origin
from crawlerhub.rules import Bundle, RuleFolder
from crawlerhub.rules.files.place import Place, written


class Imported(NamedTuple):
    version: int | None  # None means that the task has been renamed or deleted.
    unused: str | None = None  # This says why the file is not the one in use.


class RuleImports:
    def __init__(self, hub: LocalHub, folder: RuleFolder) -> None:
        self._hub, self._context, self._folder = hub, hub.context, folder
        self.place = Place.of(folder)
        self.path = line(self.place.path, 2000)

    def visit(self, tx: Tx) -> KnownFolder:
        return rule_folders.visit(self._context, tx, self.place)

    def verdict(self, bundle: Bundle) -> Verdict:
        """Judge what was read from the folder, and change nothing."""
        context, time = self._context, written(self._folder, bundle.files)

        def read(tx: Tx) -> Verdict:
            known = rule_folders.find(context, tx, self.place)
            return rule_copies.judge(context, tx, known, bundle, time)

        return context.database.read(read)

    def take(self, bundle: Bundle, served: KnownFolder | None = None) -> Imported:
        """Publish what was read from the folder, unless it is outdated.

        A serving hub passes its folder. NotFoundError says that the file has changed meanwhile.
        """
        self._context.rules.check(bundle, self._context.clock())
        return self._hub.write(partial(self._take, bundle, served))

    def version(self, task: str) -> int:
        """The version in use, or 0 if there is none."""
        sql = "SELECT version FROM tasks WHERE id = ?"
        return int(self._context.database.read(lambda tx: tx.value(sql, task)) or 0)

    def save(
        self, bundle: Bundle, origin: Origin, over: int | None, write: Callable[[], object] | None
    ) -> int | None:
        """Publish rules, and under the task's lock let `write` put them into the folder.

        Gives their version. If `over` is given and other rules have replaced that version, nothing
        is done, and None is given.
        """

        def work(tx: Tx) -> int | None:
            known = self.visit(tx)
            before = versions.lock(tx, bundle.task)
            version = publish(self._context, tx, bundle, origin)
            if over not in (None, before) and version != before:
                raise _OvertakenError
            if write:
                write()
                self._accept(tx, bundle, True)
                rule_copies.record(tx, known, bundle, written(self._folder, bundle.files), True)
            return version

        self._context.rules.check(bundle, self._context.clock())
        try:
            return self._hub.write(work)
        except _OvertakenError:
            return None

    def _take(self, bundle: Bundle, served: KnownFolder | None, tx: Tx) -> Imported:
        task, known = bundle.task, served or self.visit(tx)
        time = written(self._folder, bundle.files)
        version, removed = versions.lock(tx, task, create=False), removed_tasks.find(tx, task)
        verdict = rule_copies.judge(self._context, tx, known, bundle, time)
        # A hub that was held up may have read the file before another hub of this folder did.
        replaces = verdict == "edited" and (version or removed)
        if served and replaces and self._folder.read(task) != bundle:
            raise NotFoundError(f"{bundle.main} has changed since it was read.")
        if verdict == "outdated":
            rule_copies.record(tx, known, bundle, time, bool(served))
            self.forget_error(tx, task)
            return Imported(version or None, self.why_unused(tx, task))
        version = self._accept(tx, bundle, bool(served))
        sql = "SELECT origin FROM versions WHERE task = ? AND number = ?"
        needed = bool(served) or tx.value(sql, task, version) != "push"
        rule_copies.record(tx, known, bundle, time, needed and isinstance(self._folder.root, Path))
        return Imported(version)

    def _accept(self, tx: Tx, bundle: Bundle, serving: bool) -> int:
        version = publish(self._context, tx, bundle, "file")
        tx.run("DELETE FROM unloaded WHERE task = ?", bundle.task)
        if tx.run("UPDATE tasks SET gone = 0 WHERE id = ? AND gone = 1", bundle.task) or serving:
            schedules.follow_file(tx, bundle.task, exists=True)
        return version

    def why_unused(self, tx: Tx, task: str) -> str:
        """The words for a file that is outdated."""
        lead = f"The rule file of {task} in {self._folder.root} is not used, as"
        if removed := removed_tasks.find(tx, task):
            fate = f"renamed to {name}" if (name := removed["successor"]) else "deleted"
            advice = f"Remove the file, or make the task anew with: crawlerhub push {task}"
            return f"{lead} the task has been {fate}. {advice}"
        advice = f"Bring the file up to date, or publish it with: crawlerhub push {task}"
        return f"{lead} the hub has newer rules, in version {versions.current(tx, task)}. {advice}"

    def record_error(self, tx: Tx, task: str, error: str) -> bool:
        """Record a rule file's error. Gives whether the hub has a version to go on with."""
        if tx.run("UPDATE tasks SET error = ?, gone = 0 WHERE id = ?", error, task):
            return True
        self.record_unloaded(tx, task, error)
        return False

    def record_unloaded(self, tx: Tx, task: str, error: str) -> None:
        """A file that was left behind by a rename or a delete puts no task on the list."""
        if removed := removed_tasks.find(tx, task):
            time = written(self._folder, [self._folder.file_of(task) or task])
            if time < removed["at"]:
                return
        tx.run(
            "INSERT INTO unloaded VALUES (?, ?, ?) ON CONFLICT (task)"
            " DO UPDATE SET folder = excluded.folder, error = excluded.error",
            *(task, self.path, error),
        )

    def forget_error(self, tx: Tx, task: str) -> None:
        """A serving hub whose own file has an error records that again."""
        tx.run("UPDATE tasks SET error = NULL WHERE id = ? AND error IS NOT NULL", task)
        tx.run("DELETE FROM unloaded WHERE task = ? AND folder = ?", task, self.path)

    def copies(self, tx: Tx, known: KnownFolder, present: set[str]) -> list[Copy]:
        """The files that this folder has had, and has not been seen to lose.

        One that a relative had is left out if this folder shows no sign of having had it too.
        """
        copies = rule_copies.of_folder(tx, known)
        sure = {known.id, *(relative.id for relative in known.relatives if relative.in_place)}
        sql = "SELECT task FROM rule_copies WHERE folder = ?"
        others = {copy["folder"] for copy in copies.values() if copy["digest"]} - sure
        alike = {one for one in others if not present.isdisjoint(tx.column(sql, one))}
        changed = written(self._folder, ["."])

        def is_ours(copy: Copy) -> bool:
            if copy["task"] in present or copy["folder"] in sure:
                return True
            is_later = self._context.database.inline or changed >= copy["written"]
            return copy["folder"] in alike and is_later

        return [copy for copy in copies.values() if copy["digest"] and is_ours(copy)]


class _OvertakenError(Exception):
    """Rolls back the transaction of a save that another has come before."""
