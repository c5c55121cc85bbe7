"""A real proxy process, which names itself in the Via header of what it relays."""

import re
import subprocess
from contextlib import ExitStack, closing

import pytest

from tests.programs import free_port, listening, need, wait_for


class Tinyproxy:
    def __init__(self, folder, name, password=None):
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.address}"
        self._log, self._config = folder / f"{name}.log", folder / f"{name}.conf"
        self._process = None
        lines = [f"Port {self.port}", "Listen 127.0.0.1", f'ViaProxyName "{name}"']
        lines += [f'LogFile "{self._log}"', "LogLevel Connect"]
        lines += [f"BasicAuth me {password}"] if password else []
        self._config.write_text("\n".join(lines) + "\n")

    def start(self):
        command = [need("tinyproxy"), "-d", "-c", self._config]
        self._process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        wait_for(lambda: listening(self.port), "tinyproxy")
        return self

    def requests(self):
        """The request lines that it has read."""
        return re.findall(r"Request \(file descriptor \d+\): (.*)", self._log.read_text())

    def close(self):
        if self._process:
            self._process.kill()
            self._process.wait()


def via(hit):
    """The name of the proxy that brought a request, or None."""
    return hit.headers["Via"] and hit.headers["Via"].split()[1]


@pytest.fixture
def proxies(tmp_path_factory):
    """Makes proxies, not yet started."""
    folder = tmp_path_factory.mktemp("proxies")
    with ExitStack() as stack:
        yield lambda *options: stack.enter_context(closing(Tinyproxy(folder, *options)))
