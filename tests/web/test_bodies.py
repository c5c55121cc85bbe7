"""Bodies are bounded one by one and together, and a costly one is refused before it costs."""

import asyncio
import gzip
import json
import socket
from urllib.parse import urlsplit

import pytest
from pydantic import ValidationError

from crawlerhub.protocol.messages import sizes
from crawlerhub.rules import Link
from crawlerhub.web.access import bodies
from crawlerhub.web.api import arguments, reports
from tests.programs import wait_for

WRONG = [1] * 100


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("add", {"links": WRONG}),
        ("add", {"links": [{"url": "", "extra": {"form": [WRONG]}}]}),
        ("start", {"params": {str(n): n for n in range(100)}}),
        ("reextract", {"pages": [{"id": 1, "fetched": 1, "version": 1, "links": WRONG}]}),
        ("report", {"token": "1", "outcome": "done", "items": WRONG}),
    ],
)
def test_a_list_or_a_mapping_is_left_at_its_first_error(name, given):
    adapter, value = arguments._arguments(name), given | {"task": "shop"}
    if name == "report":
        adapter, value = reports._REPORT, [given]
    with pytest.raises(ValidationError) as caught:
        adapter.validate_python(value)
    assert caught.value.error_count() <= 3


@pytest.mark.parametrize("block", [1, 2, 3, 1000])
def test_values_are_counted_outside_strings_only(block, monkeypatch):
    monkeypatch.setattr(sizes, "_BLOCK", block)
    text = json.dumps(['a,"[{\\', '\\\\",', {"b,": [1, 2]}]).encode()
    assert (sizes.has_more_values(text, 5), sizes.has_more_values(text, 6)) == (True, False)


def test_urls_that_carry_much_are_added_in_smaller_batches():
    links = [Link("http://shop.test/", "", {"text": "x" * 2_000_000})] * 5
    assert [len(batch) for batch in sizes.in_batches(links)] == [2, 2, 1]


def test_costly_bodies_are_refused_with_their_cause(api):
    for status, cause, body in [
        (400, "from 0 to 10000 entries", {"links": [1] * 500_000}),
        (400, "more than 1000 unknown keys", {"links": [dict.fromkeys(range(2000))]}),
        (413, "2,000,000 values", {"links": [[[]] * 1_000_000]}),
    ]:
        answer = api.post("tasks/shop/urls", json=body)
        assert (answer.status_code, cause in answer.text) == (status, True)
    for path, size, cause in [("/sign-in", 2**16, "64 KB"), ("/tasks/shop/urls", 2**23, "8 MB")]:
        answer = api.post(path, data={"url": "x" * size}, headers={"Origin": api.url})
        assert (answer.status_code, cause in answer.text) == (413, True)
    packed = {"data": gzip.compress(b"{}"), "headers": {"Content-Encoding": "gzip"}}
    answer = api.post("tasks/shop/runs", **packed)
    assert (answer.status_code, "compressed" in answer.text) == (415, True)


def test_large_bodies_take_turns_and_ordinary_ones_pass_them():
    async def scenario():
        room = bodies.Bodies()
        first, second, third = (bodies.Body(room, None, 0, 0) for _ in range(3))
        await first.reserve(2 * bodies.LARGE_TOTAL)
        waiting = asyncio.create_task(second.reserve(bodies.ORDINARY + 1))
        await third.reserve(bodies.ORDINARY)
        await asyncio.sleep(0)
        assert not waiting.done()
        await first.aclose()
        await waiting
        await second.aclose()
        await third.aclose()

    asyncio.run(scenario())


def test_a_stalled_sender_holds_up_nobody_and_too_many_are_refused(api, monkeypatch):
    def status(size):
        return api.post("tasks/shop/urls/retry", data=b" " * size).status_code

    monkeypatch.setattr(bodies, "WAITING_TOTAL", 5_000_000)
    with socket.create_connection(("127.0.0.1", urlsplit(api.url).port)) as stalled:
        head = (
            "POST /api/v1/reports HTTP/1.1\r\nHost: localhost\r\nContent-Length: 67000000\r\n\r\n"
        )
        stalled.sendall(head.encode() + b" " * 2_000_000)
        assert status(2_000_000) == 200
        wait_for(lambda: status(4_000_000) == 503)
    wait_for(lambda: status(4_000_000) == 200)
