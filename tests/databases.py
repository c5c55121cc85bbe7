"""Fixtures for real databases: a PostgreSQL server of the tests' own, and URLs of empty ones."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from tests.programs import free_port, need, wait_for


class PostgresServer:
    def __init__(self) -> None:
        initdb, self._program = need("initdb"), need("postgres")
        self.port = free_port()
        self.url = f"postgresql://test@127.0.0.1:{self.port}/postgres"
        self._folder = Path(tempfile.mkdtemp(prefix="crawlerhub-postgres-"))
        # PostgreSQL refuses to run as root.
        self._options = {"cwd": self._folder, "user": "nobody" if os.geteuid() == 0 else None}
        if self._options["user"]:
            shutil.chown(self._folder, "nobody")
        command = [initdb, "-D", "data", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*command, "--no-locale"], check=True, capture_output=True, **self._options)
        self.start()

    def start(self) -> None:
        command = [self._program, "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self._process = subprocess.Popen(
            [*command, "-c", "fsync=off"], stderr=subprocess.DEVNULL, **self._options
        )
        wait_for(self._answers, "PostgreSQL to start")

    def stop(self) -> None:
        """At once, as in a crash."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def new_database(self) -> str:
        """The URL of an empty schema."""
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{self.url}?options=-csearch_path%3D{name}"

    def close(self) -> None:
        self.stop()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _answers(self) -> bool:
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True


@pytest.fixture(scope="session")
def postgres():
    """A test that stops it starts it again."""
    with closing(PostgresServer()) as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/hub.db"
    return request.getfixturevalue("postgres").new_database()
