"""A state machine that drives the URL library through all that workers can do to it."""

import tempfile
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from tests.hub.driver import SITE, Clock, Driver, answer, done, link, path_of

WORKERS = st.sampled_from("abc")
PAGES = 14
CONCURRENCY = 3


def page(number):
    """Pages link onwards and back, and one in five redirects to the next."""
    if number % 5 == 4:
        return replace(page(number + 1), final_url=f"{SITE}/{number + 1}")
    links = (f"/{other % PAGES}" for other in (2 * number + 1, 2 * number + 2, number // 2))
    return done(*links, items=[{"name": f"/{number}"}])


SITE_PAGES = {f"/{number}": page(number) for number in range(PAGES)}


class Library(RuleBasedStateMachine):
    def __init__(self, url):
        super().__init__()
        self.hub = open_local_hub(Config(db=url))
        self.hub.context.clock = self.clock = Clock()
        self.driver = Driver(self.hub, self.clock)
        self.run = self.driver.start(
            start=[{"url": f"{SITE}/{number}", "to": "item"} for number in (0, 1, 2)],
            fetch={"delay": 0, "concurrency": CONCURRENCY, "retries": 1},
        )
        self.newest = {}  # the last token given out for each path
        self.spent = []  # leases that were reported, or whose worker has died
        self.stored = set()  # pages whose report the hub has accepted
        self.slots = {}

    def held(self):
        return [(w, x) for w, leases in self.driver.held.items() for x in leases.values()]

    @rule(worker=WORKERS, limit=st.integers(0, 6))
    def lease(self, worker, limit):
        before = self.driver.urls()
        grant = self.driver.ask(worker, limit)
        assert len(grant.leases) <= limit
        for token in grant.recalled:
            self.spent.append(self.driver.held[worker].pop(token))
        for lease in grant.leases:
            path = path_of(lease.link.url)
            assert before[path].state in ("pending", "leased")
            self.newest[path], self.slots[worker] = lease.token, lease.slots
        if grant.leases:
            self.check_slots()

    def check_slots(self):
        leased = self.driver.urls(state="leased")
        live = Counter(
            worker
            for worker, lease in self.held()
            if (path := path_of(lease.link.url)) in leased and self.newest[path] == lease.token
        )
        assert sum(min(count, self.slots[w]) for w, count in live.items()) <= CONCURRENCY

    @precondition(lambda self: self.held())
    @rule(data=st.data(), outcome=st.sampled_from(["done"] * 4 + ["retry", "deferred", "failed"]))
    def report(self, data, outcome):
        worker, lease = data.draw(st.sampled_from(self.held()))
        path = path_of(lease.link.url)
        current = self.driver.urls()[path].state == "leased" and self.newest[path] == lease.token
        report = SITE_PAGES[path] if outcome == "done" else answer(outcome, 500)
        assert self.driver.report((lease, report), worker=worker) == [current]
        self.spent.append(lease)
        if current and outcome == "done":
            self.stored.add(report.items[0][0])

    @precondition(lambda self: self.spent)
    @rule(data=st.data())
    def report_again(self, data):
        lease = data.draw(st.sampled_from(self.spent))
        path, before = path_of(lease.link.url), self.driver.urls()
        if before[path].state != "leased" or self.newest[path] != lease.token:
            stale = replace(done("/99", items=[{"name": "stale"}]), token=lease.token)
            assert self.hub.report("a", [stale]) == [False]
            assert self.driver.urls() == before

    @rule(worker=WORKERS)
    def hand_back(self, worker):
        self.spent += self.driver.held.pop(worker, {}).values()
        self.driver.ask(worker, 0)

    @rule(seconds=st.sampled_from([0.5, 2, 31]))
    def wait(self, seconds):
        self.clock.now += seconds

    @rule(number=st.integers(0, PAGES - 1))
    def add(self, number):
        if self.hub.run(self.run).state == "running":
            self.hub.add("shop", [link(f"/{number}")])

    @rule()
    def retry(self):
        self.hub.retry("shop")

    @invariant()
    def every_url_is_accounted_for(self):
        run, urls = self.hub.run(self.run), self.hub.urls("shop")
        assert Counter(url.state for url in urls) == +Counter(run.urls)
        assert len({url.url for url in urls}) == len(urls)
        assert all(url.reason for url in urls if url.state == "failed")
        assert sum(run.stats.failed.values()) == run.urls["failed"]
        assert (run.state == "running") == bool(run.urls["pending"] + run.urls["leased"])

    @invariant()
    def each_stored_page_has_its_item_once_and_all_its_links(self):
        assert self.driver.names() == sorted(self.stored)
        linked = {path_of(one.url) for path in self.stored for one in SITE_PAGES[path].links}
        assert linked <= set(self.driver.urls())

    def teardown(self):
        """Whatever has happened, an honest worker can still bring in every item."""
        try:
            self.driver.held.clear()
            self.driver.work(self.run, SITE_PAGES)
            self.hub.retry("shop")
            assert self.driver.work(self.run, SITE_PAGES).state == "finished"
            assert set(self.driver.names()) == {one.items[0][0] for one in SITE_PAGES.values()}
        finally:
            self.hub.close()


def check(make_url, examples):
    options = settings(
        max_examples=examples,
        stateful_step_count=50,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Library(make_url()), settings=options)


@pytest.mark.slow
def test_the_invariants_hold_on_sqlite(tmp_path):
    check(lambda: f"sqlite:///{tempfile.mkdtemp(dir=tmp_path)}/hub.db", 60)


def test_the_invariants_hold_on_postgresql(postgres):
    check(postgres.new_database, 10)
