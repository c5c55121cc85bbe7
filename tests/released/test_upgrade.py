"""A released database is upgraded whole or not at all, whatever else happens meanwhile."""

import signal

import pytest

from tests.programs import wait_for
from tests.released.hubs import connect, status

pytestmark = pytest.mark.slow

# It stands still before the upgrade's last statement, for as long as the file `midway` exists.
UPGRADE = """
    import os, pathlib, time
    from crawlerhub.config import Config
    from crawlerhub.connect import open_local_hub
    from crawlerhub.hub.db.database import Tx

    def run(tx, sql, *params, plain=Tx.run, midway=pathlib.Path("midway")):
        if sql.startswith("INSERT INTO crawlerhub_schema"):
            midway.touch()
            while midway.exists():
                time.sleep(0.05)
        return plain(tx, sql, *params)

    Tx.run = run
    open_local_hub(Config(db=os.environ["CRAWLERHUB_DB"])).close()
"""


@pytest.fixture
def upgrading(data, project):
    project.write("upgrade.py", UPGRADE)
    process = project.start("upgrade")
    wait_for((project.folder / "midway").exists, "the upgrade to be nearly done")
    return process


def test_a_killed_upgrade_leaves_the_release_its_database(upgrading, project, database_url):
    upgrading.stop(signal.SIGKILL)
    with connect(database_url) as database:
        assert list(database.execute("SELECT version FROM crawlerhub_schema")) == [(1,)]
    assert status(project, "shop")["items"] == 13


def test_a_second_process_waits_for_the_upgrade(upgrading, project, database_url):
    impatient = "from crawlerhub.hub.db import sqlite; sqlite.PATIENCE = 0.1\n"
    project.write("second.py", impatient + "import upgrade")
    second = project.start("second")
    wait_for(lambda: "Waiting for another process" in second.err or not second.running)
    (project.folder / "midway").unlink()
    assert (upgrading.wait().status, second.wait().status) == (0, 0), second.err
    assert status(project, "shop")["items"] == 13
