"""A user's folder, in which tests run the real commands as processes."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import textwrap
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crawlerhub.config import Config
from crawlerhub.connect import open_hub
from crawlerhub.protocol.calls import all_items

TIMEOUT = 120


@dataclass
class Result:
    status: int
    out: str
    err: str


class Process:
    """A command in the background. What it prints goes to files, so it never blocks."""

    def __init__(self, command: list[str], folder: Path, env: dict[str, str], **options: Any):
        self._files = [tempfile.TemporaryFile() for _ in range(2)]  # noqa: SIM115
        out, err = self._files
        self.popen = subprocess.Popen(
            command, cwd=folder, env=env, stdout=out, stderr=err, start_new_session=True, **options
        )

    @property
    def out(self) -> str:
        return self._read(0)

    @property
    def err(self) -> str:
        return self._read(1)

    @property
    def running(self) -> bool:
        return self.popen.poll() is None

    def wait(self, timeout: float = TIMEOUT) -> Result:
        try:
            return Result(self.popen.wait(timeout), self.out, self.err)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"{self.popen.args} still runs:\n{self.err}") from None

    def stop(self, number: int = signal.SIGINT) -> Result:
        self.popen.send_signal(number)
        return self.wait()

    def close(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()
        for file in self._files:
            file.close()

    def _read(self, index: int) -> str:
        number = self._files[index].fileno()
        return os.pread(number, os.fstat(number).st_size, 0).decode(errors="replace")


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("CRAWLERHUB_", "SCRAPY_", "REDIS_URL"))
            and not name.lower().endswith("_proxy")
        }
        self.crawl_options: list[str] = []  # For every `scrapy crawl`.
        self._processes: list[Process] = []
        self.write("scrapy.cfg", "[settings]\ndefault = crawlerhub.settings\n")

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    def rule(self, task: str, rule: str | dict[str, Any]) -> Path:
        """Write a rule file from YAML text or a mapping."""
        text = rule if isinstance(rule, str) else json.dumps(rule, indent=1)
        return self.write(f"rules/{task}.yaml", text)

    def settings(self, text: str) -> None:
        """Give the project the module `mine`: our settings, then the text."""
        self.write("scrapy.cfg", "[settings]\ndefault = mine\n")
        self.write("mine.py", "from crawlerhub.settings import *\n" + textwrap.dedent(text))

    def start(self, *arguments: str, env: dict[str, str] | None = None, **options: Any) -> Process:
        """Start a module, such as `scrapy` or `crawlerhub`, with its arguments."""
        command = [sys.executable, "-m", *map(str, arguments)]
        self._processes.append(Process(command, self.folder, self.env | (env or {}), **options))
        return self._processes[-1]

    def start_crawl(self, task: str | None, *options: str, **keywords: Any) -> Process:
        chosen = ["-a", f"task={task}"] if task else []
        options = (*self.crawl_options, *options)
        return self.start("scrapy", "crawl", "generic", *chosen, *options, **keywords)

    def crawl(self, task: str, *options: str, status: int = 0, **keywords: Any) -> Result:
        """Run `scrapy crawl generic` to its end, which must be with `status`."""
        return _expect(self.start_crawl(task, *options, **keywords).wait(), status)

    def cli(self, *arguments: str, status: int = 0, **keywords: Any) -> Result:
        """Run `crawlerhub` to its end, which must be with `status`."""
        return _expect(self.start("crawlerhub", *arguments, **keywords).wait(), status)

    def hub(self) -> closing:
        """The project's hub, opened in this process, for a `with` statement."""
        database = {"CRAWLERHUB_DB": f"sqlite:///{self.folder}/.crawlerhub/hub.db"}
        return closing(open_hub(Config.read((database | self.env).get)))

    def items(self, task: str, params: dict[str, str] | None = None) -> list[dict[str, Any]]:
        with self.hub() as hub:
            return list(all_items(hub, task, params))

    def urls(self, task: str) -> dict[str, Any]:
        """The task's URL library, by path and query."""
        with self.hub() as hub:
            return {"/" + url.url.split("/", 3)[3]: url for url in hub.urls(task, limit=10_000)}

    def lines(self, name: str) -> list[Any]:
        """A JSON Lines file of the project."""
        return [json.loads(line) for line in (self.folder / name).read_bytes().splitlines()]

    def close(self) -> None:
        for process in self._processes:
            process.close()


def _expect(result: Result, status: int) -> Result:
    assert result.status == status, result.err
    return result
