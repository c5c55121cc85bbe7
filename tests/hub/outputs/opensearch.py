"""An OpenSearch server of the tests' own."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import pytest
import requests

from tests.programs import free_port, wait_for

PREFIX = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "crawlerhub/opensearch")
LARGEST_REQUEST = 200_000
_JVM = "-Xms256m -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1"


class OpenSearchServer:
    def __init__(self) -> None:
        if not (PREFIX / "bin/opensearch").exists():
            pytest.fail("OpenSearch is not installed: `make test-opensearch` says how to get it")
        # OpenSearch writes in its own folder, and refuses to run as root. Another user may not be
        # able to read root's home, so the server runs from a copy.
        self._folder = Path(tempfile.mkdtemp(prefix="crawlerhub-opensearch-"))
        home = self._folder / "opensearch"
        shutil.copytree(PREFIX / "libexec/opensearch", home)
        shutil.copytree(PREFIX / "lib", self._folder / "lib", symlinks=True)
        (home / "config/jvm.options").write_text(
            "\n".join([*_JVM.split(), "-javaagent:agent/opensearch-agent.jar"])
        )
        if user := "nobody" if os.geteuid() == 0 else None:
            for path in (self._folder, home, *home.rglob("*")):
                shutil.chown(path, user)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": free_port(),
            "http.max_content_length": f"{LARGEST_REQUEST}b",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        self._log = self._folder / "log"
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [home / "bin/opensearch", *(f"-E{key}={value}" for key, value in settings.items())],
                env={"PATH": os.defpath, "JAVA_HOME": str(self._folder / "lib/jvm")},
                cwd=home,
                user=user,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def wait(self) -> None:
        wait_for(self._answers, "OpenSearch to start", timeout=300)

    def call(self, method: str, path: str, body: Any = None) -> Any:
        response = requests.request(method, f"{self.url}/{path}", json=body, timeout=60)
        assert response.ok, response.text
        return response.json()

    def documents(self, index: str) -> dict[str, dict]:
        self.call("POST", f"{index}/_refresh")
        hits = self.call("GET", f"{index}/_search?size=10000")["hits"]["hits"]
        return {hit["_id"]: hit["_source"] for hit in hits}

    def close(self) -> None:
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _answers(self) -> bool:
        assert self._process.poll() is None, self._log.read_text()
        try:
            return requests.get(f"{self.url}/_cluster/health?wait_for_status=green", timeout=60).ok
        except requests.ConnectionError:
            return False
