"""Finds the tasks that a command's arguments mean."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from crawlerhub.cli.connect import configuration
from crawlerhub.cli.output import warn
from crawlerhub.errors import NotFoundError, UsageError

if TYPE_CHECKING:
    from crawlerhub.config import Config
    from crawlerhub.protocol.calls import ManagedHub
    from crawlerhub.protocol.messages import Status


@dataclass
class Selection:
    """Tasks by name, by tag, or all."""

    names: list[str]
    tag: str | None  # Several are parted by commas.
    every: bool

    @classmethod
    def of(cls, names: list[str] | None, tags: list[str] | None, every: bool) -> "Selection":
        if every and (names or tags):
            raise UsageError("--all is every task, so it takes no names and no --tag.")
        if not all(tag.strip(", ") for tag in tags or ()):
            raise UsageError("--tag is empty. Give a tag's name.")
        if not (names or tags or every):
            raise UsageError("Name a task, or give --tag or --all.")
        return cls(list(dict.fromkeys(names or ())), ",".join(tags) if tags else None, every)

    @property
    def single(self) -> str | None:
        """The task, if just one was named."""
        return self.names[0] if len(self.names) == 1 and self.tag is None else None

    def known(self, hub: "ManagedHub") -> "dict[str, Status | None]":
        """The selected tasks as the hub has them. Those picked by tag or as all have a status."""
        picked = {status.task: status for status in self._picked(hub, configuration())}
        return {task: picked.get(task) for task in self._with_named(list(picked))}

    def runnable(self, hub: "ManagedHub", config: "Config") -> list[str]:
        """The selected tasks. For a hub in this process, the rule files have the last word."""
        from crawlerhub.connect import rule_folder

        found = {status.task for status in self._picked(hub, config) if not status.file_gone}
        if not config.url and (self.tag or self.every):
            files = rule_folder(config).tasks()
            found |= {task for task in files if self.every or self._file_is_tagged(task, config)}
        return self._with_named(sorted(found))

    def _picked(self, hub: "ManagedHub", config: "Config") -> "list[Status]":
        from crawlerhub.connect import review_rule_files

        review_rule_files(hub, config)
        return hub.tasks(self.tag) if self.tag or self.every else []

    def _file_is_tagged(self, task: str, config: "Config") -> bool:
        from crawlerhub.connect import rule_folder
        from crawlerhub.rules import load
        from crawlerhub.text import is_tagged

        try:
            return is_tagged(load(rule_folder(config).read(task)).spec.tags, self.tag or "")
        except UsageError as error:
            warn(f"warning: the tags of {task} cannot be read: {error}")
            return False

    def _with_named(self, found: list[str]) -> list[str]:
        if self.tag and not found:
            raise NotFoundError(f"No task has the tag {self.tag.replace(',', ' or ')}.")
        return list(dict.fromkeys([*self.names, *found]))
