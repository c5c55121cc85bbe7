"""Fixtures for real databases: a PostgreSQL server of the tests' own, and URLs of empty ones."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import uuid
from contextlib import closing, suppress
from pathlib import Path

import psycopg
import pytest

from tests.programs import free_port, listening, need, wait_for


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

    def start(self, **env: str) -> None:
        command = [self._program, "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        options = self._options | {"env": os.environ | env, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen([*command, "--fsync=off", "--autovacuum=off"], **options)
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


class PgBouncer:
    """In transaction mode, before a database of its own."""

    def __init__(self, postgres: PostgresServer, folder: Path, pool_size: int = 20) -> None:
        name, port = f"test_{uuid.uuid4().hex}", free_port()
        with psycopg.connect(postgres.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        self.url = f"postgresql://test@127.0.0.1:{port}/{name}"
        (folder / "pgbouncer.ini").write_text(
            f"[databases]\n{name} = host=127.0.0.1 port={postgres.port} user=test\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = any\npool_mode = transaction\ndefault_pool_size = {pool_size}\n"
        )
        user = ["-u", "nobody"] if os.geteuid() == 0 else []
        command = [need("pgbouncer"), *user, folder / "pgbouncer.ini"]
        self._process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        wait_for(lambda: listening(port), "PgBouncer to start")

    def close(self) -> None:
        self._process.kill()
        self._process.wait()


class Cable:
    """A way to a database that can go silent. Even a connection's end is then not passed on."""

    def __init__(self, url: str) -> None:
        self._port = psycopg.conninfo.conninfo_to_dict(url)["port"]
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{self._port}/", f":{self._listener.getsockname()[1]}/")
        self._sockets, self._whole = [self._listener], threading.Event()
        self._left = float("inf")
        self.mend()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self, after: int = 0) -> None:
        """Go silent once so many more bytes have passed."""
        self._left = after
        if not after:
            self._whole.clear()

    @property
    def silent(self) -> bool:
        return not self._whole.is_set()

    def mend(self) -> None:
        self._left = float("inf")
        self._whole.set()

    def close(self) -> None:
        self.mend()
        for one in self._sockets:
            with suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)
            one.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                self._sockets.append(near := self._listener.accept()[0])
                self._sockets.append(far := socket.create_connection(("127.0.0.1", self._port)))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source: socket.socket, target: socket.socket) -> None:
        with suppress(OSError):
            while data := source.recv(4096):
                self._whole.wait()
                self._left -= len(data)
                if self._left <= 0:
                    self._whole.clear()
                target.sendall(data)
        self._whole.wait()
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)


@pytest.fixture(scope="session")
def postgres():
    """A test that stops it starts it again."""
    with closing(PostgresServer()) as server:
        yield server


@pytest.fixture
def pgbouncer(postgres, tmp_path):
    """The URL of an empty database behind PgBouncer."""
    with closing(PgBouncer(postgres, tmp_path)) as server:
        yield server.url


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/hub.db"
    return request.getfixturevalue("postgres").new_database()
