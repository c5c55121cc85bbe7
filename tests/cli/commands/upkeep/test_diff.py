import json

import pytest

from tests.hub.driver import Clock, Driver
from tests.learn.diff.shop import PRODUCT, crawl, edited, with_product


@pytest.fixture
def diff(cli, project):
    with project.hub() as hub:
        hub.context.clock = Clock()
        crawl(Driver(hub, hub.context.clock))

    def run(*options, **edit):
        project.rule("shop", edited(**edit).files["shop.yaml"])
        return cli("diff", "shop", *options).out

    return run


def test_items_that_would_go_are_told_in_text_and_in_json(diff):
    edit = with_product(key="kind") | {"scope": {"deny": "/p/pots"}}
    out = diff(**edit)
    assert "no changes" not in out
    assert "product: 32 items would become 2: 30 would go" in out
    assert "product: 16 pages would drop out, and 16 items would go: matches scope.deny." in out
    assert "18 of 55 pages" in out
    found = json.loads(diff("--json", **edit))
    assert (found["task"], found["version"], found["pages"], found["fields"]) == ("shop", 1, 37, [])
    assert (found["keys"][0]["merged"], found["dropped"][0]["items"]) == (30, 16)


def test_every_vanished_value_can_be_listed(diff):
    edit = with_product(fields=PRODUCT["fields"] | {"price": "u"})
    assert "and 27 more vanished: add --examples 30" in diff(**edit)
    assert diff("--examples", 30, **edit).count("-> null") == 30
    [field] = json.loads(diff("--json", **edit))["fields"]
    assert (len(field["examples"]), len(field["listed"]["vanished"])) == (3, 30)


def test_long_values_are_shown_from_where_they_differ(diff, cli):
    def ending_in(word):
        return with_product(fields=PRODUCT["fields"] | {"price": {"expr": f"'{'a ' * 200}{word}'"}})

    diff(**ending_in("cat"))
    cli("push")
    assert 'a cat" -> ...a a' in diff(**ending_in("dog"))
