"""A task's rules as the editor holds them, and saving them to the hub and the rules folder."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from crawlerhub.errors import NotFoundError, RuleError, StorageError, UsageError
from crawlerhub.extract import RuleExtractor, load_plugins
from crawlerhub.hub.outputs.targets.plugin import check_plugins
from crawlerhub.hub.services.rule_imports import RuleImports
from crawlerhub.protocol.messages import Params
from crawlerhub.rules import Bundle, RuleFolder, load
from crawlerhub.rules.files.folder import MAX_MEGABYTES, checked_task_name, rewrite
from crawlerhub.rules.files.includes import Kind, assemble
from crawlerhub.web.dashboard.view import View


class EditedMeanwhileError(UsageError):
    """The rules are no longer those that the edit began from."""


@dataclass
class Source:
    view: View
    bundle: Bundle  # If the rule file has an error, this holds the main file alone.
    on_disk: str | None  # This is the rule file's text.
    version: int  # This is the version in use, or 0.
    is_outdated: bool = False  # The folder has older rules than the hub.

    @classmethod
    def of(cls, view: View, task: str) -> "Source":
        """The current version, unless the rule file has edits that the hub has not imported."""
        imports = RuleImports(view.hub, view.folder)
        version, name = imports.version(task), view.folder.file_of(task)
        text = view.folder.text(name, "rule") if name else None
        if name is None or text is None:
            return cls(view, view.hub.bundle(task), None, version)
        try:
            bundle = view.folder.read(task)
        except RuleError:
            return cls(view, Bundle(task, name, {name: text}), text, version)
        if not version or (verdict := imports.verdict(bundle)) == "edited":
            return cls(view, bundle, text, version)
        current = _with_main(view.hub.bundle(task), name)
        return cls(view, current, text, version, verdict == "outdated")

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
        pushed = self.bundle.files if self.on_disk is None or self.is_outdated else {}
        given = pushed | {main: text.replace("\r\n", "\n")}
        return _gathered(self.view, self.bundle.task, main, given)


def _with_main(bundle: Bundle, main: str) -> Bundle:
    """The rule file may have been given another ending since a version was published."""
    files = {main if path == bundle.main else path: text for path, text in bundle.files.items()}
    return Bundle(bundle.task, main, files)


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
    source = Source.of(view, new.task)
    is_free = source.stamp == stamp or source.bundle == new
    if is_free and (notice := _publish(view, new, source.version)):
        return notice
    raise EditedMeanwhileError(f"{new.main} was edited meanwhile, so nothing was saved.")


def create(view: View, task: str, text: str) -> str:
    name = f"{checked_task_name(task)}.yaml"
    bundle = Bundle(task, name, {name: text})
    compiled(view, bundle)
    known = known_tasks(view)
    repeated = task in known and Source.of(view, task).bundle == bundle
    if repeated or task.casefold() not in map(str.casefold, known):
        with suppress(OSError):
            Path(str(view.folder.root)).mkdir(exist_ok=True)
        if notice := _publish(view, bundle, 0):
            return notice
    raise UsageError(f"The task {task} exists already. Choose another name.")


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


def _publish(view: View, new: Bundle, over: int) -> str | None:
    """Gives a notice, or None if another save has replaced version `over` meanwhile."""
    folder = view.folder
    # The file is written only if the files that it names are the same in the folder. For a pushed
    # task they may be missing, or belong to another task.
    others = {path: text for path, text in new.files.items() if path != new.main}
    fits = isinstance(folder.root, Path) and folder.root.is_dir() and not _differing(view, others)
    write = partial(rewrite, folder, new) if fits else None
    if (version := RuleImports(view.hub, folder).save(new, "editor", over, write)) is None:
        return None
    outcome = f"and wrote {folder.root / new.main}" if fits else "in the hub alone"
    return f"Published version {version}, {outcome}."


def roll_back(view: View, task: str, number: int) -> str:
    """Publish an earlier version again, and write its files where that is safe. Gives a notice.

    The hub takes the version whatever becomes of the files, since a rollback is often urgent.
    """
    hub, old = view.hub, view.hub.bundle(task, number)
    imports, version = RuleImports(hub, view.folder), None
    outcome = "It is in the hub alone, since the task has no rule file here."
    if view.folder.file_of(task):
        try:
            new, paths = _restored(view, old)
            write = partial(_write, view, new, paths)
            if left := _left(old, new):
                write()
                raise UsageError(f"Not written, since other tasks may need today's text: {left}.")
            version = imports.save(new, "rollback", None, write)
            outcome = f"So has {view.folder.root / new.main}."
        except (UsageError, StorageError) as error:
            outcome = f"It is in the hub alone. {error}"
            # The folder is imported now, or its next import would replace the rollback.
            with suppress(UsageError):
                imports.take(view.folder.read(task))
    version = version or hub.publish(old, "rollback")
    return f"Version {version} has the rules of version {number}. {outcome}"


def _restored(view: View, old: Bundle) -> tuple[Bundle, list[str]]:
    """The task as it is with those of a version's files that may be written, and their paths."""
    now = view.folder.read(old.task)
    if RuleImports(view.hub, view.folder).verdict(now) == "edited":
        raise UsageError(f"{now.main} was left as it is, since it has edits that were not in use.")
    files = _with_main(old, now.main).files
    changed = _differing(view, files)
    kept = [path for path in changed if path != now.main and not _is_own(view, now, path)]
    own = {path: text for path, text in files.items() if path not in kept}
    new = _gathered(view, old.task, now.main, own)
    compiled(view, new)
    return new, [path for path in changed if path in new.files and path in own]


def _left(old: Bundle, new: Bundle) -> str:
    """The files of a version that the folder does not get."""
    files = _with_main(old, new.main).files
    return ", ".join(path for path in files if new.files.get(path) != files[path])


def _write(view: View, bundle: Bundle, paths: list[str]) -> None:
    for path in reversed(paths):  # A file is written after those that it names.
        rewrite(view.folder, bundle, path)


def _is_own(view: View, now: Bundle, path: str) -> bool:
    """Whether writing a file would change no other task, and lose no text that History lacks."""
    if view.folder.is_task_file(path):
        return False
    if path not in now.files and view.folder.text(path, "list") is not None:
        return False
    folder = view.folder.listed()
    others = (task for task in folder.tasks() if task != now.task)
    return not any(path in _named(view, folder, task) for task in others)


def _named(view: View, folder: RuleFolder, task: str) -> dict[str, str]:
    """A task's files: those in the folder, or its last good ones while those have an error."""
    with suppress(UsageError):
        return folder.read(task).files
    with suppress(NotFoundError):
        return view.hub.bundle(task).files
    return {}
