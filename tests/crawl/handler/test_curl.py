"""What comes over the wire: compression, limits, TLS and proxies."""

import base64
import gzip
import itertools
import ssl
import time
import zlib

import brotli
import pytest
import trustme

from tests.crawl.helpers import TITLED, rule, titles
from tests.sites import Reply, page


def trickle():
    while True:
        time.sleep(0.05)
        yield b"<p>"


def test_each_odd_body_ends_with_its_item_or_its_reason(project, site, handler):
    for name, pack in {
        "gzip": gzip.compress,
        "deflate": zlib.compress,
        "br": brotli.compress,
    }.items():
        site[f"/{name}"] = Reply(pack(page(name).encode()), headers={"Content-Encoding": name})
    site["/as/written;a=1?b=%7e&a=x+y&c"] = page("written")
    length = 20_000 if handler == "ours" else 16_000  # Twisted reads no longer line.
    site["/long-header"] = Reply(page("header"), headers={"Content-Security-Policy": "a" * length})
    site["/paper"] = Reply(b"%PDF-1.7\n\0\1\2", type="application/pdf")
    site["/large"] = "x" * 200_000
    site["/bomb"] = Reply(gzip.compress(b"x" * 5_000_000), headers={"Content-Encoding": "gzip"})
    site["/flood"] = Reply(itertools.repeat(b"x" * 10_000))
    site["/trickle"] = Reply(trickle())
    site["/cut"] = Reply([b"<h1>cut"], headers={"Content-Length": "100"})
    site["/"] = page("index", *site.routes)
    project.rule("odd", rule(site.url, retries=0, timeout=3))
    project.crawl("odd", "-s", "DOWNLOAD_MAXSIZE=100000")

    assert titles(project.items("odd")) == ["br", "deflate", "gzip", "header", "index", "written"]
    reasons = {
        path: url.reason.partition(":")[0]
        for path, url in project.urls("odd").items()
        if url.reason
    }
    assert reasons == {
        "/paper": "not a page",
        "/large": "body too large",
        "/bomb": "body too large",
        "/flood": "body too large",
        "/trickle": "timed out",
        "/cut": "the body was cut short",
    }
    assert site.hits("/")[0].headers["User-Agent"].startswith("crawlerhub/")


def secure_site(sites, authority, name="127.0.0.1"):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(context)
    site = sites(tls=context)
    site["/*"] = lambda hit: page(hit.path)
    return site


def test_certificates_are_verified_unless_the_rule_opts_out(project, sites, handler):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(project.folder / "ca.pem")
    good = secure_site(sites, authority)
    unknown = secure_site(sites, trustme.CA())
    misnamed = secure_site(sites, authority, "other.example")
    start = [f"{good.url}/good", f"{unknown.url}/unknown", f"{misnamed.url}/misnamed"]
    pages = {"page": TITLED, "lax": TITLED | {"fetch": {"verify": False}}}
    start.append({"url": f"{unknown.url}/lax", "to": "lax"})
    if handler == "scrapys":  # It could not obey `verify`, so the run would be refused.
        del pages["lax"], start[-1]
    project.rule("tls", rule(*start, pages=pages))
    project.crawl("tls", env={"SSL_CERT_FILE": "ca.pem"})

    assert titles(project.items("tls")) == ["/good", "/lax"][: len(pages)]
    urls = project.urls("tls")
    assert urls["/unknown"].reason.startswith("bad certificate")
    assert urls["/misnamed"].reason.startswith("bad certificate")


@pytest.mark.usefixtures("handler")
def test_the_proxy_of_the_environment_is_used_with_its_credentials(project, site, sites):
    proxy = sites()
    proxy[f"{site.url}/"] = page("through the proxy")
    project.rule("far", rule(site.url))
    project.crawl("far", env={"http_proxy": f"http://me:p%40ss@127.0.0.1:{proxy.port}"})
    assert titles(project.items("far")) == ["through the proxy"]
    assert not site.log
    expected = "Basic " + base64.b64encode(b"me:p@ss").decode()
    assert proxy.log[-1].headers.get_all("Proxy-Authorization") == [expected]
