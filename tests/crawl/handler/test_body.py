"""A body that finds no room in memory waits on disk, and comes back whole."""

import asyncio
import tempfile
from contextlib import closing

from crawlerhub.crawl.handler.body import Body
from crawlerhub.crawl.state.shares.memory import Hold, Memory

CHUNKS = [bytes([number]) * 16_384 for number in range(100)]


def full_memory():
    memory = Memory(2**20)
    (other := Hold(memory, 2)).force(2**21)
    return memory, other


def test_a_body_on_disk_holds_no_memory_until_it_is_read():
    memory, other = full_memory()
    with closing(Body(Hold(memory, 1))) as body:
        assert not any(map(body.add, CHUNKS))
        assert memory.by_run == {}
        assert asyncio.run(body.read(on_wait=other.release)) == b"".join(CHUNKS)
    assert other.released


def test_with_no_disk_either_the_page_is_put_off(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with closing(Body(Hold(full_memory()[0], 1))) as body:
        failure = next(filter(None, map(body.add, CHUNKS)))
    assert failure.outcome == "deferred"
    assert "nor can it write a temporary file" in failure.reason
