"""`crawlerhub accept`, down to what an output receives."""

import json
from contextlib import closing

import pytest

from crawlerhub.cli.commands.upkeep.accept import accept
from crawlerhub.cli.commands.upkeep.repair import repair
from tests.cluster.servers import Served, ended
from tests.programs import wait_for

COUNT = 12


def stock(site, **classes):
    """A field's class may be another, or None where the site has lost the value."""
    site["/"] = "".join(f"<a href=/{n}>See</a>" for n in range(COUNT))
    for n in range(COUNT):
        values = {"price": f"${n}5", "size": f"Size {n}X"}
        shown = {classes.get(name, name): value for name, value in values.items()}
        html = "".join(f"<p class={css}>{value}</p>" for css, value in shown.items() if css)
        site[f"/{n}"] = f"<h1>Thing {n}</h1>{html}"


def rule(site, links="a", price=".price", **more):
    fields = {"name": "h1", "price": price, "size": ".size"}
    pages = {"list": {"follow": {"css": links, "to": "item"}}, "item": {"fields": fields}}
    return {"start": site.url, "fetch": {"delay": 0}, "pages": pages, **more}


@pytest.fixture
def here(project, monkeypatch):
    """Lets a test call commands in this process."""
    monkeypatch.chdir(project.folder)
    monkeypatch.setattr("os.environ", project.env)


def test_on_postgresql_with_a_remote_worker_an_output_gets_only_what_is_accepted(
    project, sites, postgres, here
):
    site, receiver = sites(), sites()
    receiver["/hook"] = ""
    outputs = {"webhook": f"{receiver.url}/hook"}

    def crawl(**edit):
        project.rule("shop", rule(site, outputs=outputs, **edit))
        project.cli("push", "shop")
        hub.start("shop", {})
        return [alarm.name for alarm in ended(hub, "shop").alarms]

    def received():
        wait_for(lambda: not hub.status("shop").outputs[0].waiting, "delivery")
        changes = [one for hit in receiver.hits() for one in json.loads(hit.body)["changes"]]
        return [(c["change"], bool(c["item"]["price"]), bool(c["item"]["size"])) for c in changes]

    with closing(Served(project)) as served:
        hub = served.start(CRAWLERHUB_DB=postgres.new_database(), CRAWLERHUB_RULES="nowhere")
        served.worker()
        project.env["CRAWLERHUB_URL"] = served.url
        stock(site)
        crawl()
        stock(site, price=None, size=None)
        assert crawl() == ["item.price", "item.size"]
        out = project.cli("accept", "shop", "item.size").out
        assert "Still standing, as item.price" in out
        so_far = [("added", True, True)] * COUNT + [("changed", True, False)] * COUNT
        assert received() == so_far

        stock(site, size=None)
        assert crawl(links="aa") == ["item.price", "item:removal"]
        assert received() == so_far
        accept("shop", ["item:removal"])
        assert received() == so_far
        accept("shop")
        assert received() == so_far + [("removed", True, False)] * COUNT


def test_a_repair_that_is_only_in_the_rule_file_is_not_undone(project, site, here, capsys):
    project.rule("shop", rule(site))
    for classes in ({}, {"price": "amount", "size": None}):
        stock(site, **classes)
        project.crawl("shop")
    repair("shop", apply=True)
    accept("shop")
    assert "an edit may have repaired them: item.price." in capsys.readouterr().out
    assert {(bool(one["price"]), one["size"]) for one in project.items("shop")} == {(True, None)}


def test_the_loss_of_a_required_field_is_told_of_and_can_be_dropped(project, site, here, capsys):
    project.rule("shop", rule(site, price={"css": ".price", "required": True}))
    for classes in ({}, {"price": None}):
        stock(site, **classes)
        project.crawl("shop")
    accept("shop")
    said = capsys.readouterr().err
    assert "item.price is `required` and has gone from the site" in said
    assert "crawlerhub accept shop --drop required" in said
    project.cli("accept", "shop", "--drop", "required")
    project.crawl("shop")
    assert [item["price"] for item in project.items("shop")] == [None] * COUNT
