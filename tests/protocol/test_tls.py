"""A private authority without the usual extensions is trusted on every version of Python."""

import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from redis import RedisError

from crawlerhub.errors import UsageError
from crawlerhub.protocol.client import HttpHub
from crawlerhub.relay.connection import connect
from tests.crawl.helpers import rule, titles
from tests.sites import Reply, page


@pytest.fixture
def context(tmp_path):
    """A server's, whose authority is in ca.pem, as `openssl req` makes one."""
    new = "openssl req -x509 -config /dev/null -newkey rsa:2048 -nodes"
    for options in (
        "-subj /CN=private -keyout ca.key -out ca.pem -addext basicConstraints=CA:TRUE",
        "-subj /CN=leaf -keyout leaf.key -out leaf.pem -addext subjectAltName=IP:127.0.0.1"
        " -CA ca.pem -CAkey ca.key",
    ):
        subprocess.run(f"{new} {options}".split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "leaf.pem", tmp_path / "leaf.key")
    return context


def test_the_hubs_client_trusts_it_and_no_other(sites, context, tmp_path, monkeypatch):
    site = sites(tls=context)
    site["/*"] = Reply("[]", type="application/json")
    with pytest.raises(UsageError, match="Cannot trust the hub"):
        HttpHub(site.url).tasks()
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    hub = HttpHub(site.url)
    assert hub.tasks() == []
    hub.close()


def test_pages_are_fetched_and_a_webhook_is_called(project, sites, context):
    site = sites(tls=context)
    site["/*"] = page("here")
    project.rule("own", rule(site.url) | {"outputs": [{"webhook": f"{site.url}/hook"}]})
    project.crawl("own", env=dict.fromkeys(["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"], "ca.pem"))
    assert titles(project.items("own")) == ["here"]
    assert site.hits("/hook")


@pytest.mark.slow
def test_the_client_of_redis_completes_its_handshake(context, tmp_path):
    def greet():
        with context.wrap_socket(server.accept()[0], server_side=True) as connection:
            return connection.recv(100)

    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        greeting = pool.submit(greet)
        redis = connect(
            f"rediss://127.0.0.1:{server.getsockname()[1]}?ssl_ca_certs={tmp_path}/ca.pem"
        )
        with pytest.raises(RedisError):
            redis.ping()
        assert greeting.result().startswith(b"*")
