"""Keeps the hub's tasks in step with the folder of rule files."""

import logging
from contextlib import suppress
from functools import partial
from pathlib import Path

from crawlerhub.errors import NotFoundError, StorageError, UnavailableError, UsageError
from crawlerhub.hub.calls import schedules
from crawlerhub.hub.db.columns import line
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.local import LocalHub
from crawlerhub.rules import RuleFolder
from crawlerhub.rules.files.includes import ENDINGS

logger = logging.getLogger(__name__)

# Unreadable tasks are tried again at every so many polls, because the file that one lacks is not
# among those that are polled.
_RETRY_EVERY = 5


def place_of(folder: RuleFolder) -> str:
    root = folder.root
    return line(str(root.resolve() if isinstance(root, Path) else root), 2000)


def record_unloaded(tx: Tx, task: str, place: str, error: str) -> None:
    tx.run(
        "INSERT INTO unloaded VALUES (?, ?, ?) ON CONFLICT (task)"
        " DO UPDATE SET folder = excluded.folder, error = excluded.error",
        *(task, place, error),
    )


class RuleFolderImporter:
    """Polls the files' sizes and times, which works on mounted folders where events do not."""

    def __init__(self, hub: LocalHub, folder: RuleFolder) -> None:
        self._hub, self._folder = hub, folder
        self._place = place_of(folder)
        self._seen: object = None
        self._imported: object = None
        self._outcomes: dict[str, str] = {}  # This holds each task's digest, or its error.
        self._named: set[str] = set()  # These are the files that tasks are made of.
        self._unreadable: set[str] = set()
        self._polls = 0

    def poll(self) -> None:
        """Import the folder once two polls have found it the same, as saving is not atomic."""
        before, self._seen = self._seen, self._stamps()
        self._polls += 1
        if before not in (None, self._seen):
            return
        if self._seen != self._imported:
            self._import_all()
            self._imported = self._seen
        elif self._polls % _RETRY_EVERY == 0:
            for task in sorted(self._unreadable):
                self._import(task)

    def _stamps(self) -> dict[Path, tuple[int, int, int]]:
        """The times and sizes of the rule files and those they name.

        Other files may change all the time.
        """
        root, stamps = self._folder.root, {}
        if isinstance(root, Path):
            rules = (path for path in root.glob("*") if path.suffix.lower() in ENDINGS)
            for path in {*rules, *(root / name for name in self._named)}:
                with suppress(OSError):
                    stat = path.stat()
                    stamps[path] = stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size
        return stamps

    def _import_all(self) -> None:
        tasks = self._folder.tasks()
        # A task may have been deleted, and its file put back, since the last poll.
        sql = "SELECT id FROM tasks UNION SELECT task FROM unloaded"
        in_hub = set(self._hub.context.database.read(lambda tx: tx.column(sql)))
        for task in set(tasks) - in_hub:
            self._outcomes.pop(task, None)
        for task in tasks:
            self._import(task)
        # The database says which tasks came from this folder, as a file may go while no hub is
        # serving.
        sql = "SELECT id FROM tasks WHERE folder = ?"
        sql += " UNION SELECT task FROM unloaded WHERE folder = ?"
        known = self._hub.context.database.read(lambda tx: tx.column(sql, self._place, self._place))
        for task in {*self._outcomes, *known} - set(tasks):
            self._hub.write(partial(self._follow, task=line(task), exists=False))
            self._outcomes.pop(task, None)
            self._unreadable.discard(task)

    def _follow(self, tx: Tx, task: str, exists: bool) -> None:
        sql = "UPDATE tasks SET folder = ?, gone = ?, error = NULL WHERE id = ?"
        tx.run(sql, self._place, int(not exists), task)
        tx.run("DELETE FROM unloaded WHERE task = ?", task)
        schedules.follow_file(tx, task, exists)

    def _import(self, task: str) -> None:
        last = self._outcomes.get(task)
        self._unreadable.add(task)
        try:
            bundle = self._folder.read(task)
            self._unreadable.remove(task)
            self._named.update(bundle.files)
            if (outcome := bundle.digest) != last:
                version = self._hub.publish(bundle)
                self._hub.write(partial(self._follow, task=task, exists=True))
                if self._imported is not None:
                    logger.info("%s is at version %d", task, version)
        except NotFoundError:
            return  # The file was deleted after the folder was listed.
        except (StorageError, UnavailableError):
            raise
        except Exception as error:
            # No error in one file may keep the other tasks from being imported.
            if (outcome := str(error)) != last:
                kept = self._hub.write(partial(self._refuse, line(task), line(outcome, 2000)))
                fate = "keeps its last good version" if kept else "is not loaded"
                unforeseen = not isinstance(error, UsageError)
                logger.error("%s %s: %s", task, fate, outcome, exc_info=unforeseen)
        self._outcomes[task] = outcome

    def _refuse(self, task: str, error: str, tx: Tx) -> bool:
        """Record a rule file's error.

        Gives whether the hub has an earlier version to go on with.
        """
        if tx.run("UPDATE tasks SET error = ?, gone = 0 WHERE id = ?", error, task):
            return True
        record_unloaded(tx, task, self._place, error)
        return False
