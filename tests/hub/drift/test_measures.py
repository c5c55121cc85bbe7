"""Values that are carried to a page, and not read from it."""

from tests.hub.driver import done, link, product, with_page

OWN = [f"own{n}" for n in range(30)]
LISTED = [f"listed{n}" for n in range(8)]
CARRYING = with_page("list", follow={"css": "a", "to": "item", "carry": {"shelf": "h1"}})


def shop(names, **carry):
    site = {f"/{name}": product(name, **carry) for name in names}
    return site | {"/": done(*(link(path, carry=carry or None) for path in site))}


def upload(local, names, **columns):
    local.hub.add("shop", [link(f"/{n}", carry=columns or None) for n in names], start=True)
    return local.work(local.hub.status("shop").run.id, shop(names, **columns))


def test_a_column_of_added_urls_raises_no_alarm_and_holds_back_no_removal(local):
    local.crawl(shop(OWN))
    assert not upload(local, LISTED, note="x").alarms
    run = local.crawl(shop(LISTED, note="x") | shop(OWN[1:]))
    assert (run.alarms, run.stats.changes) == ([], {"removed": 1})
    assert not upload(local, [f"plain{n}" for n in range(30)]).alarms
    assert not upload(local, [f"blank{n}" for n in range(30)], note=None).alarms


def test_added_urls_need_not_have_what_a_link_carries_but_its_loss_is_still_noticed(local):
    local.crawl(shop(LISTED, shelf="a"), pages=CARRYING)
    assert not upload(local, OWN, note="x").alarms
    added = shop(OWN, note="x")
    assert not local.crawl(added | shop(LISTED, shelf="a"), pages=CARRYING).alarms
    [alarm] = local.crawl(added | shop(LISTED, shelf=None), pages=CARRYING).alarms
    assert str(alarm) == "item.shelf is filled in 0% of items, down from 100%"
