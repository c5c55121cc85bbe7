"""Old servers and odd names that browsers accept."""

import asyncio
import ssl

import pytest
import trustme
from scrapy.exceptions import DownloadConnectionRefusedError

from crawlerhub.crawl.handler.options import VERIFY
from crawlerhub.crawl.state.failures import UNKNOWN_ISSUER
from tests.crawl.handler.test_curl import secure_site
from tests.crawl.handler.test_options import get
from tests.crawl.helpers import rule, titles
from tests.sites import page


@pytest.fixture
def authority(monkeypatch, tmp_path):
    """A trusted authority."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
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

    with pytest.raises(DownloadConnectionRefusedError, match="unexpected eof"):
        asyncio.run(main())


def test_a_wildcard_covers_one_label_with_an_underscore(sites, authority):
    port = secure_site(sites, authority, "*.site.localhost").port
    assert asyncio.run(get(f"https://a_b.site.localhost:{port}/")).status == 200
    for name in ("a_b.other.localhost", "a_b.c.site.localhost", "a.b_c.site.localhost"):
        with pytest.raises(ssl.SSLCertVerificationError):
            asyncio.run(get(f"https://{name}:{port}/"))


@pytest.mark.usefixtures("authority")
def test_a_name_with_an_underscore_still_needs_a_known_authority(sites):
    port = secure_site(sites, trustme.CA(), "*.site.localhost").port
    with pytest.raises(ssl.SSLCertVerificationError):
        asyncio.run(get(f"https://a_b.site.localhost:{port}/"))


def test_a_chain_without_its_intermediate_names_the_cause_and_the_way_out(
    project, sites, authority
):
    intermediate = authority.create_child_ca()
    issued = intermediate.issue_cert("127.0.0.1")
    leaf = issued.private_key_pem.bytes() + issued.cert_chain_pems[0].bytes()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(project.write("leaf.pem", leaf.decode()))
    site = sites(tls=context)
    site["/"] = page("here")
    project.rule("chain", rule(site.url))
    trusted = {"SSL_CERT_FILE": "ca.pem"}
    assert f"1 x {UNKNOWN_ISSUER}, e.g." in project.crawl("chain", env=trusted, status=1).err
    intermediate.cert_pem.write_to_path(project.folder / "ca.pem", append=True)
    project.crawl("chain", env=trusted)
    assert titles(project.items("chain")) == ["here"]
