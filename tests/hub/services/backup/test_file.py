import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from crawlerhub.errors import CrawlerhubError

pytestmark = pytest.mark.slow


def edit(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def replace_by_foreign(path):
    path.unlink()
    edit(path, "CREATE TABLE notes (text)")


def blank_a_page(path):
    with path.open("r+b") as stream:
        stream.seek(8192)
        stream.write(bytes(4096))


def change_one_letter(path):
    path.write_bytes(path.read_bytes().replace(b'"name":"p1"', b'"name":"q1"'))


FAULTS = [
    ("There is no file", os.remove),
    ("Is a directory", lambda path: (path.unlink(), path.mkdir())),
    ("it is empty", lambda path: path.write_bytes(b"")),
    ("not an SQLite file", lambda path: path.write_bytes(b"PGDMP\1\16")),
    ("another program's", replace_by_foreign),
    ("is damaged", lambda path: os.truncate(path, 50)),
    ("is damaged", lambda path: os.truncate(path, path.stat().st_size // 2)),
    ("is damaged", lambda path: os.truncate(path, path.stat().st_size - 1)),
    ("is damaged", blank_a_page),
    ("checksum is wrong", change_one_letter),
    ("lacks ticks", lambda path: edit(path, "DROP TABLE ticks; PRAGMA user_version = 0")),
    ("not say its format", lambda path: edit(path, "DELETE FROM crawlerhub_schema")),
    ("newer crawlerhub", lambda path: edit(path, "UPDATE crawlerhub_schema SET version = 999")),
]


def test_a_bad_file_is_refused_with_its_cause_and_changes_nothing(laptop, backup):
    laptop.crawl(3)
    laptop.back_up(backup)
    laptop.crawl(4)
    database = laptop.config.sqlite_path
    before = database.read_bytes()
    for number, (cause, spoil) in enumerate(FAULTS):
        spoil(bad := shutil.copy(backup, backup.with_name(f"bad{number}")))
        with pytest.raises(CrawlerhubError, match=cause) as raised:
            laptop.restore(bad)
        assert str(bad) in str(raised.value)
    assert (database.read_bytes(), laptop.questions) == (before, [])
    assert os.listdir(database.parent) == ["hub.db"]  # noqa: PTH208


def test_the_files_of_a_hub_that_was_killed_restore_with_their_log(laptop, place, tmp_path):
    with laptop.open():
        laptop.crawl(3)
        shutil.copytree(laptop.config.sqlite_path.parent, tmp_path / "copy")
    place.restore(tmp_path / "copy" / "hub.db")
    assert place.names() == ["p0", "p1", "p2"]


def test_the_log_of_an_older_file_of_its_name_is_no_part_of_a_backup(laptop, backup):
    with laptop.open():
        laptop.crawl(1)
        backup.parent.mkdir()
        shutil.copy(f"{laptop.config.sqlite_path}-wal", f"{backup}-wal")
    laptop.crawl(3)
    laptop.back_up(backup)
    laptop.restore(backup)
    assert laptop.names() == ["p0", "p1", "p2"]
