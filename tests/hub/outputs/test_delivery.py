import threading
from types import SimpleNamespace

import pytest

import crawlerhub
from crawlerhub import plugins
from crawlerhub.hub.outputs.claims import LONGEST_BACK_OFF
from crawlerhub.hub.outputs.delivery import Deliveries
from crawlerhub.hub.services import retention
from tests.hub.driver import bundle, done, product
from tests.programs import wait_for


@pytest.fixture
def targets(monkeypatch):
    """The plug-in `box`, which puts changes in the box that its options name."""
    boxes = {
        name: SimpleNamespace(got=[], calls=0, broken=False, open=threading.Event())
        for name in "xy"
    }
    monkeypatch.setattr(plugins, "registry", dict(plugins.registry))

    @crawlerhub.output("box")
    def put(changes, options):
        box = boxes[options["name"]]
        box.calls += 1
        box.open.wait()
        if box.broken:
            raise OSError("the box is full")
        box.got += [(change["change"], change["key"]) for change in changes]

    for name, box in boxes.items():
        box.output = {"plugin": "box", "options": {"name": name}}
        box.open.set()
    yield boxes.values()
    for box in boxes.values():
        box.open.set()


@pytest.fixture
def deliveries(local_hub, tmp_path):
    made = [Deliveries(local_hub.context, tmp_path) for _ in range(2)]
    yield made
    for one in made:
        one.stop(60)


def shop(*names):
    return {"/": done(*(f"/{name}" for name in names))} | {f"/{n}": product(n) for n in names}


def settle(deliveries):
    deliveries.dispatch()
    wait_for(lambda: not any(thread.name == "delivery" for thread in threading.enumerate()))


def test_a_new_output_gets_the_items_that_exist_and_then_the_changes(local, deliveries, targets):
    x, _ = targets
    for names in ("abcz", "abc", "abcy", "abc", "abc", "abc"):
        local.crawl(shop(*names))
    local.clock.now += 86_400 * 31
    retention.prune(local.hub.context, 1)
    local.crawl(shop(*"bcd"), outputs=x.output | {"batch": 1})
    assert local.hub.status("shop").outputs[0].waiting == 4
    settle(deliveries[0])
    assert x.got == [("added", "b"), ("added", "c"), ("added", "d"), ("removed", "a")]


def test_a_target_that_hangs_delays_neither_the_crawl_nor_another(local, deliveries, targets):
    slow, quick = targets
    slow.open.clear()
    for count, names in enumerate(["a", "ab"], 1):
        local.crawl(shop(*names), outputs=[slow.output, quick.output])
        wait_for(lambda: deliveries[0].dispatch() or len(quick.got) == count)  # noqa: B023
    assert slow.got == []
    slow.open.set()
    wait_for(lambda: slow.got == quick.got)


def test_many_targets_that_hang_take_few_threads_and_starve_no_other(sender, targets):
    (slow, quick), deliveries = targets, Deliveries(sender.hub.context, sender.folder)
    slow.open.clear()
    hanging = [slow.output | {"options": {"name": "x", "n": n}} for n in range(100)]
    sender.crawl(shop("a"), outputs=hanging)
    deliveries.dispatch()
    sender.crawl(shop("a"), task="other", outputs=quick.output | {"name": "mine"})
    wait_for(lambda: deliveries.dispatch() or quick.got)
    assert sum(thread.name == "delivery" for thread in threading.enumerate()) <= 32
    slow.open.set()
    assert deliveries.wait(60)
    assert len(slow.got) == 100


def test_a_back_off_ends_when_the_clock_is_set_back(local, deliveries, targets):
    x, _ = targets
    x.broken = True
    local.crawl(shop("a"), outputs=x.output)
    settle(deliveries[0])
    x.broken = False
    local.clock.now -= 3600
    settle(deliveries[0])
    assert x.got == [("added", "a")]


def test_a_failing_target_is_left_alone_for_longer_and_longer(local, deliveries, targets, caplog):
    x, _ = targets
    x.broken = True
    local.crawl(shop("a"), outputs=x.output)
    calls = []
    for wait in (0, 0.9, 0.2, 1.9, 0.2):
        local.clock.now += wait
        settle(deliveries[0])
        calls.append(x.calls)
    assert calls == [1, 1, 2, 2, 3]
    assert local.hub.status("shop").outputs[0].error == "OSError: the box is full"
    assert caplog.text.count("the box is full") == 1
    x.broken = False
    local.clock.now += LONGEST_BACK_OFF
    settle(deliveries[0])
    assert (x.got, local.hub.status("shop").outputs[0].error) == ([("added", "a")], None)


def test_a_second_hub_takes_over_only_when_the_first_falls_silent(local, deliveries, targets):
    (x, _), (first, second) = targets, deliveries
    x.open.clear()
    local.crawl(shop("a"), outputs=x.output)
    first.dispatch()
    wait_for(lambda: x.calls == 1)
    for _ in range(3):
        local.clock.now += 20
        first.dispatch()
        second.dispatch()
    assert sum(thread.name == "delivery" for thread in threading.enumerate()) == 1
    local.clock.now += 9
    second.dispatch()
    wait_for(lambda: x.calls == 2)
    x.open.set()
    settle(second)
    assert local.hub.status("shop").outputs[0].delivered == 1


def test_a_dataset_that_the_rules_no_longer_fit_holds_up_no_other(local, deliveries, tmp_path):
    local.hub.publish(bundle(params={"city": "A"}))
    local.work(local.hub.start("shop", {"city": "../B"}), shop("b"))
    local.work(local.hub.start("shop", {}), shop("a"))
    local.hub.publish(bundle(params={"city": "A"}, outputs={"jsonl": "${city}.jsonl"}))
    settle(deliveries[0])
    assert '"name":"a"' in (tmp_path / "A.jsonl").read_text()


def test_a_name_keeps_an_outputs_place_when_its_target_changes(sender, targets):
    x, y = targets
    sender.send(x.output | {"name": "mine"}, {"name": "a"})
    sender.send(y.output | {"name": "mine"}, {"name": "a"}, {"name": "b"})
    assert y.got == [("added", "b")]


def test_pages_chooses_the_items(sender, targets):
    x, y = targets
    sender.send([x.output | {"pages": "list"}, y.output | {"pages": "item"}], {"name": "a"})
    assert (x.calls, y.got) == (0, [("added", "a")])
    assert [output.waiting for output in sender.hub.status("shop").outputs] == [0, 0]


def test_an_unknown_plugin_is_named_and_loses_nothing(sender):
    status = sender.send({"plugin": "absent"}, {"name": "a"})
    assert "no output named 'absent'" in status.error
    assert status.waiting == 1
