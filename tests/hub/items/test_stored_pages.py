from dataclasses import replace

from crawlerhub.hub.queries import pages
from crawlerhub.protocol.messages import Snapshot
from tests.hub.driver import done, product


def site_with(shot):
    products = {f"/{name}": replace(product(name), snapshot=shot) for name in "abc"}
    return {"/": done(*products)} | products


def test_a_stored_page_comes_back_with_its_context(driver, hub):
    shot = Snapshot(b"body", "text/html", None, bytes(range(256)))
    driver.crawl(site_with(shot))
    assert [page.snapshot for page in hub.stored("shop")] == [shot] * 3


def test_contexts_count_towards_the_size_of_a_listing(local, local_hub, monkeypatch):
    monkeypatch.setattr(pages, "BATCH_BYTES", 1000)
    local.crawl(site_with(Snapshot(b"body", "text/html", None, bytes(600))))
    assert len(local_hub.stored("shop")) == 2
