"""Compressed bodies that end with their connection."""

import gzip
import zlib

import brotli
import pytest
from scrapy.exceptions import ResponseDataLossError

from crawlerhub.crawl.http.packing import stops_early, zstd
from tests.crawl.http.test_connection import CLOSE, OK, Server

TEXT = " ".join(map(str, range(60_000))).encode()


@pytest.mark.parametrize(
    ("encoding", "pack"),
    [
        (b"GZIP", gzip.compress),
        (b"deflate", zlib.compress),
        (b"deflate", lambda text: zlib.compress(text)[2:-4]),
        (b"br", lambda text: brotli.compress(text, quality=1)),
        (b"zstd", zstd.compress),
    ],
)
def test_only_a_cut_body_stops_early(encoding, pack):
    body = pack(TEXT)
    for limit in (0, 1_000_000):
        assert stops_early(body[:-100], encoding, limit)
        assert not stops_early(body, encoding, limit)
    assert stops_early(body[:20], encoding, 0)
    assert not stops_early(body, encoding, 1000)
    assert not stops_early(b"", encoding, 0)
    assert not stops_early(b"\xff" * 100, encoding, 0)


@pytest.mark.slow
def test_a_compressed_body_without_a_length_must_be_whole():
    head, body = OK + b"Content-Encoding: gzip\r\n\r\n", gzip.compress(b"hello, world")
    assert Server([head + body, CLOSE]).talk(lambda get: get()).body == body
    with pytest.raises(ResponseDataLossError):
        Server([head + body[:-12], CLOSE]).talk(lambda get: get())
