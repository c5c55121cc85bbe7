"""Pages that a worker reports as the same leave the hub as their whole reports would."""

import random
from dataclasses import asdict, replace

import pytest

from crawlerhub.protocol.messages import ReextractedPage, Report, Snapshot
from tests.hub.driver import Driver, answer, done, path_of, product, shop


class Comparing(Driver):
    """Plays a worker that has a checksum for every page."""

    def report(self, *pairs, worker="a"):
        return super().report(*((x, self._compared(x, one)) for x, one in pairs), worker=worker)

    def _compared(self, lease, report):
        checksum = str(hash(repr(report)))
        if lease.checksum == checksum:
            return Report("", "done", status=200, checksum=checksum, same=True)
        return replace(report, checksum=checksum)


@pytest.fixture
def comparing(local_hub, clock):
    return Comparing(local_hub, clock)


def test_the_same_pages_keep_their_items_links_notes_and_counts(hub, clock):
    comparing = Comparing(hub, clock)
    noted = done(items=[{"name": "n", "price": None}], notes={"odd": 2}, examples={"odd": "x"})
    site = shop(2) | {"/p1": noted}
    first, second = comparing.crawl(site), comparing.crawl(site)
    assert (second.items, second.stats.unchanged, comparing.changes(second)) == (2, 3, [])
    assert second.stats == replace(first.stats, unchanged=3, changes={})


def test_a_worker_without_checksums_leaves_none_behind(comparing, local):
    comparing.crawl(shop(1))
    local.crawl(shop(1, price=2))
    assert comparing.changes(comparing.crawl(shop(1))) == [("changed", "p0")]


def test_a_page_whose_item_another_has_taken_since_its_lease_is_fetched_again(comparing):
    site = {"/": done("/a", "/b"), "/a": product("a"), "/b": product("b")}
    comparing.crawl(site)
    run = comparing.start()
    comparing.report((comparing.lease()[0], site["/"]))
    a, b = comparing.lease()
    comparing.report((b, product("a")))
    comparing.report((a, site["/a"]))
    assert comparing.work(run, site).state == "finished"
    assert [(path_of(x.link.url), x.checksum) for x in comparing.leases] == [("/a", None)]


def test_a_page_that_was_reextracted_has_no_checksum(comparing, local_hub):
    site = shop(1) | {"/p0": done(items=[{"name": "p0"}], snapshot=Snapshot(b"x", "text/html"))}
    comparing.crawl(site)
    [stored] = local_hub.stored("shop")
    items = [("p0", {"name": "other"})]
    local_hub.reextract("shop", [ReextractedPage(stored.id, stored.fetched, 1, items=items)])
    comparing.crawl(site)
    assert comparing.names() == ["p0"]


def random_page(dice, number):
    if dice.random() < 0.15:
        return answer("failed", dice.choice([404, 403]))
    # A few keys are on several pages, and a few values are empty.
    names = [dice.choice("xyz") if dice.random() < 0.2 else f"{number}-{n}" for n in range(3)]
    items = [{"name": name, "price": dice.choice([1, 2, None])} for name in names]
    links = [f"/{dice.randrange(12)}" for _ in range(dice.randrange(3))]
    return done(*links, items=items[: dice.randrange(4)], notes={"odd": 1} if links else {})


def outcome(driver, task, site):
    run = driver.crawl(site, task=task)
    stats = {k: v for k, v in asdict(run.stats).items() if k not in ("unchanged", "samples")}
    items = sorted((item.key, item.data) for item in driver.hub.items(task))
    alarms = [replace(alarm, run=0, examples=[]) for alarm in run.alarms]
    return run.state, run.urls, stats, items, driver.changes(run), alarms


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize("seed", range(3))
def test_a_changing_site_ends_up_as_it_would_without_checksums(comparing, local, seed):
    dice = random.Random(seed)
    site = {"/": done(*(f"/{n}" for n in range(8)))}
    site |= {f"/{n}": random_page(dice, n) for n in range(12)}
    for _ in range(8):
        assert outcome(comparing, "quick", site) == outcome(local, "whole", site)
        site |= {f"/{n}": random_page(dice, n) for n in dice.sample(range(12), 2)}
    assert local.hub.status("quick").run.stats.unchanged
