"""Keeps the hub's tasks in step with the folder of rule files."""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from crawlerhub.errors import NotFoundError, UsageError
from crawlerhub.hub import schedules
from crawlerhub.hub.codec import line
from crawlerhub.hub.local import LocalHub
from crawlerhub.rules import RuleFolder

logger = logging.getLogger(__name__)


class Watch:
    """Looks at sizes and times, which works on mounted and network folders where events do not."""

    def __init__(self, hub: LocalHub, folder: RuleFolder) -> None:
        self._hub, self._folder = hub, folder
        self._seen: object = None
        self._imported: object = None
        self._outcomes: dict[str, str] = {}  # each task's digest, or its error

    def look(self) -> None:
        """Import the folder once it has stood still for two looks: a save is not atomic."""
        before, self._seen = self._seen, sorted(self._stamps())
        if self._seen != self._imported and before in (None, self._seen):
            tasks = self._folder.tasks()
            for task in tasks:
                self._import(task)
            for task in self._outcomes.keys() - set(tasks):
                self._set_error(task, None)
                self._hub.write(partial(schedules.follow_file, task=task, exists=False))
                del self._outcomes[task]
            self._imported = self._seen

    def _stamps(self) -> Iterator[tuple[Path, int, int, int]]:
        root = self._folder.root
        for path in root.rglob("*") if isinstance(root, Path) else ():
            try:
                if not path.name.startswith(".") and path.is_file():
                    stat = path.stat()
                    yield path, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size
            except OSError:
                continue

    def _import(self, task: str) -> None:
        last = self._outcomes.get(task)
        try:
            bundle = self._folder.read(task)
            if (outcome := bundle.digest) != last:
                version = self._hub.publish(bundle)
                self._hub.write(partial(schedules.follow_file, task=task, exists=True))
                if last:
                    logger.info("%s is at version %d", task, version)
        except NotFoundError:
            return  # deleted since the listing
        except UsageError as error:
            if (outcome := str(error)) != last:
                kept = self._set_error(task, line(outcome, 2000))
                fate = "keeps its last good version" if kept else "is not loaded"
                logger.error("%s %s: %s", task, fate, outcome)
        self._outcomes[task] = outcome

    def _set_error(self, task: str, error: str | None) -> bool:
        """False if the hub has no version of the task."""
        sql = "UPDATE tasks SET error = ? WHERE id = ?"
        return bool(self._hub.write(lambda tx: tx.run(sql, error, line(task))))
