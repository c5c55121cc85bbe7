"""A MariaDB server of the tests' own."""

import getpass
import subprocess
import uuid
from pathlib import Path

import pymysql

from tests.programs import free_port, listening, need, wait_for


class MariaServer:
    """It has MariaDB's own defaults, such as Latin-1, and takes packets of 4 MB."""

    def __init__(self, folder: Path) -> None:
        self.port = free_port()
        options = ["--no-defaults", f"--datadir={folder}", f"--user={getpass.getuser()}"]
        options += ["--innodb-log-file-size=16M", "--innodb-flush-method=nosync"]
        # A server that starts deletes the temporary tables of all others that share this folder.
        options += [f"--tmpdir={folder}"]
        subprocess.run(
            [need("mariadb-install-db"), *options, "--auth-root-authentication-method=normal"],
            check=True,
            capture_output=True,
        )
        options += ["--bind-address=127.0.0.1", f"--port={self.port}", "--socket=socket"]
        self._process = subprocess.Popen(
            [need("mariadbd"), *options, "--max-allowed-packet=4M"], stderr=subprocess.DEVNULL
        )
        wait_for(lambda: listening(self.port), "MariaDB to start")

    def connect(self, database: str | None = None) -> pymysql.Connection:
        """The connection reads double quotes as other databases do."""
        return pymysql.connect(
            host="127.0.0.1", port=self.port, user="root", database=database, sql_mode="ANSI_QUOTES"
        )

    def new_database(self) -> str:
        """Its name does not begin with `test`, since MariaDB opens those to every user."""
        name = f"shop_{uuid.uuid4().hex}"
        with self.connect() as connection:
            connection.query(f"CREATE DATABASE {name}")
        return name

    def url(self, database: str) -> str:
        return f"mysql+pymysql://root@127.0.0.1:{self.port}/{database}"

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
