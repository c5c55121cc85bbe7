"""Long polls."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from crawlerhub.protocol import http
from crawlerhub.protocol.client import HttpHub
from crawlerhub.protocol.messages import Ask, WorkerId
from tests.programs import wait_for
from tests.web.servers import served


def ask(name, **fields):
    return replace(Ask(WorkerId(name, "elsewhere", 1), 10, wait=http.MAX_WAIT), **fields)


def poll(url, name):
    """A waiting worker that takes no thread of this process."""
    body = http.encode({"ask": ask(name)})
    head = f"POST /api/v1/leases HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    connection = socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])))
    connection.sendall(head.encode() + body)
    return connection


@pytest.fixture
def client(api):
    with closing(HttpHub(api.url)) as client:
        yield client


def test_a_waiting_worker_gets_the_first_url_of_a_new_run(hub, client):
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(client.lease, ask("a"))
        wait_for(hub.workers)
        run = client.start("shop")
        assert [lease.run for lease in waiting.result().leases] == [run]


def test_waiting_workers_hold_no_threads(api, hub):
    before = threading.active_count()
    with ExitStack() as polls:
        for number in range(60):
            polls.enter_context(poll(api.url, f"w{number}"))
        wait_for(lambda: len(hub.workers()) == 60)
        assert api.get("/healthz").ok
        assert threading.active_count() < before + 5


def test_a_worker_that_has_hung_up_keeps_no_lease(api, hub, client):
    with poll(api.url, "gone"):
        wait_for(hub.workers)
    client.start("shop")
    assert len(client.lease(ask("a", wait=10)).leases) == 1


def test_a_newer_call_ends_the_wait_of_an_older_one(hub, client):
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(client.lease, ask("a"))
        wait_for(hub.workers)
        client.lease(ask("a", wait=0, leaving=True))
        assert waiting.result(timeout=http.MAX_WAIT / 2).leases == []
    assert hub.workers() == []


@pytest.mark.slow
def test_a_stopping_server_answers_those_who_wait(hub):
    with served(hub) as url:
        connection = poll(url, "a")
        wait_for(hub.workers)
    with connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 200")
