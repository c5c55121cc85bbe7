import pytest

from tests.hub.driver import SITE, answer, done, link, with_page

MANY = SITE + "/{1..300}"


def finish(driver, worker="a", **fields):
    leases = list(driver.held[worker].values())
    driver.report(*((lease, done(**fields)) for lease in leases), worker=worker)


def test_leases_start_a_delay_apart(driver, clock):
    driver.start(start=MANY, fetch={"delay": 0.4})
    assert [lease.wait for lease in driver.lease()] == pytest.approx([0, 0.4, 0.8], abs=1e-3)
    assert driver.lease() == []
    clock.now += 0.5
    assert [lease.wait for lease in driver.lease()] == pytest.approx([0.7], abs=1e-3)


def test_workers_take_turns_at_a_host_with_a_delay(driver, clock):
    driver.start(start=MANY, fetch={"delay": 0.4})
    driver.lease()
    for _ in range(3):
        clock.now += 0.6
        assert driver.lease("b") == []
    driver.ask(started=list(driver.held["a"]))
    assert driver.lease("b")[0].wait == pytest.approx(0.4, abs=1e-3)


def test_workers_split_a_hosts_concurrency_as_the_first_drains(driver):
    driver.start(start=MANY)
    driver.lease()
    finish(driver)
    assert {lease.slots for lease in driver.lease()} == {4}
    assert driver.lease("b") == []
    finish(driver)
    assert {lease.slots for lease in driver.lease("a") + driver.lease("b")} == {2}
    assert driver.held["a"] and driver.held["b"]
    assert driver.lease("c") == []


def test_the_strictest_unfinished_run_sets_a_hosts_limits(driver, hub):
    driver.start("gentle", fetch={"delay": 0.5, "concurrency": 1})
    run = driver.start(start=MANY)
    assert {(lease.delay, lease.slots) for lease in driver.lease(run=run)} == {(0.5, 1)}
    hub.control("gentle", "stop")
    finish(driver)
    driver.clock.now += 2
    assert {(lease.delay, lease.slots) for lease in driver.lease(run=run)} == {(0, 4)}


def test_a_page_type_may_have_limits_of_its_own(driver):
    pages = with_page("item", fetch={"delay": 0.3})
    driver.crawl({"/": done("/a", link("/b", "list"))}, pages=pages)
    assert [lease.delay for lease in driver.leases] == [0, 0.3, 0]


def test_retry_after_rests_the_host_for_every_worker(driver, clock):
    driver.start(start=MANY)
    first, *others = driver.lease()
    driver.report((first, answer("retry", 429, rest=3)))
    assert set(driver.ask().recalled) == {lease.token for lease in others}
    driver.held["a"].clear()
    clock.now += 2.9
    assert driver.lease("a", limit=1) == driver.lease("b", limit=1) == []
    clock.now += 0.2
    assert driver.lease("a") + driver.lease("b")


def test_a_host_is_slowed_by_429_and_sped_up_by_success(driver, clock):
    driver.start(start=MANY)
    driver.report(*((lease, answer("retry", 429)) for lease in driver.lease()))
    delays = []
    for _ in range(6):
        delays.append(driver.lease()[0].delay)
        finish(driver)
        clock.now += 1
    assert delays == sorted(delays, reverse=True)
    assert delays[0] >= 0.25
    assert delays[-1] == 0


@pytest.mark.parametrize(("robots", "delay"), [(True, 2), (False, 0)])
def test_crawl_delay_binds_rules_that_obey_robots(driver, robots, delay):
    driver.start(start=MANY, fetch={"delay": 0, "robots": robots})
    driver.lease()
    finish(driver, crawl_delay=2)
    assert driver.lease()[0].delay == delay


def test_a_host_that_never_answers_starves_no_other(driver):
    driver.start(start=["http://dead.test/{1..300}", MANY])
    for _ in range(5):
        ours = [lease for lease in driver.lease(limit=40) if lease.host.startswith("shop.")]
        assert ours
        driver.report(*((lease, done()) for lease in ours))
    assert len(driver.held["a"]) <= 28  # a short queue behind its four slots
