import pytest

from crawlerhub.errors import NotFoundError
from crawlerhub.hub.outputs.delivery import Deliveries
from crawlerhub.hub.services import retention
from crawlerhub.hub.state import leftovers
from crawlerhub.protocol.messages import Snapshot
from tests.hub.driver import SITE, answer, done, link, product, with_page

DAY = 86_400
TABLES = ("runs", "ticks", "changes", "urls", "snapshots", "hosts", "items")


def prune(driver, after=0):
    driver.clock.now += after
    retention.prune(driver.hub.context, 1)
    leftovers.sweep(driver.hub.context)
    return [run.id for run in driver.hub.runs("shop", 1000)][::-1]


def sizes(driver):
    read = driver.hub.context.database.read
    return read(lambda tx: {name: tx.value(f"SELECT COUNT(*) FROM {name}") for name in TABLES})


def priced(price):
    return {"/": done("/a"), "/a": product("a", price=price)}


def test_the_database_of_a_steady_task_stops_growing(local):
    def day(number):
        offer = f"http://host{number}.test/offer"
        shot = Snapshot(b"x", "text/html")
        site = {"/": done(offer), offer: done(items=[{"name": offer}], snapshot=shot)}
        local.crawl(site, retention="5d", scope={"hosts": ["*.test"]})
        prune(local, DAY)
        return sizes(local)

    history = [day(number) for number in range(14)]
    assert history[7] == history[-1] != history[2]
    assert history[-1]["items"] == 1


def test_runs_are_kept_for_30_days_and_the_last_three_always(local):
    runs = [local.crawl(priced(price)).id for price in range(5)]
    assert prune(local, 29 * DAY) == runs
    assert prune(local, 2 * DAY) == runs[2:]
    assert local.hub.items("shop", run=runs[2])[0].data["price"] == 2
    assert [change.before["price"] for change in local.hub.changes("shop", run=runs[2])] == [1]


def test_forever_keeps_everything(local):
    runs = [local.crawl(priced(price), retention="forever").id for price in range(5)]
    assert prune(local, 1000 * DAY) == runs


def test_what_has_been_pruned_is_refused_and_not_given_in_part(local):
    first = [local.crawl(priced(price)).id for price in range(5)][0]  # noqa: RUF015
    prune(local, 31 * DAY)
    for call in (local.hub.items, local.hub.changes):
        with pytest.raises(NotFoundError, match=f"Run {first} is no longer kept.*`retention`"):
            call("shop", run=first)
    with pytest.raises(NotFoundError, match="Change 1 is past the task's `retention`"):
        local.hub.changes("shop", after=1)


def test_runs_that_change_nothing_do_not_pile_up_and_the_last_changes_stay(local, monkeypatch):
    monkeypatch.setattr(retention, "UNEVENTFUL_RUNS", 4)
    runs = [local.crawl(priced(price)).id for price in (1, 2, 2, 2, 2, 2, 2, 2)]
    assert prune(local) == runs[:2] + runs[-4:]
    assert prune(local, 31 * DAY) == runs[1:2] + runs[-3:]
    assert [change.item["price"] for change in local.hub.changes("shop")] == [2]


def test_changes_wait_for_an_output_that_is_behind(local, tmp_path):
    for price in range(5):
        local.crawl(priced(price), outputs={"jsonl": "log.jsonl"})
    assert len(prune(local, 31 * DAY)) == 3
    Deliveries(local.hub.context, tmp_path).deliver(1)
    assert len((tmp_path / "log.jsonl").read_text().splitlines()) == 5
    prune(local)
    assert sizes(local)["changes"] == 3


def test_an_output_that_left_the_rule_holds_nothing_back_and_returns_with_a_copy(local, tmp_path):
    output = {"jsonl": "log.jsonl"}
    local.crawl(priced(0), outputs=output)
    for price in range(1, 6):
        local.crawl(priced(price))
    prune(local, 31 * DAY)
    assert sizes(local)["changes"] == 3
    local.crawl(priced(5), outputs=output)
    Deliveries(local.hub.context, tmp_path).deliver(1)
    [line] = (tmp_path / "log.jsonl").read_text().splitlines()
    assert '"change":"added"' in line and '"price":5' in line


def test_pages_below_a_long_quiet_one_are_kept(local):
    rule = {"pages": with_page("list", watch="ul"), "start": [f"{SITE}/", f"{SITE}/other"]}
    site = {
        "/": done(link("/shelf", "list"), watched="1"),
        "/shelf": done("/a"),
        "/a": product("a"),
        "/other": done(),
    }
    local.crawl(site, **rule)
    for _ in range(3):
        local.crawl(site | {"/": answer("quiet")}, **rule)
        prune(local, 31 * DAY)
    assert "/shelf" in local.urls()
    assert local.names() == ["a"]


def test_added_removed_and_never_revisited_urls_stay_and_why_survives_a_lost_parent(local):
    pages = with_page("item", revisit="never")
    site = {"/": done(link("/old", "list"), "/x"), "/old": done("/a"), "/a": product("a")}
    local.crawl(site, pages=pages)
    local.hub.remove("shop", [f"{SITE}/x"])
    local.hub.add("shop", [link("/mine")])
    for _ in range(2):
        local.crawl({"/": done()}, pages=pages)
        local.hub.accept("shop")
        prune(local, 31 * DAY)
    assert sorted(local.urls()) == ["/", "/a", "/mine", "/x"]
    assert local.hub.why("shop", f"{SITE}/a").path == [f"{SITE}/a"]
