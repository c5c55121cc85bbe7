import json
import shutil
import socket

import pytest

from crawlerhub.hub.outputs.delivery import Deliveries
from tests.hub.driver import shop

FILE = {"jsonl": "shop.jsonl"}
on_postgres = pytest.mark.parametrize(
    "database_url", [pytest.param("postgres", marks=pytest.mark.slow)], indirect=True
)


@pytest.fixture
def serve(local_hub, tmp_path, monkeypatch):
    """Starts a hub's deliveries on a folder, and lets them catch up."""

    def deliver(folder, host="here"):
        monkeypatch.setattr(socket, "gethostname", lambda: host)
        deliveries = Deliveries(local_hub.context, tmp_path / folder)
        for _ in range(2):
            deliveries.dispatch()
            deliveries.wait(60)

    return deliver


def keys(folder):
    return [json.loads(line)["key"] for line in (folder / "shop.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("output", [FILE, {"sql": "sqlite:///shop.db"}])
def test_a_file_stays_with_its_folder_whichever_dataset_writes_to_it(
    local, serve, tmp_path, output
):
    local.crawl(shop(1), outputs=output, defaults={"city": "A"})
    serve("a")
    for params in ({}, {"city": "B"}):
        local.crawl(shop(2), outputs=output, defaults={"city": "A"}, params=params)
        serve("b")
        [status] = local.hub.status("shop").outputs
        assert (status.error, status.waiting > 0) == (None, True)
        serve("a")
        assert local.hub.status("shop").outputs[0].waiting == 0
    assert not list(tmp_path.glob("b/shop*"))


@on_postgres
def test_a_folder_keeps_its_files_under_another_host_name_or_path(local, serve, tmp_path):
    local.crawl(shop(1), outputs=FILE)
    serve("a")
    (tmp_path / "a").rename(tmp_path / "moved")
    local.crawl(shop(2), outputs=FILE)
    serve("moved", host="new-container")
    assert keys(tmp_path / "moved") == ["p0", "p1"]


def test_an_emptied_folder_goes_on(local, serve, tmp_path):
    local.crawl(shop(1), outputs=FILE)
    serve("a")
    shutil.rmtree(tmp_path / "a")
    local.clock.now += 60
    local.crawl(shop(2), outputs=FILE)
    serve("a")
    assert keys(tmp_path / "a") == ["p1"]


@on_postgres
def test_a_file_whose_hub_has_gone_waits_until_it_is_released(local, serve, tmp_path):
    local.crawl(shop(1), outputs=FILE)
    serve("a", host="old")
    assert local.hub.release("shop") == 0
    local.clock.now += 60
    local.crawl(shop(2), outputs=FILE)
    serve("b")
    error = local.hub.status("shop").outputs[0].error
    assert error.startswith(f"its file belongs in {tmp_path / 'a'} on old, where no hub is serving")
    assert local.hub.release("shop") == 1
    serve("b")
    assert set(keys(tmp_path / "b")) == {"p0", "p1"}
