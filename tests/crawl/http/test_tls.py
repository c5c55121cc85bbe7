"""Old servers and odd names that browsers accept."""

import asyncio
import socket
import ssl

import pytest
import trustme
from scrapy.exceptions import DownloadConnectionRefusedError

from crawlerhub.crawl.http.handler import VERIFY
from crawlerhub.crawl.state.failures import PageFailure
from tests.crawl.http.test_dialler import get
from tests.crawl.http.test_handler import secure_site


@pytest.fixture
def authority(monkeypatch, tmp_path):
    """A trusted authority, in a world where every name leads to loopback."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    loopback = socket.AF_INET, socket.SOCK_STREAM, 6, ""
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda _, port, *__, **___: [(*loopback, ("127.0.0.1", port))]
    )
    return authority


def test_a_server_with_only_old_ciphers_is_read_and_its_certificate_given(sites):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers("ECDHE-ECDSA-AES128-SHA")
    issued = trustme.CA().issue_cert("127.0.0.1")
    issued.configure_cert(context)
    site = sites(tls=context)
    site["/"] = "here"
    response = asyncio.run(get(site.url, **{VERIFY: False}))
    pem = issued.cert_chain_pems[0].bytes().decode()
    assert (response.text, response.certificate) == ("here", ssl.PEM_cert_to_DER_cert(pem))


@pytest.mark.slow
def test_the_hello_of_a_server_without_secure_renegotiation_is_accepted():
    async def greet(reader, writer):
        await reader.read(65_536)
        writer.write(b"\x16\3\3\0\x2a" + b"\2\0\0\x26\3\3" + bytes(32) + b"\0\xc0\x2f\0")
        writer.close()

    async def main():
        async with await asyncio.start_server(greet, "127.0.0.1", 0) as server:
            await get(f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}", **{VERIFY: False})

    with pytest.raises(DownloadConnectionRefusedError, match="the connection ended"):
        asyncio.run(main())


def test_a_wildcard_covers_one_label_with_an_underscore(sites, authority):
    port = secure_site(sites, authority, "*.site.test").port
    assert asyncio.run(get(f"https://a_b.site.test:{port}/")).status == 200
    for name in ("a_b.other.test", "a_b.c.site.test", "a.b_c.site.test"):
        with pytest.raises(PageFailure, match="bad certificate"):
            asyncio.run(get(f"https://{name}:{port}/"))


@pytest.mark.usefixtures("authority")
def test_a_name_with_an_underscore_still_needs_a_known_authority(sites):
    port = secure_site(sites, trustme.CA(), "*.site.test").port
    with pytest.raises(PageFailure, match="bad certificate"):
        asyncio.run(get(f"https://a_b.site.test:{port}/"))
