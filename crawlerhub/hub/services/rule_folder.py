"""Keeps the hub's tasks in step with the folder of rule files."""

import logging
import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from crawlerhub.errors import NotFoundError, StorageError, UnavailableError, UsageError
from crawlerhub.hub.calls import schedules
from crawlerhub.hub.db.columns import line
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.local import LocalHub
from crawlerhub.hub.services.rule_imports import RuleImports
from crawlerhub.hub.state import versions
from crawlerhub.hub.state.files import rule_copies, rule_folders
from crawlerhub.hub.state.files.rule_copies import Copy
from crawlerhub.hub.state.files.rule_folders import KnownFolder
from crawlerhub.rules import RuleFolder
from crawlerhub.rules.files.includes import ENDINGS
from crawlerhub.rules.files.moves import composed

logger = logging.getLogger(__name__)

# The database is looked at at every so many polls, for what other hubs have done. Unreadable tasks
# are tried again as often, because the file that one lacks is not among those that are polled.
_REVIEW_EVERY = 5
# A hub that shares this folder has noticed within this many seconds that a file has gone.
_NOTICED = 3.0

_Stamps = dict[str, tuple[int, int, int]]  # These are each file's times and size, by its path.


class RuleFolderImporter:
    """Polls the files' sizes and times, which works on mounted folders where events do not."""

    def __init__(self, hub: LocalHub, folder: RuleFolder) -> None:
        self._hub, self._context, self._folder = hub, hub.context, folder
        self._listed = folder  # This has the folder's files as of the last change.
        self._known: KnownFolder | None = None
        self._seen: _Stamps | None = None
        self._imported: _Stamps | None = None
        self._files: dict[str, list[str]] = {}  # These are the files that each task is made of.
        self._digests: dict[str, str] = {}
        self._errors: dict[str, str] = {}
        self._unreadable: set[str] = set()
        self._outdated: set[str] = set()  # These tasks' files have been logged as not in use.
        self._polls = 0

    def poll(self) -> None:
        """Import the folder once two polls have found it the same, as saving is not atomic."""
        before, self._seen = self._seen, self._stamps()
        self._polls += 1
        is_settled, is_due = before in (None, self._seen), self._polls % _REVIEW_EVERY == 0
        if is_settled and self._seen != self._imported:
            self._import_changes(self._seen)
        elif is_settled and is_due:
            self._review(self._import(self._unreadable))
        elif is_due:
            self._visit()

    def close(self) -> None:
        if known := self._known:
            self._context.database.write(lambda tx: rule_folders.set_served(tx, known.id, 0))

    def _stamps(self) -> _Stamps:
        """Of the rule files and those they name. Other files may change all the time."""
        root, stamps = self._folder.root, {}
        if isinstance(root, Path):
            paths = {path for files in self._files.values() for path in files}
            with suppress(OSError):
                names = (entry.name for entry in os.scandir(root))
                paths.update(name for name in names if name.lower().endswith(ENDINGS))
            for path in paths:
                with suppress(OSError):
                    stat = os.stat(f"{root}/{path}")  # noqa: PTH116 - a Path takes far longer
                    stamps[path] = stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size
        return stamps

    def _import_changes(self, stamps: _Stamps) -> None:
        changed = {path for path, _ in stamps.items() ^ (self._imported or {}).items()}
        named = {composed(path.rpartition(".")[0]) for path in changed}
        # A new file may be the one that a name without its ending now stands for.
        changed |= {f"{name}{ending}" for name in named for ending in ENDINGS}
        self._listed = self._folder.listed()
        tasks = set(self._listed.tasks())
        for task in {*self._files, *self._unreadable} - tasks:
            self._forget(task)
        same = {task for task, files in self._files.items() if changed.isdisjoint(files)}
        self._review(self._import(tasks - (same - named - self._unreadable)))
        self._imported = stamps

    def _forget(self, task: str) -> None:
        self._files.pop(task, None)
        self._digests.pop(task, None)
        self._errors.pop(task, None)
        self._unreadable.discard(task)

    def _visit(self) -> KnownFolder:
        """Record that this folder is served. It may have been made or replaced since last time."""

        def write(tx: Tx) -> KnownFolder:
            if self._known:
                rule_folders.set_served(tx, self._known.id, 0)
            known = RuleImports(self._hub, self._folder).visit(tx)
            rule_folders.set_served(tx, known.id, self._context.clock())
            return known

        self._known = self._context.database.write(write)
        return self._known

    def _import(self, tasks: set[str]) -> KnownFolder:
        known, imports = self._visit(), RuleImports(self._hub, self._listed)
        for task in sorted(tasks):
            self._import_task(imports, known, task)
        return known

    def _import_task(self, imports: RuleImports, known: KnownFolder, task: str) -> None:
        self._unreadable.add(task)
        try:
            bundle = self._listed.read(task)
            self._files[task] = list(bundle.files)
            self._unreadable.remove(task)
            version, unused = imports.take(bundle, known)
        except NotFoundError:  # The file has been deleted or changed since the folder was listed.
            self._unreadable.add(task)
        except (StorageError, UnavailableError):
            self._unreadable.add(task)
            raise
        except Exception as error:
            # No error in one file may keep the other tasks from being imported.
            if (cause := line(str(error), 2000)) != self._errors.get(task):
                kept = self._hub.write(lambda tx: imports.record_error(tx, line(task), cause))
                fate = "keeps its last good version" if kept else "is not loaded"
                unforeseen = not isinstance(error, UsageError)
                logger.error("%s %s: %s", task, fate, error, exc_info=unforeseen)
                self._errors[task] = cause
        else:
            self._errors.pop(task, None)
            # Nothing is said of the first import, nor of a file that was only touched.
            is_news = self._imported is not None and self._digests.get(task) != bundle.digest
            if is_news and not unused:
                logger.info("%s is at version %d", task, version)
            self._digests[task] = bundle.digest

    def _review(self, known: KnownFolder) -> None:
        """Compare the folder with the database, which other hubs change too."""
        database, imports = self._context.database, RuleImports(self._hub, self._listed)
        present = {line(task) for task in self._listed.tasks()}
        copies = database.read(lambda tx: imports.copies(tx, known, present))
        for copy in copies:
            if copy["task"] not in present:
                self._hub.write(partial(self._lose, imports, known, copy))
        sql = "SELECT task FROM unloaded WHERE folder = ?"
        for task in set(database.read(lambda tx: tx.column(sql, imports.path))) - present:
            database.write(partial(imports.forget_error, task=task))
        if self._errors:
            database.write(partial(self._restate_errors, imports))
        # A task is imported again if only another folder has lost its file, or if this folder has
        # been replaced, and so has no record of it.
        sql = "SELECT t.id FROM tasks t JOIN rule_copies c ON c.task = t.id"
        sql += " WHERE t.gone = 1 AND c.folder = ? AND c.digest = t.imported"
        recorded = {copy["task"] for copy in copies if copy["folder"] == known.id}
        again = {*database.read(lambda tx: tx.column(sql, known.id)), *(present - recorded)}
        for task in sorted(again & self._files.keys() - self._errors.keys()):
            self._import_task(imports, known, task)
        database.read(partial(self._log_outdated, imports, known))

    def _lose(self, imports: RuleImports, known: KnownFolder, copy: Copy, tx: Tx) -> None:
        """End the schedule of a task whose file has gone, unless another served folder has it."""
        task, now = copy["task"], self._context.clock()
        versions.lock(tx, task, create=False)
        if self._folder.file_of(task):  # The dashboard has written it since the folder was listed.
            return
        sql = "SELECT 1 FROM tasks WHERE id = ? AND imported = ?"
        if copy["needed"] and tx.exists(sql, task, copy["digest"]):
            seen = rule_copies.served_elsewhere(tx, task, known.id, now)
            if seen is None:
                tx.run("UPDATE tasks SET gone = 1 WHERE id = ?", task)
                schedules.follow_file(tx, task, exists=False)
            elif seen < (missed := copy["missed"] or now) + _NOTICED:
                # The other folder may be this one, as another machine has mounted it.
                rule_copies.put(tx, {**copy, "folder": known.id, "missed": missed})
                return
        rule_copies.record_gone(tx, known, task)
        imports.forget_error(tx, task)

    def _restate_errors(self, imports: RuleImports, tx: Tx) -> None:
        """A task has one error, which the import from another folder may have cleared."""
        sql = "SELECT id FROM tasks WHERE error IS NOT NULL UNION SELECT task FROM unloaded"
        recorded = set(tx.column(sql))
        for task, cause in sorted(self._errors.items()):
            if line(task) not in recorded:
                imports.record_error(tx, line(task), cause)

    def _log_outdated(self, imports: RuleImports, known: KnownFolder, tx: Tx) -> None:
        now = self._context.clock()
        tasks = {task for task, ids in rule_copies.outdated(tx, now).items() if known.id in ids}
        tasks |= {file.task for file in rule_copies.left_behind(tx, now) if file.folder == known.id}
        for task in sorted(tasks - self._outdated):
            logger.warning("%s", imports.why_unused(tx, task))
        self._outdated = tasks
