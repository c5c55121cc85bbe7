import json

import pytest

from crawlerhub.hub.outputs import set_aside
from crawlerhub.hub.outputs.delivery import Deliveries
from crawlerhub.hub.services import retention
from tests.hub.driver import done
from tests.sites import Reply


class Hook:
    """A webhook that refuses any batch with a price of "ask", until it is mended."""

    def __init__(self, site):
        self.output, self.is_mended, self.got = {"webhook": f"{site.url}/hook"}, False, {}
        site["/hook"] = self._answer

    def _answer(self, hit):
        changes = json.loads(hit.body)["changes"]
        if not self.is_mended and any(one["item"].get("price") == "ask" for one in changes):
            return Reply(status=422)
        self.got |= {one["key"]: one for one in changes}
        return Reply(status=204)


@pytest.fixture
def hook(site):
    return Hook(site)


def priced(**prices):
    return [{"name": name, "price": price} for name, price in prices.items()]


def test_what_is_set_aside_is_shown_and_can_be_sent_again(driver, hub, local_hub, hook, tmp_path):
    items = priced(a=1, b="ask", c="ask", d=1)
    driver.crawl({"/": done("/all"), "/all": done(items=items)}, outputs=hook.output)
    Deliveries(local_hub.context, tmp_path).deliver(1)
    [output], [sentence] = hub.status("shop").outputs, hub.status("shop").attention
    assert (output.delivered, output.waiting, output.set_aside, output.error) == (2, 0, 2, None)
    assert sentence.startswith(f"It has set aside 2 changes for {output.name}: it answered HTTP")
    assert [(one.key, one.reason) for one in hub.set_aside("shop", offset=1)] == [
        ("c", "it answered HTTP 422")
    ]
    for hook.is_mended, left in [(False, 2), (True, 0)]:
        assert hub.resend("shop") == hub.status("shop").outputs[0].waiting == 2
        Deliveries(local_hub.context, tmp_path).deliver(1)
        assert len(hub.set_aside("shop")) == left
    assert [hook.got[key]["seq"] for key in "abcd"] == [1, 2, 3, 4]
    assert hub.status("shop").attention == []


def test_a_later_change_of_the_item_clears_it(sender, hook):
    assert sender.send(hook.output, *priced(a="ask", b="ask", c=1)).set_aside == 2
    status = sender.send(hook.output, *priced(a=2, b="ask", c=1))
    assert [one.key for one in status.last_set_aside] == ["b"]
    assert hook.got["a"]["item"]["price"] == 2


def test_the_entries_go_with_their_task(sender, hook):
    assert sender.send(hook.output, *priced(a="ask", b=1)).set_aside == 1
    sender.hub.delete("shop")
    database = sender.hub.context.database
    assert database.read(lambda tx: tx.value("SELECT COUNT(*) FROM set_aside")) == 0


def test_it_is_sent_again_even_after_retention_has_dropped_its_change(sender, hook):
    for price in range(6):
        sender.send(hook.output, *priced(a="ask", b=price))
    sender.clock.now += 31 * 86_400
    retention.prune(sender.hub.context, 1)
    hook.is_mended = True
    sender.hub.resend("shop")
    assert sender.send(hook.output, *priced(a="ask", b=5)).set_aside == 0
    assert hook.got["a"]["item"]["price"] == "ask"


def test_past_the_limit_the_output_waits_and_loses_nothing(sender, hook, monkeypatch):
    monkeypatch.setattr(set_aside, "MOST", 2)
    items = priced(a=1, b="ask", c="ask", d="ask", e=1)
    status = sender.send(hook.output, *items)
    assert (status.set_aside, status.waiting) == (2, 2)
    assert status.error == "no more than 2 changes are set aside: it answered HTTP 422"
    hook.is_mended = True
    sender.hub.resend("shop")
    sender.send(hook.output, *items)
    assert sorted(hook.got) == list("abcde")


def test_the_commands_show_it_and_send_it_again(project, site, hook):
    site["/"] = "<p><b>a</b><i>1</i></p><p><b>b</b><i>ask</i></p>"
    page = {"each": "p", "key": "name", "fields": {"name": "b", "price": "i"}}
    project.rule("shop", {"start": site.url, "pages": {"list": page}, "outputs": hook.output})
    assert "1 delivered, 1 set aside" in project.cli("run", "shop").err
    [output] = json.loads(project.cli("status", "shop", "--json").out)["outputs"]
    assert output["last_set_aside"] == [json.loads(project.cli("outputs", "shop", "--json").out)]
    assert "1 change to be sent again" in project.cli("outputs", "shop", "--resend").out
