import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from crawlerhub.protocol.messages import Ask, Report, WorkerId, this_machine
from tests.hub.driver import SITE, answer, bundle, done, path_of, product
from tests.programs import wait_for


def test_a_lease_lasts_while_its_worker_asks_and_expires_when_it_does_not(driver, clock):
    driver.start()
    [first] = driver.lease()
    for _ in range(3):
        clock.now += 20
        assert driver.ask().recalled == []
        assert driver.lease("b") == []
    clock.now += 31
    [second] = driver.lease("b")
    assert driver.ask().recalled == [first.token]
    assert driver.report((first, product("stale"))) == [False]
    assert driver.report((second, product("fresh")), worker="b") == [True]
    assert driver.names() == ["fresh"]
    assert (driver.urls()["/"].attempts, driver.urls()["/"].expiries) == (1, 1)


def test_a_lease_that_never_reached_its_worker_is_lent_again(driver):
    driver.start()
    [lost] = driver.lease()
    driver.held["a"].clear()
    [again] = driver.lease()
    assert (again.link, driver.urls()["/"].expiries) == (lost.link, 0)


@pytest.mark.slow
def test_the_leases_of_a_process_that_died_here_expire_at_once(driver, hub, clock):
    driver.start(start=[f"{SITE}/", "http://other.test/"])
    with subprocess.Popen([sys.executable, "-c", ""]) as child:
        child.wait()
    hub.lease(Ask(WorkerId("alive", this_machine(), os.getpid()), 1))
    [orphan] = hub.lease(Ask(WorkerId("dead", this_machine(), child.pid), 1)).leases
    clock.now += 2
    assert [lease.link for lease in driver.lease()] == [orphan.link]
    assert {worker.id for worker in hub.workers()} == {"alive", "a"}


def test_a_page_that_kills_its_workers_fails_alone(driver, hub, clock):
    run = driver.start(start=[f"{SITE}/{name}" for name in ("a", "poison", "b", "c")])
    for number in range(20):
        leases = driver.lease(worker := f"worker {number}")
        if all(path_of(lease.link.url) != "/poison" for lease in leases):
            driver.report(*((lease, done()) for lease in leases), worker=worker)
        clock.now += 31
    assert hub.run(run).state == "finished"
    assert list(driver.urls(state="failed")) == ["/poison"]
    assert hub.run(run).stats.failed == {"its worker died or hung 5 times": 1}


def test_retries_back_off_and_then_fail(driver, clock):
    driver.start()
    for pause in (1, 2, 4):
        driver.report((driver.lease()[0], answer("retry", 500)))
        clock.now += pause - 0.1
        assert driver.lease() == []
        clock.now += 0.2
    driver.report((driver.lease()[0], answer("retry", 500)))
    url = driver.urls()["/"]
    assert (url.state, url.reason, url.attempts) == ("failed", "HTTP 500", 4)


def test_a_deferral_uses_up_no_attempt(driver, clock):
    driver.start(fetch={"retries": 0})
    for _ in range(5):
        driver.report((driver.lease()[0], answer("deferred")))
        clock.now += 2
    assert (driver.urls()["/"].state, driver.urls()["/"].attempts) == ("pending", 0)


def test_a_passive_worker_serves_tasks_in_turn(driver, clock):
    runs = [driver.start(task, start=f"http://{task}.test/{{1..50}}") for task in ("one", "two")]
    for _ in range(4):
        clock.now += 0.01
        driver.lease(limit=1)
    assert sorted(lease.run for lease in driver.leases) == sorted(runs * 2)


def test_a_session_stays_with_one_worker_until_it_falls_silent(driver, clock):
    driver.start(start=SITE + "/{1..50}", fetch={"delay": 0, "session": "sticky"})
    driver.report((driver.lease(limit=1)[0], done()))
    clock.now += 5
    assert driver.lease("b") == []
    clock.now += 31
    assert driver.lease("b")
    assert driver.lease("a") == []


def test_a_waiting_worker_is_given_a_new_run(driver, hub):
    hub.publish(bundle())
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(driver.lease, wait=20)
        wait_for(hub.workers)
        run = hub.start("shop", {})
        assert [lease.run for lease in waiting.result()] == [run]


def test_workers_in_parallel_never_share_a_url(driver, hub):
    run = driver.start(start="http://host{1..5}.test/{1..40}")

    def work(worker):
        while (grant := driver.ask(worker, 20, run=run)).state == "running":
            pages = [(lease, product(lease.link.url)) for lease in grant.leases]
            assert all(driver.report(*pages, worker=worker))

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, "abc"))
    assert len(driver.leases) == len(set(driver.names())) == 200
    assert [change.seq for change in hub.changes("shop")] == list(range(1, 201))


def test_a_session_passes_to_another_worker_when_its_holder_cannot_run_the_task(driver, clock):
    driver.start(fetch={"delay": 0, "session": "sticky"})
    [lease] = driver.lease("a")
    driver.report((lease, Report("", "deferred", "a worker cannot run it: no secret")))
    clock.now += 2
    assert (len(driver.lease("a")), len(driver.lease("b"))) == (0, 1)


def test_a_full_worker_gets_the_share_of_a_run_that_has_less(driver):
    wide = driver.start("wide", start=[f"http://wide{n}.test/" for n in range(30)])
    assert len(driver.lease(limit=8, capacity=8)) == 8
    assert driver.lease(limit=0, capacity=8, loads=[(wide, 8)]) == []
    late = driver.start("late", start=[f"http://late{n}.test/" for n in range(30)])
    assert driver.lease(limit=0) == []  # A released worker names no capacity.
    assert [one.run for one in driver.lease(limit=0, capacity=8, loads=[(wide, 8)])] == [late] * 4
    assert driver.lease(limit=0, capacity=8, loads=[(wide, 8), (late, 4)]) == []
