"""Makes the test data of a release, by running that release's code on both databases.

For a new database format, copy `format_1/rules` to `format_2/rules`, and run:

    python -m tests.released.make_data CHECKOUT_OF_THE_RELEASE tests/released/format_2

Data that has been made is never made again or edited.
"""

import json
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tests.databases import PostgresServer
from tests.programs import need, wait_for
from tests.projects import Project
from tests.released.hubs import MADE, Api, connect, kind_of, restore, status, use_release
from tests.released.recording import record_calls
from tests.released.world import UNLISTED, World, product_url
from tests.sites import Reply, Site

# With times long past, the data's leases have expired by any machine's clock. Times in
# 32nds of a second are short enough to pass through a dump's text unchanged.
DISGUISE = """
import socket, time
clock, time.time = time.time, lambda: round((clock() - {shift}) * 32) / 32
socket.gethostname = lambda: "worker.test"
"""


def crawl_three_weeks(project: Project, world: World) -> None:
    """The last line of each rule file is added in week 2. That of `news` is rolled back."""
    final = {path: path.read_text() for path in project.folder.glob("rules/[!_]*")}
    for path, text in final.items():
        path.write_text("".join(text.splitlines(keepends=True)[:-1]))
    project.crawl("shop", "-a", "branch=outlet")
    project.crawl("shop")
    project.crawl("news")

    world.week, world.hook_is_up = 2, False
    project.crawl("news")
    for path, text in final.items():
        path.write_text(text)
    project.cli("add", "shop", product_url(UNLISTED[0]))
    project.crawl("shop")
    project.cli("push", "news")
    project.cli("rollback", "news")

    world.week = 3
    stuck, before = product_url(6), len(world.proxy.log)
    world.proxy[stuck] = Reply(delay=600)
    worker = project.start_crawl("shop")
    wait_for(lambda: stuck in (hit.target for hit in world.proxy.log[before:]))
    answered = sum("/main/" in hit.path for hit in world.proxy.log[before:]) - 1

    def reported() -> int:
        urls = status(project, "shop")["urls"]
        return urls["done"] + urls["failed"]

    wait_for(lambda: reported() == answered)
    worker.stop(signal.SIGKILL)
    project.cli("add", "shop", product_url(UNLISTED[1]))  # pending, beside the leased URLs


def dump(database_url: str) -> str:
    if kind_of(database_url) == "sqlite":
        with connect(database_url) as database:
            return "\n".join(database.iterdump()) + "\n"
    schema = database_url.rpartition("%3D")[2]
    command = [need("pg_dump"), "--inserts", "--no-owner", "--schema", schema, database_url]
    text = subprocess.check_output(command, encoding="utf-8").replace(f"{schema}.", "")
    # Without its schema's name and psql's commands, it loads into any schema through a driver.
    return re.sub(r"(?m)^(--.*|\\.*|SET .*|CREATE SCHEMA .*|.*set_config.*|)\n", "", text)


@contextmanager
def released(checkout: Path, rules: Path, week: int) -> Iterator[tuple[Project, World]]:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Site()) as proxy,
        closing(Project(Path(folder))) as project,
    ):
        world = World(proxy, week)
        shutil.copytree(rules, project.folder / "rules")
        project.env |= world.env | use_release(project, checkout, project.folder)
        yield project, world


def make(checkout: Path, rules: Path, target: Path, first_url: str, second_url: str) -> None:
    target.mkdir()
    with released(checkout, rules, week=1) as (project, world):
        project.env["CRAWLERHUB_DB"] = first_url
        project.write("sitecustomize.py", DISGUISE.format(shift=time.time() - MADE))
        crawl_three_weeks(project, world)
        (target / "dump.sql").write_text(dump(first_url), "utf-8")
        write_lines(target / "delivered.jsonl", world.delivered)
    with released(checkout, rules, week=3) as (project, _):
        project.env["CRAWLERHUB_DB"] = second_url
        restore(target / "dump.sql", second_url)
        write_lines(target / "calls.jsonl", record_calls(Api(project)))


def write_lines(path: Path, values: list) -> None:
    lines = (json.dumps(value, ensure_ascii=False) + "\n" for value in values)
    path.write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    checkout, data = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch, closing(PostgresServer()) as postgres:
        files = (f"sqlite:///{scratch}/{name}.db" for name in ("first", "second"))
        make(checkout, data / "rules", data / "sqlite", *files)
        schemas = postgres.new_database(), postgres.new_database()
        make(checkout, data / "rules", data / "postgres", *schemas)
