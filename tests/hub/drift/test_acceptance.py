"""`accept` covers the alarms that it names, and nothing else."""

import pytest

from crawlerhub.errors import UsageError
from tests.hub.driver import bundle, done, product, with_page

FIELDS = {"name": "h1", "price": ".price", "stock": ".stock", "size": ".size"}
PAGES = with_page("item", fields=FIELDS)
GOOD = {"price": 5, "stock": 2, "size": "L"}


def shop(*lost, count=12):
    site = {f"/{n}": product(str(n), **GOOD | dict.fromkeys(lost)) for n in range(count)}
    return site | {"/": done(*site)}


def emptied(hub):
    return {name for item in hub.items("shop") for name in GOOD if item.data[name] is None}


def test_alarms_are_accepted_one_at_a_time(driver, hub):
    driver.crawl(shop(), pages=PAGES)
    driver.crawl(shop("price", "stock", count=11), pages=PAGES)
    accepted = hub.accept("shop", alarms=["item.price"])
    assert [alarm.name for alarm in accepted.standing] == ["item.stock"]
    assert (accepted.changes, emptied(hub)) == ({"changed": 11}, {"price"})
    assert hub.accept("shop", alarms=["item.stock"]).changes == {"changed": 11, "removed": 1}
    assert emptied(hub) == {"price", "stock"}


def test_a_wrong_name_or_none_accepts_nothing(driver, hub):
    driver.crawl(shop(), pages=PAGES)
    driver.crawl(shop("price"), pages=PAGES)
    with pytest.raises(UsageError, match=r"no alarm 'prize'.*Its alarms are: item\.price"):
        hub.accept("shop", alarms=["item.price", "prize"])
    assert hub.accept("shop", alarms=[]).standing
    assert emptied(hub) == set()


@pytest.mark.parametrize("names", [None, ["item.price", "item.size", "item.stock"]])
def test_fields_that_were_just_repaired_keep_their_values(local, local_hub, names):
    repaired = with_page("item", fields=FIELDS | {"price": ".amount", "size": ".fit"})
    local.crawl(shop(), pages=PAGES)
    local.crawl(shop(*GOOD), pages=PAGES)
    local_hub.publish(bundle(pages=repaired))
    assert local_hub.accept("shop", alarms=names).edited == ["item.price", "item.size"]
    assert emptied(local_hub) == {"stock"}
    run = local.crawl(shop("stock"), pages=repaired)
    assert (run.alarms, run.stats.changes) == ([], {})


def test_a_field_that_was_taken_out_of_the_rules_is_no_repair(local, local_hub):
    local.crawl(shop(), pages=PAGES)
    local.crawl(shop("price"), pages=PAGES)
    local_hub.publish(bundle())
    assert not local_hub.accept("shop").standing


def test_a_loss_that_a_stopped_run_has_held_is_not_covered(local, local_hub):
    local.crawl(shop(), pages=PAGES)
    local.crawl(shop("price"), pages=PAGES)
    local.start(pages=PAGES)
    local.report((local.lease()[0], shop()["/"]))
    lease = local.lease()[0]
    local.report((lease, shop("price", "stock")["/" + lease.link.url.rpartition("/")[2]]))
    local_hub.control("shop", "stop")
    local_hub.accept("shop")
    assert emptied(local_hub) == {"price"}


def test_an_empty_value_with_no_alarm_waits_for_the_next_run_unless_all_is_accepted(
    local, local_hub
):
    site = shop("price") | {"/0": shop("price", "size")["/0"]}
    local.crawl(shop(), pages=PAGES)
    local.crawl(site, pages=PAGES)
    local_hub.accept("shop", alarms=["item.price"])
    assert emptied(local_hub) == {"price"}
    local.crawl(site, pages=PAGES)
    assert emptied(local_hub) == {"price", "size"}


def test_accepting_a_field_does_not_let_a_later_mass_removal_through(local, local_hub):
    local.crawl(shop(), pages=PAGES)
    local.crawl(shop("price"), pages=PAGES)
    local.crawl({"/": shop()["/"]}, pages=PAGES)
    accepted = local_hub.accept("shop", alarms=["item.price"])
    assert [alarm.name for alarm in accepted.standing] == ["item:removal"]
    assert len(local.names()) == 12
