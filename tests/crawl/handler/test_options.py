"""Names, TLS, and proxies that themselves speak TLS."""

import asyncio
import ssl
from contextlib import suppress
from functools import partial

import pytest
import trustme
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError, DownloadConnectionRefusedError

from crawlerhub.crawl.handler import CurlHandler
from crawlerhub.crawl.handler.options import VERIFY
from crawlerhub.crawl.handler.transfer import CHECK_ADDRESS
from crawlerhub.crawl.middlewares.scope import check_address
from crawlerhub.crawl.state.failures import PageFailure
from tests.crawl.handler.test_curl import secure_site


async def get(url, **meta):
    handler = CurlHandler(Crawler(Spider, {"DOWNLOAD_VERIFY_CERTIFICATES": True}))
    try:
        return await handler.download_request(Request(url, meta=meta))
    finally:
        await handler.close()


def test_each_address_of_a_name_is_tried_unless_it_must_be_public(site):
    """libcurl gives every name under `localhost` both ::1, where nothing listens, and 127.0.0.1."""
    site["/"] = "here"
    url = f"http://site.localhost:{site.port}/"
    with pytest.raises(PageFailure, match="private address"):
        asyncio.run(get(url, **{CHECK_ADDRESS: partial(check_address, "site.localhost")}))
    assert not site.log
    assert asyncio.run(get(url)).text == "here"


def test_a_connection_that_another_request_has_opened_is_checked_too(site):
    async def twice():
        handler = CurlHandler(Crawler(Spider))
        try:
            await handler.download_request(Request(site.url))
            meta = {CHECK_ADDRESS: partial(check_address, "site")}
            await handler.download_request(Request(site.url, meta=meta))
        finally:
            await handler.close()

    with pytest.raises(PageFailure, match="private address"):
        asyncio.run(twice())
    assert len(site.log) == 1


def test_an_unknown_name_or_proxy_raises_scrapys_error():
    """libcurl knows without asking anyone that no name under `onion` resolves."""
    with pytest.raises(CannotResolveHostError):
        asyncio.run(get("http://other.onion/"))
    with pytest.raises(CannotResolveHostError):
        asyncio.run(get("http://site.localhost/", proxy="proxy.onion:3128"))


def test_tls_to_a_server_that_speaks_none_cannot_connect(site):
    with pytest.raises(DownloadConnectionRefusedError, match="TLS"):
        asyncio.run(get(f"https://127.0.0.1:{site.port}/"))


def test_a_tunnel_leads_through_a_proxy_that_speaks_tls(sites):
    site, heard, ended = secure_site(sites, trustme.CA()), [], asyncio.Event()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("proxy.test").configure_cert(context)

    async def pipe(reader, writer):
        with suppress(OSError):
            while data := await reader.read(65_536):
                writer.write(data)
        writer.transport.abort()

    async def tunnel(reader, writer):
        heard.append(await reader.readuntil(b"\r\n\r\n"))
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", site.port)
        writer.write(b"HTTP/1.1 200 Connected\r\n\r\n")
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))
        ended.set()

    async def main():
        async with await asyncio.start_server(tunnel, "127.0.0.1", 0, ssl=context) as server:
            proxy = f"https://me:secret@127.0.0.1:{server.sockets[0].getsockname()[1]}"
            response = await get(f"{site.url}/far", proxy=proxy, **{VERIFY: False})
            await ended.wait()
        return response

    response = asyncio.run(main())
    assert response.css("h1::text").get() == "/far"
    assert b"proxy.test" not in response.certificate
    assert heard[0].startswith(f"CONNECT 127.0.0.1:{site.port} ".encode())
    assert b"Proxy-Authorization: Basic bWU6c2VjcmV0\r\n" in heard[0]
    assert "Proxy-Authorization" not in site.log[0].headers
