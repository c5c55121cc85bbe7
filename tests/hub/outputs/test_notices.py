import json

import pytest

from crawlerhub.hub.outputs.delivery import Deliveries
from tests.hub.driver import answer, done, product, with_page
from tests.sites import Reply

DOWN = {"/": answer("failed", 500)}


def shop(**prices):
    pages = {f"/{name}": product(name, price=price) for name, price in prices.items()}
    return {"/": done(*pages), **pages}


@pytest.fixture
def notices(local, site, tmp_path):
    """Crawls, and gives what Apprise then posts."""
    site["/"] = "ok"

    def crawl(answers, **output):
        seen = len(site.hits())
        outputs = {"notify": f"json://127.0.0.1:{site.port}/", **output}
        local.crawl(
            answers, outputs=outputs, pages=with_page("item", fields={"name": "h1", "price": "b"})
        )
        Deliveries(local.hub.context, tmp_path).deliver(1)
        return [json.loads(hit.body) for hit in site.hits()[seen:]]

    return crawl


def test_a_run_that_changed_items_gives_one_notice_and_a_run_that_did_not_none(notices):
    assert [one["title"] for one in notices(shop(a=1, b=2))] == ["shop: 2 added"]
    assert notices(shop(a=1, b=2)) == []
    [notice] = notices(shop(a=5, c=3))
    assert notice["title"] == "shop: 1 added, 1 changed, 1 removed"
    assert notice["message"].splitlines() == [
        "changed: a | price: 1 → 5",
        "added: c | 3",
        "removed: b | 2",
    ]


def test_a_long_list_is_cut_short(notices):
    [notice] = notices(shop(**{f"p{number}": 1 for number in range(25)}))
    assert notice["message"].splitlines()[10:] == ["and 15 more"]


def test_a_task_that_keeps_failing_says_so_once_an_hour(notices, clock):
    [notice] = notices(DOWN)
    assert (notice["title"], notice["type"]) == ("shop: failed", "failure")
    assert notice["message"] == "Run 1 failed: no start URL could be read: HTTP 500"
    assert notices(DOWN) == []
    clock.now += 3600
    assert len(notices(DOWN)) == 1
    assert notices(shop()) == []
    assert len(notices(DOWN)) == 1


def test_when_chooses_what_is_worth_a_notice(notices):
    assert notices(shop(a=1), when="failed") == []
    assert notices(DOWN, when="changes") == []


def test_a_notice_that_is_refused_goes_with_the_next(notices, site, local):
    site["/"] = [Reply(status=500), "ok"]
    notices(shop(a=1))
    assert "500" in local.hub.status("shop").outputs[0].error
    assert [one["title"] for one in notices(shop(a=1, b=2))] == ["shop: 2 added"]


def test_drift_is_told_once(notices):
    names = [f"p{number}" for number in range(30)]
    assert notices(shop(**dict.fromkeys(names, 1)), when="drift") == []
    broken = shop(**dict.fromkeys(names))
    [notice] = notices(broken, when="drift")
    assert (notice["title"], notice["type"]) == ("shop: drift", "failure")
    assert "item.price is filled in 0% of items" in notice["message"]
    assert notices(broken, when="drift") == []
