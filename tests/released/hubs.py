"""Sets up a hub for these tests through SQL, commands and HTTP, which every release has."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg
import requests

from tests.programs import free_port, listening, wait_for
from tests.projects import Project

# The data was made with the clock at MADE, so a time after RECENT was read from today's clock.
MADE, RECENT = 1_600_000_000, 1_700_000_000


def kind_of(database_url: str) -> str:
    return "sqlite" if database_url.startswith("sqlite:") else "postgres"


def connect(database_url: str) -> closing:
    if kind_of(database_url) == "sqlite":
        return closing(sqlite3.connect(database_url.removeprefix("sqlite:///")))
    return closing(psycopg.connect(database_url, autocommit=True))


def restore(dump: Path, database_url: str) -> None:
    with connect(database_url) as database:
        run = database.executescript if kind_of(database_url) == "sqlite" else database.execute
        run(dump.read_text("utf-8"))


def use_release(project: Project, *folders: Path) -> dict[str, str]:
    """The environment in which commands run the code of the first folder."""
    env = {"PYTHONPATH": ":".join(map(str, folders))}
    project.write("which.py", "import crawlerhub; print(crawlerhub.__file__)")
    found = project.start("which", env=env).wait()
    assert Path(found.out.strip()).is_relative_to(folders[0]), found
    return env


class Api:
    """`crawlerhub serve` with no workers, which ends with its project."""

    def __init__(self, project: Project) -> None:
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        options = ["--port", port, "--workers", 0]
        hub = project.start(
            "crawlerhub", "serve", *options, env={"CRAWLERHUB_LEASE_SECONDS": "900"}
        )
        wait_for(lambda: listening(port) or not hub.running, "serve to start")
        assert hub.running, hub.err

    def call(self, method: str, path: str, body: Any = None) -> tuple[int, Any]:
        """The status and the answer. A path with no slash in front lies under /api/v1."""
        url = self.url + ("" if path.startswith("/") else "/api/v1/") + path
        with requests.Session() as session:
            session.trust_env = False
            response = session.request(method, url, json=body, timeout=60)
        if response.headers["Content-Type"] == "application/jsonl":
            return response.status_code, json_lines(response.content)
        return response.status_code, response.json()

    def wait_for_outputs(self) -> None:
        """A hub delivers in the background, which would change its answers at any moment."""

        def delivered() -> bool:
            _, shop = self.call("GET", "tasks/shop?params={}")
            return not any(output["waiting"] for output in shop["outputs"])

        wait_for(delivered, "the outputs to be delivered")


def json_lines(text: str | bytes) -> list[Any]:
    return [json.loads(line) for line in text.splitlines()]


def status(project: Project, task: str) -> dict[str, Any]:
    return json.loads(project.cli("status", task, "--json").out)


def exported(project: Project) -> list[dict[str, Any]]:
    """The shop's items, in the order of `sku`."""
    return sorted(json_lines(project.cli("export", "shop").out), key=lambda item: item["sku"])
