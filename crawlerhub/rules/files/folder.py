"""Reads and writes the folder of rule files, which may also be inside a zipped egg."""

import os
import re
import shutil
import unicodedata
from contextlib import suppress
from importlib.resources.abc import Traversable
from pathlib import Path

from crawlerhub.errors import NotFoundError, RuleError, StorageError, UsageError
from crawlerhub.rules.base.bundle import Bundle
from crawlerhub.rules.base.text_files import decode, decode_unicode, encoding_of, unix_newlines
from crawlerhub.rules.files.includes import ENDINGS, Kind, assemble
from crawlerhub.rules.schema.base import suggest

MAX_MEGABYTES: dict[Kind, int] = {"rule": 1, "stylesheet": 1, "list": 16}

_TASK_NAME = re.compile(r"[^\W_][\w.-]{0,59}")
HIDDEN = ("_", ".", "~$")  # A file whose name begins so is no task.
_BOM = "\ufeff"
_FORMS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")


def checked_task_name(task: str) -> str:
    if not _TASK_NAME.fullmatch(task):
        allowed = "up to 60 letters, digits, _, - and dots, beginning with a letter or digit"
        raise UsageError(f"{task!r} cannot name a task: use {allowed}.")
    return task


class RuleFolder:
    def __init__(self, root: str | Path | Traversable) -> None:
        self.root: Traversable = Path(root) if isinstance(root, str) else root
        self._listing: dict[str, list[str]] | None = None

    def listed(self) -> "RuleFolder":
        """This folder with the tasks that it has now, for reading many without listing it again."""
        folder = RuleFolder(self.root)
        folder._listing = self._files()
        return folder

    def tasks(self) -> list[str]:
        return sorted(self._files())

    def file_of(self, task: str) -> str | None:
        return min(self._files(task).get(task, ()), default=None)

    @staticmethod
    def is_task_file(path: str) -> bool:
        """Whether a file at this path in the folder is a task, and not only named by one."""
        hidden = path.startswith(HIDDEN)
        return path.lower().endswith(ENDINGS) and not hidden and "/" not in path

    def read(self, task: str) -> Bundle:
        """The task's rule file with every file that it names."""
        task = unicodedata.normalize("NFC", task)
        known = self._files(task)
        if task not in known:
            raise NotFoundError(self._unknown(task, self.tasks()))
        main, *others = sorted(known[task])
        if others:
            raise RuleError(f"{others[0]} is the task `{task}` too: rename or remove one", main)
        files: dict[str, str] = {}

        def collect(path: str, kind: Kind) -> str | None:
            if (text := self.text(path, kind)) is not None:
                files[path] = text
            return text

        assemble(main, collect)
        return Bundle(task, main, files)

    def _files(self, only: str | None = None) -> dict[str, list[str]]:
        """The files of all tasks, or of one. The second is quick in a folder of thousands."""
        if self._listing is not None:
            return self._listing
        root, files = self.root, dict[str, list[str]]()
        if not root.is_dir():
            return files
        entries = os.scandir(root) if isinstance(root, Path) else root.iterdir()
        for name in (entry.name for entry in entries):
            # macOS spells file names decomposed; people type them composed.
            task = unicodedata.normalize("NFC", name.rpartition(".")[0])
            if only in (None, task) and self.is_task_file(name) and (root / name).is_file():
                files.setdefault(task, []).append(name)
        return files

    def _unknown(self, task: str, known: list[str]) -> str:
        if not known:
            state = "holds no rule file" if self.root.is_dir() else "does not exist"
            fix = "Start one with `crawlerhub new TASK URL`, or set CRAWLERHUB_RULES"
            return f"unknown task `{task}`: the folder {self.root} {state}. {fix}"
        listing, nearest = f"The tasks are: {', '.join(known)}", suggest(task, known, "tasks")
        return f"unknown task `{task}`. {listing if nearest == listing else f'{nearest} {listing}'}"

    def text(self, path: str, kind: Kind) -> str | None:
        """The text of one file of the folder, without parsing it. None if there is no such file."""
        file, limit = self.root.joinpath(*path.split("/")), MAX_MEGABYTES[kind] * 2**20
        try:
            if not file.is_file():
                return None
            if isinstance(file, Path) and isinstance(self.root, Path):
                self._stay_inside(file, self.root, path)
            with file.open("rb") as stream:
                data = stream.read(limit + 1)
        except OSError as error:
            raise RuleError(f"cannot be read: {error.strerror}", path) from None
        if len(data) > limit:
            fix = "give many URLs to `crawlerhub add TASK --file`"
            raise RuleError(f"larger than {MAX_MEGABYTES[kind]} MB: {fix}", path)
        return unix_newlines(_decode(data, path, kind))

    @staticmethod
    def _stay_inside(file: Path, root: Path, path: str) -> None:
        if not file.resolve().is_relative_to(root.resolve()):
            raise RuleError("a link that leads outside the rules folder: copy the file in", path)


def _decode(data: bytes, path: str, kind: Kind) -> str:
    try:
        return decode(data) if kind == "list" else decode_unicode(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise RuleError("this line is not UTF-8: save the file as UTF-8", path, line) from None


def rewrite(folder: RuleFolder, bundle: Bundle, name: str | None = None) -> Path:
    """Write a bundle's main file, or the one with this name. Its encoding and line ends stay."""
    name = name or bundle.main
    named = Path(str(folder.root), name)
    path = named.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        old = path.read_bytes() if path.exists() else b""
        # Python's utf-16 and utf-32 codecs would write this machine's byte order, not the file's.
        marked = next((form for form in _FORMS if old.startswith(_BOM.encode(form))), None)
        encoding = marked or encoding_of(old)
        text = _BOM * bool(marked) + bundle.files[name].removeprefix(_BOM)
        ending = "\r\n" if "\r\n" in old.decode(encoding, "replace") else "\n"
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(text.replace("\n", ending).encode(encoding))
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except UnicodeEncodeError as error:
        raise StorageError(f"Cannot write {named} as {error.encoding}: save it as UTF-8.") from None
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise StorageError(f"Cannot write {named}: {error.strerror}.") from None
    return named
