"""Says where a rules folder is, and when its files were written."""

import os
import socket
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from crawlerhub.rules.files.folder import RuleFolder

# The root of a file system has one of the first numbers, which is the same on every disk.
_FIRST_OWN_INODE = 257


class Place(NamedTuple):
    machine: str
    path: str
    inode: str  # This is empty for an egg, and for a folder that does not exist.

    @classmethod
    def of(cls, folder: RuleFolder) -> "Place":
        root = folder.root
        if not isinstance(root, Path):  # Each deployment of an egg has another path.
            return cls(socket.gethostname(), f"egg:{os.environ.get('SCRAPY_PROJECT', '')}", "")
        return cls(socket.gethostname(), str(root.resolve()), _inode(root))

    @property
    def has_gone(self) -> bool:
        """Whether this machine has no such folder any more."""
        return Path(self.path).is_absolute() and not _inode(Path(self.path))

    def shares_inode(self, other: "Place") -> bool:
        return self.inode == other.inode and int(self.inode or 0) >= _FIRST_OWN_INODE


def _inode(root: Path) -> str:
    try:
        return str(root.stat().st_ino)
    except OSError:
        return ""


def written(folder: RuleFolder, paths: Iterable[str]) -> float:
    """When the newest of these files was written. Those of an egg count as new."""
    try:
        return max(Path(str(folder.root), path).stat().st_mtime for path in paths)
    except OSError:
        return time.time()
