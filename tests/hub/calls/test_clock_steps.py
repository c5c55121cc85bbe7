"""The clock steps back an hour, or a year ahead and back, with or without a hub to see it."""

import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.hub.calls import schedules
from crawlerhub.hub.services import retention
from crawlerhub.hub.services.sign_ins import SignIns
from crawlerhub.hub.state.clock import DAY, DOUBTED, trusted_now
from crawlerhub.hub.state.servers import Heartbeat, is_served
from tests.hub.driver import SITE, Driver, answer, bundle, done, product, shop, with_page
from tests.programs import need, wait_for

HOUR, YEAR = 3600, 365 * DAY


@pytest.fixture(params=[HOUR, YEAR], ids=["hour", "year"])
def step(request, local_hub, clock):
    """The clock is ahead by this much, and the test sets it back."""
    local_hub.publish(bundle())
    clock.now += request.param
    return request.param


def test_a_delay_keeps_its_length_for_a_hub_that_starts_later(
    local, clock, step, database_url, caplog
):
    local.start(fetch={"delay": 10})
    local.report((local.lease()[0], done("/a")))
    assert not local.lease()
    clock.now -= step
    with closing(open_local_hub(Config(db=database_url))) as later:
        later.context.clock = clock
        driver = Driver(later, clock)
        assert not driver.lease()
        clock.now += 10
        assert driver.lease()
    assert caplog.text.count("The clock has stepped back by") == 1


def test_rests_back_offs_and_leases_end_and_silent_workers_go(local, local_hub, clock, step):
    run = local.start(start=[f"http://{name}.test/" for name in "abc"])
    rested, retried, _ = local.lease("silent")
    pairs = (rested, answer("retry", 429, rest=20)), (retried, answer("retry", 500))
    local.report(*pairs, worker="silent")
    clock.now -= step
    assert [lease.host for lease in local.lease()] == [retried.host]
    clock.now += local_hub.context.lease_seconds + 1
    assert len(local.lease()) == 2
    assert [worker.id for worker in local_hub.workers()] == ["a"]
    assert local_hub.run(run).started <= clock.now


@pytest.mark.parametrize("schedule", ["every 1m", "* * * * *"])
def test_a_schedule_waits_one_interval_at_most(local, local_hub, clock, step, schedule):
    local_hub.publish(bundle(schedule=schedule))
    for seconds in (0, 60, -step, 60):
        clock.now += seconds
        ticks, _ = schedules.work(local_hub.context)
        local.report(*((lease, done()) for lease in local.lease()))
    assert ticks == 1


def test_a_stop_puts_off_a_schedule_by_one_interval_at_most(local, local_hub, clock, step):
    local.start(schedule="every 1m")
    local_hub.control("shop", "stop")
    for seconds in (0, -step, 60):
        clock.now += seconds
        schedules.work(local_hub.context)
    assert local.lease()


@pytest.mark.parametrize(("revisit", "fetched"), [("1m", ["/", "/a"]), ("never", ["/"])])
def test_a_revisit_is_not_put_off(local, clock, step, revisit, fetched):
    site, pages = {"/": done("/a"), "/a": product("a")}, with_page("item", revisit=revisit)
    local.crawl(site, pages=pages)
    clock.now += 60 - step
    local.crawl(site, pages=pages)
    assert local.fetched == fetched


def test_a_last_run_that_lies_ahead_begins_no_window(local, local_hub, clock, step):
    local.crawl(shop(1))
    clock.now += 100 - step
    assert local_hub.job(local.start()).last_run is None


def test_a_run_that_reads_its_clock_keeps_it(local, local_hub, clock, step):
    rule = {"defaults": {"day": "${today}"}, "start": SITE + "/${day}"}
    run, started = local.start(**rule), clock.now
    clock.now -= step
    [lease] = local.lease()
    assert local_hub.job(run).started == started
    local.report((lease, done()))
    clock.now += 1
    assert (local_hub.job(local.start(**rule)).last_run or 0) < clock.now


def test_the_dataset_used_last_is_the_one_used_after_the_step(local, local_hub, clock, step):
    for city in ("Oslo", "Rome", "Bern"):
        local.start(params={"city": city}, defaults={"city": "none"})
        assert local_hub.status("shop").params == {"city": city}
        clock.now -= step / 2


def test_a_heartbeat_or_a_sign_in_from_next_year_does_not_count(local_hub, clock):
    sign_ins = SignIns(local_hub, "token")
    clock.now += YEAR
    Heartbeat(local_hub.context).renew()
    cookie = sign_ins.begin()
    clock.now -= YEAR
    assert not local_hub.context.database.read(lambda tx: is_served(tx, clock.now))
    assert not sign_ins.holds(cookie)


