"""Helpers for tests that use real programs and servers."""

import os
import shutil
import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, TypeVar

import pytest

T = TypeVar("T")


def need(name: str) -> str:
    """The path of a program, from PATH or from where Debian puts it."""
    postgres = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [os.environ.get("PATH", os.defpath), "/usr/sbin", *map(str, postgres)]
    return shutil.which(name, path=os.pathsep.join(folders)) or _missing(name)


def need_folder(pattern: str) -> Path:
    """The folder under /usr/share/doc that matches, such as `postgresql-doc-*/html`."""
    return max(Path("/usr/share/doc").glob(pattern), default=None) or _missing(pattern)


def _missing(name: str) -> NoReturn:
    if os.environ.get("CI"):
        pytest.fail(f"{name} is not installed, and CI may not skip")
    pytest.skip(f"{name} is not installed")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition: Callable[[], T], what: str = "the condition", timeout: float = 60) -> T:
    """The first true value that `condition` gives."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"waited {timeout:g} s for {what}")
        time.sleep(0.05)
    return value
