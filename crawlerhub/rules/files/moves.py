"""Finds out what renaming or deleting a task does to the rules folder, and does it."""

import hashlib
import os
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from crawlerhub.errors import RuleError, StorageError, UsageError
from crawlerhub.rules.files.folder import RuleFolder, checked_task_name
from crawlerhub.rules.files.includes import ENDINGS, Kind, assemble

_MOST_NAMED = 10


class Move(NamedTuple):
    source: Path
    target: Path | None  # None deletes the source.
    digest: str  # This is of the source's bytes, as a file that was edited since is left alone.

    def carry_out(self) -> bool:
        """Gives False if nothing was left to do."""
        try:
            if not self.source.exists() or _digest(self.source) != self.digest:
                return False
            if self.target is None:
                self.source.unlink()
            elif _is_taken(self.target, self.source):
                return False
            else:
                self.source.rename(self.target)
        except FileNotFoundError:  # Another process has been quicker.
            return False
        except OSError as error:
            verb = "rename" if self.target else "delete"
            raise StorageError(f"Cannot {verb} {self.source}: {error.strerror}.") from None
        return True


def composed(task: str) -> str:
    """A name as the folder spells it, however it was typed."""
    return unicodedata.normalize("NFC", task)


def check_new_name(task: str, name: str) -> None:
    if checked_task_name(name) == task:
        raise UsageError(f"{task} has that name already.")


def refuse_twin(name: str, others: set[str]) -> None:
    """Two names that differ only in case would be one file on macOS and Windows."""
    for other in others - {name}:
        if other.casefold() == name.casefold():
            raise UsageError(f"The task {other} exists already. Choose another name than {name}.")


def for_delete(folder: RuleFolder, task: str) -> list[Move]:
    """Raises UsageError if the task's rule file cannot go."""
    advice = "Move what they share to a file whose name begins with _, or delete them first."
    return [Move(file, None, _digest(file)) for file in _movable(folder, task, advice)]


def for_rename(folder: RuleFolder, task: str, name: str) -> list[Move]:
    """The rule file and the fixtures. Raises UsageError if they cannot take the name."""
    check_new_name(task, name)
    tasks = set(folder.tasks())
    refuse_twin(name, tasks - {task})
    if {task, name} <= tasks:
        raise UsageError(f"The task {name} exists already, in {folder.file_of(name)}.")
    advice = "Rename the file yourself, correct their `extends`, and then rename the task."
    files = _movable(folder, task, advice)
    moves = [Move(file, file.with_name(name + file.suffix), _digest(file)) for file in files]
    if isinstance(folder.root, Path):
        fixtures = folder.root.resolve() / "fixtures"
        if any(one.name == task for one in fixtures.glob("*")):
            moves.append(Move(fixtures / task, fixtures / name, _digest(fixtures / task)))
    for source, target, _ in moves:
        if target and _is_taken(target, source):
            raise UsageError(f"{target} is in the way. Move it, or choose another name.")
    return moves


def _movable(folder: RuleFolder, task: str, advice: str) -> list[Path]:
    """The task's rule files, of which a broken task may have several."""
    if (main := folder.file_of(task)) is None:
        return []
    if not (isinstance(folder.root, Path) and os.access(folder.root, os.W_OK)):
        raise UsageError(
            f"{main} is in a folder that cannot be changed, {folder.root}. "
            "Rename or delete the file where it comes from, and then the task."
        )
    root = folder.root.resolve()
    tasks = set(folder.tasks())
    owners = {
        file: composed(file.stem)
        for file in sorted(root.iterdir())
        if composed(file.stem) in tasks and file.suffix.lower() in ENDINGS and file.is_file()
    }
    files = [file for file, owner in owners.items() if owner == task]
    users = [
        owner
        for file, owner in owners.items()
        if owner != task and not _named_by(folder, file).isdisjoint(files)
    ]
    if users:
        listed = ", ".join(users[:_MOST_NAMED]) + ", ..." * (len(users) > _MOST_NAMED)
        raise UsageError(f"Other tasks are built on {main}: {listed}. {advice}")
    return files


def _named_by(folder: RuleFolder, main: Path) -> set[Path]:
    """The files that a task is made of, as far as its rule can be read."""
    files: set[Path] = set()

    def collect(path: str, kind: Kind) -> str | None:
        files.update([main.parent / path, Path(os.path.realpath(main.parent / path))])
        return folder.text(path, kind) if kind == "rule" else ""

    with suppress(RuleError):
        assemble(main.name, collect)
    return files


def _is_taken(target: Path, source: Path) -> bool:
    """Where case does not count, a name in another case finds the source itself."""
    if not os.path.lexists(target):
        return False
    listed = any(one.name == target.name for one in target.parent.iterdir())
    return listed or not target.samefile(source)


def _digest(path: Path) -> str:
    """A folder has none, and neither has a file that cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""
