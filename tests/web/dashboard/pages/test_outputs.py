import crawlerhub
from crawlerhub import plugins
from crawlerhub.hub.outputs.delivery import Deliveries
from crawlerhub.hub.outputs.targets.base import UnstorableError
from tests.hub.driver import done
from tests.web.dashboard.helpers import texts


def test_a_tasks_page_shows_what_is_set_aside_as_text(driver, hub, web, tmp_path, monkeypatch):
    monkeypatch.setattr(plugins, "registry", dict(plugins.registry))

    @crawlerhub.output("picky")
    def put(changes, options):
        if any("<" in change["key"] for change in changes):
            raise UnstorableError("no <i>tags</i>")

    items = [{"name": "<b>Anvil</b>"}, {"name": "Bell"}]
    driver.crawl({"/": done("/all"), "/all": done(items=items)}, outputs={"plugin": "picky"})
    Deliveries(hub.context, tmp_path).deliver(1)
    page = web.get("/tasks/shop")
    assert texts(page, "#set-aside-1 h2") == ["1 set aside by plugin picky"]
    assert texts(page, "#set-aside-1 td")[:3] == ["<b>Anvil</b>", "added", "no <i>tags</i>"]
    assert "Changes are set aside" in web.get("/").text
