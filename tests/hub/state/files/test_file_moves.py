"""A rename or a delete that is killed leaves the task whole or gone, with its rule file."""

import os
import signal
from contextlib import closing
from itertools import count

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.errors import NotFoundError
from crawlerhub.hub.db.database import Database
from crawlerhub.hub.state import leftovers
from crawlerhub.rules import RuleFolder
from tests.hub.driver import Clock, Driver, bundle, done

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

ITEMS = {"/": done(items=[{"name": str(number)} for number in range(30)])}


def killed(config, step, work):
    """Whether a child process that does `work` has got to SIGKILL at its so-manieth step.

    Each transaction has two steps: just before its commit, and just after.
    """
    if not (child := os.fork()):
        steps, write = count(1), Database.write

        def pass_step(result):
            if next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        try:
            hub, leftovers.ROWS = open_local_hub(config), 40
            Database.write = lambda db, job: pass_step(write(db, lambda tx: pass_step(job(tx))))
            work(hub)
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return bool(status)


@pytest.mark.parametrize("name", [None, "store"])
def test_a_kill_at_any_step_leaves_the_task_whole_or_gone(database_url, tmp_path, name):
    config, folder, outcomes = Config(db=database_url), RuleFolder(tmp_path), []

    def work(hub):
        if name:
            hub.rename("shop", name, folder=folder)
        else:
            hub.delete("shop", folder=folder)

    for step in count(1):
        (tmp_path / "shop.yaml").write_text(bundle().files["shop.yaml"])
        with closing(open_local_hub(config)) as hub:
            Driver(hub, Clock()).crawl(ITEMS)
        was_killed = killed(config, step, work)
        with closing(open_local_hub(config)) as hub:
            tasks = hub.tasks()
            outcomes.append([status.task for status in tasks])
            assert outcomes[-1] == folder.tasks()
            for status in tasks:
                assert len(hub.items(status.task)) == 30
                assert hub.bundle(status.task) == folder.read(status.task)
                hub.delete(status.task, folder=folder)
            with pytest.raises(NotFoundError):
                hub.delete("shop", folder=folder)
            assert not hub.context.database.read(lambda tx: tx.exists("SELECT 1 FROM items"))
        if not was_killed:
            break
    whole = outcomes.count(["shop"])
    assert 0 < whole < len(outcomes) - 3
    assert outcomes == [["shop"]] * whole + [[name] if name else []] * (len(outcomes) - whole)


def test_a_file_that_was_written_anew_since_the_kill_stays(tmp_path):
    config, file = Config(db=f"sqlite:///{tmp_path}/hub.db"), tmp_path / "shop.yaml"
    for step in count(1):
        file.write_text("pages: [")
        if not killed(config, step, lambda hub: hub.delete("shop", folder=RuleFolder(tmp_path))):
            break
        file.write_text("new work")
        open_local_hub(config).close()
        assert file.read_text() == "new work"
    assert step > 4
