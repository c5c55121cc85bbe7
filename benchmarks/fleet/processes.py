"""Programs that can be killed, frozen and started again, and what they have cost."""

import os
import random
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import psycopg
from workloads import program

# The system gives higher ports to outgoing connections, which could take that of a killed server.
_PORTS = iter(random.sample(range(10_000, 20_000), 10_000))
_PATIENCE = 120  # seconds for a program to start or to stop


class BrokenError(Exception):
    """The fleet cannot go on."""


def spare_port() -> int:
    for port in _PORTS:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise BrokenError("No port is free.")


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Process:
    """A program with one log for all its lives. Its role names the programs that are like it."""

    crash_signal = signal.SIGKILL

    def __init__(
        self, name: str, role: str, command: list[str], folder: Path, **options: Any
    ) -> None:
        self.name, self.role, self.log = name, role, folder / f"{name}.log"
        self.lives = 0
        self._command, self._options = command, {"cwd": folder} | options
        self._popen: subprocess.Popen[bytes] | None = None
        self._spent = 0.0

    def start(self) -> None:
        with self.log.open("ab") as log:
            self._popen = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self._options
            )
        self.lives += 1

    def wait_until(self, ready: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not ready():
            self.check()
            if time.monotonic() > deadline:
                raise BrokenError(f"{self.name} was not ready after {_PATIENCE} s.")
            time.sleep(0.05)

    def check(self) -> None:
        if self._popen and self._popen.poll() is not None:
            raise BrokenError(f"{self.name} has ended by itself, with {self._popen.returncode}.")

    def kill(self) -> None:
        if self._popen:
            self._spent = self.cpu()
            self._popen.send_signal(self.crash_signal)
            self._popen.wait()
            self._popen = None

    def freeze(self) -> None:
        self._popen.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self._popen.send_signal(signal.SIGCONT)

    def cpu(self) -> float:
        """The seconds that all its lives have used, with their children."""
        return self._spent + sum(self._measure(lambda one: sum(one.cpu_times()[:4])))

    def memory(self) -> float:
        """Its MB with those of its children, or 0 while it is dead."""
        return sum(self._measure(self._bytes)) / 1e6

    def _bytes(self, process: psutil.Process) -> int:
        return process.memory_info().rss

    def _measure(self, read: Callable[[psutil.Process], float]) -> Iterator[float]:
        if self._popen and self._popen.poll() is None:
            parent = psutil.Process(self._popen.pid)
            for process in [parent, *parent.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    yield read(process)


class Worker(Process):
    def memory(self) -> float:
        """Its own MB. A child process comes with a freeze during extraction, and soon ends."""
        return next(self._measure(self._bytes), 0) / 1e6


class Hub(Process):
    """`serve` refuses to start while its database is down, and counts on a supervisor for that."""

    def start(self) -> None:
        self._earlier_log = self.log.stat().st_size if self.log.exists() else 0
        super().start()

    def is_serving(self) -> bool:
        return b"The hub is at" in self._said()

    def check(self) -> None:
        try:
            super().check()
        except BrokenError:
            if self.is_serving() or not re.search(rb"(?m)^error: .* does not answer", self._said()):
                raise
            self.start()

    def _said(self) -> bytes:
        return self.log.read_bytes()[self._earlier_log :]


class Postgres(Process):
    """A new server with the databases `hub` and `output`. Its commits are durable."""

    # The server ends all its processes with no checkpoint, and must recover when it starts.
    crash_signal = signal.SIGQUIT

    def __init__(self, folder: Path) -> None:
        self.port, self.data = spare_port(), folder / "postgres"
        self.data.mkdir()
        # PostgreSQL refuses to run as root.
        owner = "nobody" if os.geteuid() == 0 else None
        if owner:
            folder.chmod(0o711)
            shutil.chown(self.data, owner)
        options = {"cwd": self.data, "user": owner}
        initdb = [_postgres_program("initdb"), "-D", ".", "-U", "bench", "-A", "trust"]
        initdb += ["-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **options)
        command = [_postgres_program("postgres"), "-D", ".", "-h", "127.0.0.1", "-k", ""]
        command += ["-p", str(self.port), "-c", "shared_buffers=1GB"]
        super().__init__("postgres", "PostgreSQL", command, folder, **options)

    def url(self, database: str) -> str:
        return f"postgresql://bench@127.0.0.1:{self.port}/{database}"

    def create_databases(self) -> None:
        self.wait_until(lambda: self.row("postgres", "SELECT 1"))
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute("CREATE DATABASE hub")
            connection.execute("CREATE DATABASE output")

    def row(self, database: str, sql: str) -> tuple[Any, ...] | None:
        """A query's first row, or None while the server is down."""
        with suppress(psycopg.OperationalError), psycopg.connect(self.url(database)) as connection:
            return connection.execute(sql).fetchone()
        return None

    def _bytes(self, process: psutil.Process) -> int:
        """Its processes share their buffers, which this counts only once."""
        return process.memory_full_info().pss


@contextmanager
def new_postgres() -> Iterator[str]:
    """The URL of an empty database, on a server that lasts as long as the block."""
    with tempfile.TemporaryDirectory() as folder:
        postgres = Postgres(Path(folder))
        try:
            postgres.start()
            postgres.create_databases()
            yield postgres.url("hub")
        finally:
            postgres.kill()


def _postgres_program(name: str) -> str:
    debian = max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    return str(debian) if debian else program(name)


def crawlerhub(machine: str, *arguments: str) -> list[str]:
    """The command as if on a machine of its own, where no hub can see that it has died."""
    renamed = f"import socket; socket.gethostname = lambda: {machine!r}"
    main = "from crawlerhub.cli import main; main()"
    return [sys.executable, "-c", f"{renamed}; {main}", *arguments]
