"""Helpers for tests that use real programs and servers."""

import os
import shutil
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from random import SystemRandom
from typing import NoReturn, TypeVar

import pytest

T = TypeVar("T")

# The system gives higher ports to any socket that names none, such as another test's connection.
PORTS = range(20_000, 32_000)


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


def _own_ports() -> Iterator[int]:
    """Each of pytest-xdist's workers has its own, shuffled so that two test runs seldom meet."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    ports = PORTS[worker :: int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))]
    yield from cycle(SystemRandom().sample(ports, len(ports)))


_ports = _own_ports()


def free_port() -> int:
    """A port that stays free until its server starts, and while that server is restarted."""
    for port in islice(_ports, len(PORTS)):
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    pytest.fail("no port is free")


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
