"""Compressed bodies that are cut short."""

import gzip
import zlib

import brotli
import pytest

from crawlerhub.crawl.middlewares.bodies import stops_early, zstd
from tests.crawl.helpers import rule, titles
from tests.sites import Reply, page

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


@pytest.mark.usefixtures("handler")
def test_a_cut_body_is_never_a_page_whatever_scrapys_setting(project, site):
    packed = gzip.compress(page("whole").encode())
    site["/"] = page(
        "index", "/whole", "/packed", "/short", "/framed", "/br", "/unchecked", "/flushed"
    )
    flate = zlib.compressobj(wbits=31)
    for path, body, encoding in [
        ("/framed", packed[:-12], "gzip"),
        ("/br", brotli.compress(TEXT, quality=1)[:-100], "br"),
        ("/unchecked", packed[:-8], "gzip"),
        ("/flushed", flate.compress(b"<h1>whole") + flate.flush(zlib.Z_SYNC_FLUSH), "gzip"),
    ]:
        site[path] = Reply(body, headers={"Content-Encoding": encoding})
    site["/whole"] = Reply([packed], headers={"Content-Encoding": "gzip"})
    site["/packed"] = Reply([packed[:-12]], headers={"Content-Encoding": "gzip"})
    site["/short"] = Reply([b"<h1>cut"], headers={"Content-Length": "100"})
    project.rule("cut", rule(site.url, retries=0))
    project.crawl("cut", "-s", "DOWNLOAD_FAIL_ON_DATALOSS=0")
    assert titles(project.items("cut")) == ["index", *["whole"] * 3]
    for path in ("/packed", "/short", "/framed", "/br"):
        assert project.urls("cut")[path].reason.startswith("the body was cut short")