def test_retention_believes_a_jump_ahead_only_once_it_has_lasted(local, local_hub, clock, caplog):
    for price in range(6):
        local.crawl(shop(1, price=price))
    kept = []
    for seconds in (YEAR, -YEAR, YEAR, DOUBTED):
        clock.now += seconds
        retention.prune(local_hub.context, 1)
        kept.append(len(local_hub.runs("shop")))
    assert kept == [6, 6, 6, retention.LAST_RUNS]
    assert "The clock has moved ahead by 365 days" in caplog.text


def test_runs_made_during_a_jump_move_back_with_the_clock(local, local_hub, clock):
    before = local.crawl(shop(1))
    clock.now += YEAR
    during = local.crawl(shop(1, price=2))
    clock.now -= YEAR
    local.lease()
    assert local_hub.run(before.id).ended == before.ended
    assert local_hub.run(during.id).ended == pytest.approx(during.ended - YEAR, abs=2)


def test_a_clock_that_was_wrongly_a_year_back_costs_no_history(local, local_hub, clock):
    runs = [local.crawl(shop(1, price=price)) for price in range(6)]
    for seconds in (-YEAR, YEAR, DOUBTED + DAY):
        clock.now += seconds
        retention.prune(local_hub.context, 1)
    assert {run.ended for run in local_hub.runs("shop")} == {run.ended for run in runs}


def test_a_running_hub_doubts_a_jump_of_any_size(tmp_path, monkeypatch, clock, caplog):
    monkeypatch.setattr(time, "time", clock)
    with closing(open_local_hub(Config(db=f"sqlite:///{tmp_path}/hub.db"))) as hub:
        for price in range(6):
            Driver(hub, clock).crawl(shop(1, price=price))
        clock.now += 40 * DAY
        retention.prune(hub.context, 1)
        assert len(hub.runs("shop")) == 6


def test_retention_keeps_up_on_a_machine_that_sleeps_every_night(tmp_path, monkeypatch, clock):
    monkeypatch.setattr(time, "time", clock)
    with closing(open_local_hub(Config(db=f"sqlite:///{tmp_path}/hub.db"))) as hub:
        for _ in range(30):
            clock.now += DAY
            behind = clock.now - trusted_now(hub.context)
    assert behind < 2 * DAY


def test_on_postgresql_the_machines_clock_does_not_count(postgres, monkeypatch):
    true_time = time.time
    monkeypatch.setattr(time, "time", lambda: true_time() + YEAR)
    with closing(open_local_hub(Config(db=postgres.new_database()))) as hub:
        hub.publish(bundle())
        assert hub.run(hub.start("shop")).started == pytest.approx(true_time(), abs=HOUR)


@pytest.fixture
def set_servers_clock(postgres):
    """PostgreSQL runs under faketime. Gives a function that sets its offset, such as `-1h`."""
    command = [need("faketime"), "-f", "+0", "printenv", "LD_PRELOAD"]
    library = subprocess.check_output(command, text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # The server may run as another user.
        file = Path(folder, "offset")

        def set_offset(offset):
            (new := Path(folder, "new")).write_text(offset)
            new.replace(file)

        set_offset("+0")
        postgres.stop()
        postgres.start(
            LD_PRELOAD=library,
            FAKETIME_TIMESTAMP_FILE=str(file),
            FAKETIME_NO_CACHE="1",
            FAKETIME_DONT_FAKE_MONOTONIC="1",
        )
        yield set_offset
        postgres.stop()
        postgres.start()


def test_a_crawl_goes_on_when_postgresqls_clock_really_steps(postgres, set_servers_clock, caplog):
    with closing(open_local_hub(Config(db=postgres.new_database()))) as hub:
        driver = Driver(hub, None)
        driver.start(start=SITE + "/{1..50}", fetch={"delay": 0.3})
        for offset, ahead in (("+0", 0), ("-1h", -HOUR), ("+365d", YEAR), ("+0", 0)):
            set_servers_clock(offset)
            hub.workers()
            assert hub.context.clock() == pytest.approx(time.time() + ahead, abs=60)
            driver.report(*((lease, done()) for lease in wait_for(driver.lease, "a lease")))
    assert caplog.text.count("The clock has stepped back by") == 2
    assert caplog.text.count("The clock has moved ahead by") == 1
