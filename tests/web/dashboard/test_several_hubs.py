"""The dashboards of two hubs on one database, each with a rules folder of its own."""

from contextlib import ExitStack, closing

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.hub.services.rule_folder import RuleFolderImporter
from crawlerhub.rules import RuleFolder
from tests.web.dashboard.conftest import client_of
from tests.web.dashboard.helpers import attribute, notice, texts
from tests.web.servers import served

pytestmark = pytest.mark.slow

RULE = "extends: _base\npages: {page: {fields: {title: %s}}}\n"


@pytest.fixture
def hubs(postgres, tmp_path):
    config, found = Config(db=postgres.new_database()), []
    with ExitStack() as stack:
        for folder in (tmp_path / "a", tmp_path / "b"):
            folder.mkdir()
            (folder / "shop.yaml").write_text(RULE % "h1")
            (folder / "_base.yaml").write_text("start: http://old.test/\n")
            hub = stack.enter_context(closing(open_local_hub(config)))
            RuleFolderImporter(hub, RuleFolder(folder)).poll()
            address = stack.enter_context(served(hub, rules=str(folder)))
            found.append((hub, stack.enter_context(client_of(address)), folder))
        yield found


def save(web, page, text):
    stamp = attribute(page, "[name=stamp]", "value")
    return web.post("/tasks/shop/rules", data={"stamp": stamp, "text": text})


def test_a_hub_with_an_older_folder_edits_and_rolls_back_the_rules_in_use(hubs):
    (hub, a, of_a), (_, b, of_b) = hubs
    early = b.get("/tasks/shop/rules")
    (of_a / "_base.yaml").write_text("start: http://new.test/\n")
    save(a, a.get("/tasks/shop/rules"), RULE % "h2")
    assert save(b, early, RULE % "h3").status_code == 409
    page = b.get("/tasks/shop/rules")
    assert "title: h2" in texts(page, "textarea")[0]
    assert notice(save(b, page, RULE % "h3")) == "Published version 3, in the hub alone."
    assert "new.test" in hub.bundle("shop").files["_base.yaml"]
    b.post("/tasks/shop/rollback", data={"version": 2})
    for folder in (of_a, of_b):
        RuleFolderImporter(hub, RuleFolder(folder)).poll()
        assert RuleFolder(folder).read("shop") == hub.bundle("shop", 2) == hub.bundle("shop")
    assert hub.status("shop").version == 4


def test_the_steps_of_a_draft_may_go_to_either_hub(hubs, site):
    (hub, a, _), (_, b, _) = hubs
    site["/"] = "<html><body><h1>Shop</h1><a href=/p>More</a>"
    site["/p"] = "<html><body><h2>Anvil</h2>"
    draft = a.post("/new", data={"url": site.url}).url.path
    steps = [
        *({"action": "click", "number": 3}, {"action": "field", "name": "heading"}),
        *({"action": "click", "number": 4}, {"action": "follow"}),
        *({"action": "click", "number": 3}, {"action": "field", "name": "undone"}),
        {"action": "undo"},
        *({"action": "click", "number": 3}, {"action": "field", "name": "name"}),
    ]
    for number, step in enumerate(steps):
        page = (b, a)[number % 2].post(draft, data=step)
        assert page.status_code == 200
    assert "Anvil" in a.get(attribute(page, "[data-frame]", "data-frame")).text
    b.post(f"{draft}/save", data={"task": "picked"})
    [text] = hub.bundle("picked").files.values()
    assert "heading: h1" in text and "name: h2" in text and "undone" not in text
