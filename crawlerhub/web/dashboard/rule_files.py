"""A task's rules as the editor holds them, and saving them to the hub and the rules folder."""

import hashlib
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from crawlerhub.errors import NotFoundError, RuleError, StorageError, UsageError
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
    def differing(self) -> list[str]:
        """The files of these rules that have another text in the rules folder."""
        return [] if self.on_disk is None else _differing(self.view, self.bundle.files)

    @property
    def stamp(self) -> str:
        return hashlib.sha256(repr((self.on_disk, self.text)).encode()).hexdigest()

    def edited(self, text: str) -> Bundle:
        """The bundle with another main file, and the files which that one names."""
        main = self.bundle.main
        if len(text.encode()) > MAX_MEGABYTES["rule"] * 2**20:
            raise RuleError(f"larger than {MAX_MEGABYTES['rule']} MB: shorten it", main)
        pushed = self.bundle.files if self.on_disk is None else {}
        given = pushed | {main: text.replace("\r\n", "\n")}
        return _gathered(self.view, self.bundle.task, main, given)


def _gathered(view: View, task: str, main: str, given: dict[str, str]) -> Bundle:
    """The main file with all that it names. Those that are not given come from the folder."""
    files: dict[str, str] = {}

    def collect(path: str, kind: Kind) -> str | None:
        found = given[path] if path in given else view.folder.text(path, kind)
        if found is not None:
            files[path] = found
        return found

    assemble(main, collect)
    return Bundle(task, main, files)


def compiled(view: View, bundle: Bundle, params: Params | None = None) -> RuleExtractor:
    """Load rules for extraction. Raises RuleError for all that `crawlerhub check` refuses."""
    load_plugins(view.config.plugins)
    rule = load(bundle)
    if kept := {name: text for name, text in (params or {}).items() if name in rule.params}:
        rule = load(bundle, kept)
    check_plugins(rule)
    return RuleExtractor(rule)


def save(view: View, new: Bundle, stamp: str) -> str:
    """Publish an edit, unless the source has changed since it had this stamp. Gives a notice.

    A source that has changed into this very edit is no conflict, so a save may be repeated.
    """
    compiled(view, new)
    with _SAVING:
        source = Source.of(view, new.task)
        if source.stamp != stamp and source.bundle != new:
            raise EditedMeanwhileError(f"{new.main} was edited meanwhile, so nothing was saved.")
        return _publish(view, new)


def create(view: View, task: str, text: str) -> str:
    name = f"{checked_task_name(task)}.yaml"
    bundle = Bundle(task, name, {name: text})
    compiled(view, bundle)
    with _SAVING:
        known = known_tasks(view)
        repeated = task in known and Source.of(view, task).bundle == bundle
        if task.casefold() in map(str.casefold, known) and not repeated:
            raise UsageError(f"The task {task} exists already. Choose another name.")
        with suppress(OSError):
            Path(str(view.folder.root)).mkdir(exist_ok=True)
        return _publish(view, bundle)


def known_tasks(view: View) -> set[str]:
    return {*view.folder.tasks(), *(status.task for status in view.hub.tasks())}


def unwritten(view: View, task: str) -> list[str]:
    """The files of the version in use that differ in the folder, if the task has a file there."""
    return _differing(view, view.hub.bundle(task).files) if view.folder.file_of(task) else []


def _differing(view: View, files: dict[str, str]) -> list[str]:
    def same(path: str) -> bool:
        with suppress(RuleError):
            return view.folder.text(path, "list") == files[path]
        return False

    return [path for path in files if not same(path)]


def _publish(view: View, new: Bundle) -> str:
    folder = view.folder
    # The file is written only if the files that it names are the same in the folder. For a pushed
    # task they may be missing, or belong to another task.
    others = {path: text for path, text in new.files.items() if path != new.main}
    if not (isinstance(folder.root, Path) and folder.root.is_dir()) or _differing(view, others):
        return f"Published version {view.hub.publish(new, 'editor')}, in the hub alone."
    path = rewrite(folder, new)
    version = view.hub.publish(new, "editor")
    view.hub.publish(new)  # Publishing it again as an import of the file clears the file's error.
    return f"Published version {version}, and wrote {path}."


def roll_back(view: View, task: str, number: int) -> str:
    """Publish an earlier version again, and write its files where that is safe. Gives a notice.

    The hub takes the version whatever becomes of the files, since a rollback is often urgent.
    """
    hub, old = view.hub, view.hub.bundle(task, number)
    outcome = "It is in the hub alone, since the task has no rule file here."
    with _SAVING:
        if view.folder.file_of(task):
            try:
                old = _restore(view, old)
            except (UsageError, StorageError) as error:
                outcome = f"It is in the hub alone. {error}"
            else:
                outcome = f"So has {view.folder.root / old.main}."
                hub.publish(
                    old, "rollback"
                )  # This comes first, so that the import adds no version.
            # The folder is imported now, or its next import would replace the rollback.
            with suppress(UsageError):
                hub.publish(view.folder.read(task))
        version = hub.publish(old, "rollback")
    return f"Version {version} has the rules of version {number}. {outcome}"


def _restore(view: View, old: Bundle) -> Bundle:
    """Write a version's files, and give the task as the folder then has it.

    Raises an error that says why, if the folder is left with other rules than the version's.
    """
    folder, task = view.folder, old.task
    now = folder.read(task)
    if now.digest != view.hub.reader.imported_digest(task):
        raise UsageError(f"{now.main} was left as it is, since it has edits that were not in use.")
    # The rule file may have been given another ending since.
    files = {now.main if path == old.main else path: text for path, text in old.files.items()}
    changed = _differing(view, files)
    kept = [path for path in changed if path != now.main and not _is_own(view, now, path)]
    own = {path: text for path, text in files.items() if path not in kept}
    new = _gathered(view, task, now.main, own)
    compiled(view, new)
    for path in reversed(changed):  # A file is written after those that it names.
        if path in new.files and path in own:
            rewrite(folder, new, path)
    if new.files != files:
        left = ", ".join(path for path in files if new.files.get(path) != files[path])
        raise UsageError(f"Not written, since other tasks may need today's text: {left}.")
    return new


def _is_own(view: View, now: Bundle, path: str) -> bool:
    """Whether writing a file would change no other task, and lose no text that History lacks."""
    if view.folder.is_task_file(path):
        return False
    if path not in now.files and view.folder.text(path, "list") is not None:
        return False
    return not any(path in _named(view, task) for task in view.folder.tasks() if task != now.task)


def _named(view: View, task: str) -> dict[str, str]:
    """A task's files: those in the folder, or its last good ones while those have an error."""
    with suppress(UsageError):
        return view.folder.read(task).files
    with suppress(NotFoundError):
        return view.hub.bundle(task).files
    return {}
