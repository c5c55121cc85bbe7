"""A task's rules as the editor holds them, and saving them to the hub and the rules folder."""

import hashlib
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from crawlerhub.errors import RuleError, UsageError
from crawlerhub.extract import RuleExtractor, load_plugins
from crawlerhub.hub.outputs.targets.plugin import check_plugins
from crawlerhub.protocol.messages import Params
from crawlerhub.rules import Bundle, load
from crawlerhub.rules.files.folder import MAX_MEGABYTES, checked_task_name, rewrite
from crawlerhub.rules.files.includes import Kind, assemble
from crawlerhub.web.dashboard.view import View

_SAVING = threading.Lock()


class EditedMeanwhileError(UsageError):
    """The rules are no longer those that the edit began from."""


@dataclass
class Source:
    view: View
    bundle: Bundle  # If the rule file has an error, this holds the main file alone.
    on_disk: str | None  # This is the rule file's text.

    @classmethod
    def of(cls, view: View, task: str) -> "Source":
        """The current version, unless the rule file has edits that the hub has not imported."""
        name = view.folder.file_of(task)
        text = view.folder.text(name, "rule") if name else None
        if name is None or text is None:
            return cls(view, view.hub.bundle(task), None)
        try:
            bundle = view.folder.read(task)
        except RuleError:
            return cls(view, Bundle(task, name, {name: text}), text)
        if bundle.digest == view.hub.reader.imported_digest(task):
            current = view.hub.bundle(task)
            bundle = current if current.main == name else bundle
        return cls(view, bundle, text)

    @property
    def text(self) -> str:
        return self.bundle.files[self.bundle.main]

    @property
    def stamp(self) -> str:
        return hashlib.sha256(repr((self.on_disk, self.text)).encode()).hexdigest()

    def edited(self, text: str) -> Bundle:
        """The bundle with another main file, and the files which that one names."""
        main = self.bundle.main
        if len(text.encode()) > MAX_MEGABYTES["rule"] * 2**20:
            raise RuleError(f"larger than {MAX_MEGABYTES['rule']} MB: shorten it", main)
        files = {main: text.replace("\r\n", "\n")}

        def collect(path: str, kind: Kind) -> str | None:
            pushed = self.bundle.files.get(path) if self.on_disk is None else None
            if found := files.get(path, pushed or self.view.folder.text(path, kind)):
                files[path] = found
            return found

        assemble(main, collect)
        return Bundle(self.bundle.task, main, files)


def compiled(view: View, bundle: Bundle, params: Params | None = None) -> RuleExtractor:
    """Load rules for extraction. Raises RuleError for all that `crawlerhub check` refuses."""
    load_plugins(view.config.plugins)
    rule = load(bundle)
    if kept := {name: text for name, text in (params or {}).items() if name in rule.params}:
        rule = load(bundle, kept)
    check_plugins(rule)
    return RuleExtractor(rule)


def save(view: View, new: Bundle, stamp: str) -> str:
    """Publish an edit, unless the source has changed since it had this stamp. Gives a notice."""
    compiled(view, new)
    with _SAVING:
        if Source.of(view, new.task).stamp != stamp:
            raise EditedMeanwhileError(f"{new.main} was edited meanwhile, so nothing was saved.")
        return _publish(view, new)


def create(view: View, task: str, text: str) -> str:
    name = f"{checked_task_name(task)}.yaml"
    bundle = Bundle(task, name, {name: text})
    compiled(view, bundle)
    with _SAVING:
        if task.casefold() in map(str.casefold, known_tasks(view)):
            raise UsageError(f"The task {task} exists already. Choose another name.")
        with suppress(OSError):
            Path(str(view.folder.root)).mkdir(exist_ok=True)
        return _publish(view, bundle)


def known_tasks(view: View) -> set[str]:
    return {*view.folder.tasks(), *(status.task for status in view.hub.tasks())}


def _publish(view: View, new: Bundle) -> str:
    folder = view.folder
    # The file is written only if the files that it names are the same in the folder. For a pushed
    # task they may be missing, or belong to another task.
    others = {path: text for path, text in new.files.items() if path != new.main}
    fits = all(folder.text(path, "list") == text for path, text in others.items())
    if not (isinstance(folder.root, Path) and folder.root.is_dir() and fits):
        return f"Published version {view.hub.publish(new, 'editor')}, in the hub alone."
    path = rewrite(folder, new)
    version = view.hub.publish(new, "editor")
    view.hub.publish(new)  # Publishing it again as an import of the file clears the file's error.
    return f"Published version {version}, and wrote {path}."
