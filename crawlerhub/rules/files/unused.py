"""Finds rule files in subfolders that nothing uses. Their authors may take them for tasks."""

import os
from collections.abc import Iterator
from pathlib import Path

from crawlerhub.errors import RuleError
from crawlerhub.rules.files.folder import HIDDEN, RuleFolder
from crawlerhub.rules.files.includes import ENDINGS, Kind, assemble
from crawlerhub.rules.schema.models import RuleFile
from crawlerhub.rules.yaml.reader import parse


def unused_rule_files(folder: RuleFolder) -> list[str]:
    """Their paths within the folder."""
    unused = set(_in_subfolders(Path(str(folder.root))))
    folder = folder.listed()
    for task in folder.tasks() if unused else ():
        unused -= _used_by(folder, task, unused)
    return sorted(path for path in unused if _is_rule(folder, path))


def _in_subfolders(root: Path) -> Iterator[str]:
    for place, folders, files in os.walk(root):
        inside = Path(place).relative_to(root)
        folders[:] = [
            name
            for name in folders
            if not name.startswith(HIDDEN) and inside / name != Path("fixtures")
        ]
        for name in files if inside.parts else ():
            if name.lower().endswith(ENDINGS) and not name.startswith(HIDDEN):
                yield (inside / name).as_posix()


def _used_by(folder: RuleFolder, task: str, paths: set[str]) -> set[str]:
    texts: dict[str, str] = {}

    def collect(path: str, kind: Kind) -> str | None:
        text = folder.text(path, kind)
        texts[path] = text or ""
        return text

    try:
        assemble(folder.file_of(task) or task, collect)
    except RuleError:  # A file that cannot be followed may use any file that it mentions.
        return {path for path in paths if any(Path(path).stem in text for text in texts.values())}
    return set(texts)


def _is_rule(folder: RuleFolder, path: str) -> bool:
    """Whether it has a key of a rule, as a file of data has not. Broken YAML counts too."""
    try:
        keys = parse(folder.text(path, "rule") or "", path).value
    except RuleError:
        return not path.lower().endswith(".json")
    return not RuleFile.model_fields.keys().isdisjoint(keys)
