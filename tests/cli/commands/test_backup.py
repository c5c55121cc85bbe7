import signal
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest


@pytest.mark.parametrize("command", ["backup", "restore"])
def test_with_a_remote_hub_it_says_where_to_run_it(cli, monkeypatch, command):
    monkeypatch.setenv("CRAWLERHUB_URL", "http://hub.test")
    assert f"CRAWLERHUB_URL= crawlerhub {command} FILE" in cli(command, "b.db", status=2).err


@pytest.mark.slow
def test_a_restore_asks_before_it_replaces_anything(cli, tagged, monkeypatch):
    cli("push", "a")
    assert "Backed up 1 task and 0 items" in cli("backup", "b.db").out
    cli("push", "b")
    assert "Replace the 2 tasks and 0 items in" in cli("restore", "b.db", status=2).err
    monkeypatch.setattr("typer.confirm", lambda *_, **__: False)
    terminal = SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr("crawlerhub.cli.commands.backup.sys", terminal)
    assert "Nothing was restored" in cli("restore", "b.db", status=1).err
    cli("history", "b")
    assert "Restored 1 task" in cli("restore", "b.db", "--yes").out
    cli("history", "b", status=2)


def test_after_a_restore_the_outputs_agree_with_the_hub_and_repeat_no_seq(
    cli, project, site, database_url, monkeypatch
):
    project.env["CRAWLERHUB_DB"] = database_url
    monkeypatch.setenv("CRAWLERHUB_DB", database_url)
    rule = {"each": "a", "key": "name", "fields": {"name": "::attr(href)", "price": "::text"}}
    outputs = [{"sql": "sqlite:///shop.db"}, {"jsonl": "shop.jsonl"}]
    project.rule(
        "shop",
        {"start": site.url, "fetch": {"delay": 0}, "pages": {"list": rule}, "outputs": outputs},
    )

    def crawl(numbers, price):
        site["/"] = "".join(f'<a href="p{n}">{price if n % 2 else 1}</a>' for n in numbers)
        project.cli("run", "shop")

    crawl(range(20), 1)
    cli("backup", "hub.backup")
    crawl(range(2, 30), 2)
    cli("restore", "hub.backup", "--yes")
    assert len(project.items("shop")) == 20
    crawl([*range(19), 40], 3)

    items = {item["name"]: item["price"] for item in project.items("shop")}
    with closing(sqlite3.connect(project.folder / "outputs/shop.db")) as table:
        assert dict(table.execute("SELECT name, price FROM shop")) == items
    changes = project.lines("outputs/shop.jsonl")
    assert len({(change["id"], change["seq"]) for change in changes}) == len(changes)
    assert changes[-1]["run"] == 3


# This kills the command once it has written a part of the data.
KILLED = """
    import os
    from crawlerhub.cli import main
    from crawlerhub.hub.services.backup import file

    def kill(*_):
        os.kill(os.getpid(), int(os.environ["SIGNAL"]))

    file.copy_pages = lambda source, target: source.backup(target, pages=20, progress=kill)
    if "postgres" in os.environ["CRAWLERHUB_DB"]:
        from crawlerhub.hub.services.backup import postgres
        postgres._sequences = kill
    main()
"""


@pytest.mark.slow
def test_a_command_that_is_killed_leaves_all_as_it_was(
    cli, project, tagged, database_url, monkeypatch
):
    project.env["CRAWLERHUB_DB"] = database_url
    monkeypatch.setenv("CRAWLERHUB_DB", database_url)
    project.write("killed.py", KILLED)
    cli("push", "a")
    cli("backup", "backups/b.db")
    older = (project.folder / "backups/b.db").read_bytes()
    cli("push", "b")

    def killed(number, *arguments):
        return project.start("killed", *arguments, env={"SIGNAL": str(int(number))}).wait().status

    assert killed(signal.SIGTERM, "backup", "backups/b.db") == 128 + signal.SIGTERM
    assert [path.read_bytes() for path in (project.folder / "backups").iterdir()] == [older]
    assert killed(signal.SIGKILL, "restore", "backups/b.db", "--yes") == -signal.SIGKILL
    cli("history", "b")
    cli("restore", "backups/b.db", "--yes")
    cli("history", "b", status=2)
