"""A fleet in which everything fails, one thing after another."""

import signal
import threading
from collections import Counter

from crawlerhub.errors import UnavailableError
from crawlerhub.protocol.calls import all_items
from tests.crawl.helpers import rule, titles
from tests.programs import wait_for
from tests.sites import page

PAGES = 5000
STEP = 500  # pages between two failures


class Tree:
    """A site that answers only as many requests as it is allowed, so failures come mid-crawl."""

    def __init__(self):
        self._allowed, self._asked = 0, 0
        self._changed = threading.Condition()

    def __call__(self, hit):
        with self._changed:
            self._asked += 1
            turn = self._asked
            self._changed.wait_for(lambda: turn <= self._allowed, timeout=20)
        number = int(hit.path.removeprefix("/p/"))
        below = range(10 * number + 1, min(10 * number + 11, PAGES))
        return page(str(number), *(f"/p/{child}" for child in below))

    def allow(self, count):
        with self._changed:
            self._allowed += count
            self._changed.notify_all()

    def advance(self):
        """Return while the workers are busy with the second half of a step."""
        self.allow(STEP)
        wait_for(lambda: self._asked > self._allowed - STEP // 2, "more pages", timeout=120)


def test_5000_pages_give_5000_items_though_every_part_is_killed(
    project, served, site, redis, postgres
):
    site["/p/*"] = tree = Tree()
    project.rule("tree", rule(f"{site.url}/p/0", concurrency=24))
    project.env |= {"REDIS_URL": redis.url, "CRAWLERHUB_LEASE_SECONDS": "5"}
    database = {"CRAWLERHUB_DB": postgres.new_database()}
    hub = served.start(**database)
    workers = [served.worker() for _ in range(3)]
    run = hub.start("tree", None)

    def kill_worker():
        workers.pop(0).stop(signal.SIGKILL)
        workers.append(served.worker())

    def kill_hub():
        served.kill()
        served.start(**database)

    def restart_redis():
        redis.kill()
        tree.advance()
        redis.start()

    def restart_postgres():
        postgres.stop()
        try:
            wait_for(lambda: any("does not answer: " in one.err for one in workers))
            wait_for(lambda: state() is None, "the hub to miss its database")
        finally:
            postgres.start()

    def state():
        try:
            return hub.run(run).state
        except UnavailableError:
            return None

    def kill_hub_and_worker():
        kill_worker()
        kill_hub()

    failures = [kill_worker, kill_hub, redis.client.flushall, restart_redis, restart_postgres]
    for fail in [*failures, kill_hub_and_worker]:
        tree.advance()
        fail()
    assert state() != "finished"
    tree.allow(2 * PAGES)

    wait_for(lambda: state() == "finished", "the run to finish", timeout=180)
    assert titles(all_items(hub, "tree")) == sorted(map(str, range(PAGES)))
    assert Counter(hub.run(run).urls) == Counter(done=PAGES)
    assert len(site.hits()) < PAGES + STEP
    assert all(worker.running for worker in workers)
    assert "Traceback" not in "".join(one.err for one in (served.process, *workers))
