import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.errors import StorageError, UnavailableError
from tests.hub.driver import bundle


def test_hubs_that_start_side_by_side_migrate_once(database_url):
    def publish(_):
        with closing(open_local_hub(Config(db=database_url))) as hub:
            return hub.publish(bundle())

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(publish, range(4))) == {1}


def test_a_newer_database_is_refused(local_hub, database_url):
    local_hub.write(lambda tx: tx.run("UPDATE crawlerhub_schema SET version = 999"))
    with pytest.raises(StorageError, match="newer crawlerhub"):
        open_local_hub(Config(db=database_url))


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ("CREATE TABLE crawlerhub_schema AS SELECT 999 AS version", "newer crawlerhub"),
        ("CREATE TABLE items (name)", "another program's tables"),
        (None, "not a database"),
    ],
)
def test_a_file_that_is_refused_is_left_untouched(tmp_path, script, problem):
    path = tmp_path / "hub.db"
    if script:
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(script)
    else:
        path.write_text("name,price\n" * 50)
    before = path.read_bytes()
    with pytest.raises(StorageError, match=problem):
        open_local_hub(Config(db=f"sqlite:///{path}"))
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_a_hub_carries_on_when_postgresql_has_restarted(postgres):
    with closing(open_local_hub(Config(db=postgres.new_database()))) as hub:
        hub.publish(bundle())
        postgres.stop()
        try:
            with pytest.raises(UnavailableError, match="does not answer"):
                hub.status("shop")
        finally:
            postgres.start()
        assert hub.status("shop").version == 1


def test_a_wrong_postgresql_url_is_refused_without_its_password(postgres):
    url = f"postgresql://test:hunter2@127.0.0.1:{postgres.port}/absent"
    with pytest.raises(StorageError, match="does not exist") as refusal:
        open_local_hub(Config(db=url))
    assert "hunter2" not in str(refusal.value)
