import json

import pytest

from crawlerhub.hub.outputs.delivery import Deliveries
from crawlerhub.hub.services.attention import PATIENCE, Attention
from crawlerhub.hub.services.runner import after_crawl
from tests.hub.driver import answer, shop


@pytest.fixture
def notify(site):
    site["/"] = "ok"
    return {"notify": f"json://127.0.0.1:{site.port}/"}


def notices(site):
    return [(one["title"], one["message"]) for one in (json.loads(h.body) for h in site.hits())]


def test_a_concern_is_told_in_the_words_of_status_once_and_again_if_it_returns(
    local, site, notify, tmp_path
):
    outputs, told = notify | {"when": "attention"}, []
    for failing in (3, 4, 0, 5):
        after_crawl(local.hub, local.crawl(shop(9, failing), outputs=outputs).id, tmp_path)
        told.append(local.hub.status("shop").attention)
    assert notices(site) == [("shop: attention", *told[0]), ("shop: attention", *told[3])]


@pytest.mark.parametrize(("when", "title"), [({}, "failed"), ({"when": "attention"}, "attention")])
def test_a_failed_run_is_told_once(local, site, notify, tmp_path, when, title):
    run = local.crawl({"/": answer("failed", 500)}, outputs=notify | when)
    after_crawl(local.hub, run.id, tmp_path)
    [(told, message)] = notices(site)
    assert (told, message.count("Run 1 failed")) == (f"shop: {title}", 1)


def test_what_may_pass_is_told_once_it_has_lasted_and_not_again_after_a_restart(
    local, site, notify, tmp_path
):
    context = local.hub.context
    local.start(outputs=notify)
    counts, first, second = [], Attention(context), Attention(context)
    for attention in (first, first, second, second):
        attention.update()
        Deliveries(context, tmp_path).deliver(1)
        counts.append(len(site.hits()))
        local.clock.now += PATIENCE
    assert counts == [0, 1, 1, 1]
    assert notices(site)[0][1].startswith("Run 1 has no worker.")
