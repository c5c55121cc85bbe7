"""A client that knows several hubs."""

import socket
import threading
from contextlib import closing

import pytest

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.errors import NotFoundError, UnavailableError, UsageError
from crawlerhub.protocol import http
from crawlerhub.protocol.client import HttpHub, endpoint, failover, watch
from crawlerhub.protocol.messages import Ask, WorkerId
from crawlerhub.web.app import create_app
from crawlerhub.web.server import listen, serving
from tests.hub.driver import Clock, Driver, bundle
from tests.programs import free_port, wait_for
from tests.sites import Reply
from tests.web.servers import served

TASKS = "/api/v1/tasks"


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(watch, "ASK_EVERY", 0.02)
    monkeypatch.setattr(failover, "_moved_to", {})


@pytest.fixture
def frozen(monkeypatch):
    """The address of a socket that accepts and never answers, like a process after SIGSTOP."""
    monkeypatch.setattr(endpoint, "HEALTH_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture
def good(sites):
    site = sites()
    site[TASKS] = "[]"
    return site


def down():
    return f"http://127.0.0.1:{free_port()}"


def test_a_call_moves_on_from_hubs_that_are_down_silent_or_full_and_stays(frozen, good, sites):
    full = sites()
    full[TASKS] = Reply('{"error": "Disk full."}', 503)
    urls = f"{down()}, {frozen},{full.url}/,{good.url}"
    for _ in range(2):
        with closing(HttpHub(urls)) as hub:
            assert (hub.tasks(), hub.tasks(), hub.url) == ([], [], good.url)
    assert len(full.hits(TASKS)) == 1


def test_a_slow_call_is_awaited_while_its_hub_is_healthy(site, good):
    site["/healthz"] = "{}"
    site[TASKS] = lambda hit: wait_for(lambda: len(site.hits("/healthz")) > 3) and "[]"
    with closing(HttpHub(f"{site.url},{good.url}")) as hub:
        assert hub.tasks() == []
    assert not good.log


def test_a_call_leaves_a_hub_that_hangs_and_says_that_it_cannot_store(site, good):
    left = threading.Event()
    site["/healthz"] = Reply("{}", 503)
    site[TASKS] = lambda hit: left.wait(60) and "late"
    with closing(HttpHub(f"{site.url},{good.url}")) as hub:
        assert hub.tasks() == []
    left.set()


def test_the_error_names_each_hub_when_none_works(frozen, site, monkeypatch):
    monkeypatch.setattr(failover, "PATIENCE", 0)
    site[TASKS], site["/healthz"], dead = Reply('{"error": "Full."}', 503), Reply("", 503), down()
    with closing(HttpHub(f"{dead},{frozen},{site.url}")) as hub:
        with pytest.raises(UnavailableError) as caught:
            hub.tasks()
        assert str(caught.value) == (
            f"None of the 3 hubs works. The hub at {dead} does not answer: Connection refused. "
            f"The hub at {frozen} does not answer: it is silent. The hub at {site.url} says: Full."
        )


@pytest.mark.slow
def test_a_refusal_is_not_taken_to_another_hub(good, tmp_path):
    with closing(open_local_hub(Config(db=f"sqlite:///{tmp_path}/hub.db"))) as local:
        local.publish(bundle())
        with served(local) as url, closing(HttpHub(f"{url},{good.url}")) as hub:
            with pytest.raises(NotFoundError):
                hub.start("other")
            assert hub.start("shop") == 1
    assert not good.hits("/api/v1/tasks/other/runs")


def test_workers_spread_over_the_hubs(sites):
    both = [sites(), sites()]
    for site in both:
        site["/api/v1/leases"] = "{}"
    for number in range(10):
        with closing(HttpHub(",".join(site.url for site in both))) as hub:
            hub.lease(Ask(WorkerId(f"worker-{number}", "here", 1), 1))
    assert all(site.hits("/api/v1/leases") for site in both)


@pytest.mark.parametrize(
    ("urls", "cause"),
    [
        ("http://a,b:8700", "Entry 2 of CRAWLERHUB_URL must be like"),
        ("http://a,,http://b", "Entry 2 of CRAWLERHUB_URL is empty"),
        ("http://me:secret@a,http://b", "Entry 1 of CRAWLERHUB_URL takes no user"),
        ("http://a/ http://b", "Part them by commas"),
    ],
)
def test_a_bad_entry_is_refused_by_its_place(urls, cause):
    with pytest.raises(UsageError, match=cause) as caught:
        HttpHub(urls)
    assert "secret" not in str(caught.value)


@pytest.mark.slow
def test_a_hub_that_wakes_up_takes_back_no_lease_for_an_abandoned_ask(tmp_path):
    with (
        closing(open_local_hub(Config(db=f"sqlite:///{tmp_path}/hub.db"))) as local,
        listen("127.0.0.1", 0) as listener,
    ):
        body = http.encode({"ask": Ask(WorkerId("a", "elsewhere", 1), 0)})
        head = f"POST /api/v1/leases HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
        with socket.create_connection(listener.getsockname()) as abandoned:
            abandoned.sendall(f"{head}\r\n\r\n".encode() + body)
        driver = Driver(local, Clock())
        driver.start()
        driver.lease("a")
        with serving(create_app(local, Config()), listener) as url, closing(HttpHub(url)) as hub:
            hub.tasks()
        assert local.urls("shop")[0].state == "leased"
