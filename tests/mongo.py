"""A MongoDB server of the tests' own."""

import subprocess
from pathlib import Path

from pymongo import MongoClient

from tests.programs import free_port, listening, need, wait_for


class MongoServer:
    def __init__(self, folder: Path) -> None:
        self._program, self._folder, self.port = need("mongod"), folder, free_port()
        self.url = f"mongodb://127.0.0.1:{self.port}/test"
        self.start()

    def start(self) -> None:
        address = ["--bind_ip", "127.0.0.1", "--port", str(self.port), "--nounixsocket"]
        self._process = subprocess.Popen(
            [self._program, "--dbpath", self._folder, "--wiredTigerCacheSizeGB", "0.25", *address],
            stdout=subprocess.DEVNULL,
        )
        wait_for(lambda: listening(self.port), "MongoDB to start")

    def stop(self) -> None:
        """At once, as in a crash."""
        self._process.kill()
        self._process.wait()

    close = stop

    def documents(self, collection: str) -> list[dict]:
        with MongoClient(self.url) as client:
            return list(client.get_default_database()[collection].find())
