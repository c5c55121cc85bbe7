"""Which TLS servers are spoken to, and which certificates pass."""

import ssl
from typing import Any

from scrapy.settings import BaseSettings

from crawlerhub.crawl.http.connection import Connection
from crawlerhub.crawl.state.failures import PageFailure

LEGACY_SERVER_CONNECT = 0x4  # servers without secure renegotiation; `ssl` names it from Python 3.12


class Tls:
    def __init__(self, settings: BaseSettings) -> None:
        self._ciphers = settings["DOWNLOADER_CLIENT_TLS_CIPHERS"]
        self._contexts: dict[tuple[bool, bool], ssl.SSLContext] = {}

    def context(self, host: str, verify: bool) -> ssl.SSLContext:
        """Made when first needed, as reading the authorities' certificates slows the start."""
        key = verify, verify and "_" not in host  # `check_name` takes the other names
        if key not in self._contexts:
            self._contexts[key] = self._make(*key)
        return self._contexts[key]

    def _make(self, verify: bool, match_name: bool) -> ssl.SSLContext:
        if verify:
            context = ssl.create_default_context()
            context.check_hostname = match_name
        else:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        if self._ciphers:  # Python's own list lacks some that browsers offer and old sites need
            context.set_ciphers(self._ciphers)
        context.options |= LEGACY_SERVER_CONNECT
        context.set_alpn_protocols(["http/1.1"])
        return context


def check_name(connection: Connection, host: str, verify: bool) -> None:
    """OpenSSL lets no wildcard stand for a name with an underscore, but browsers do."""
    if not (verify and "_" in host):
        return
    parent = host.partition(".")[2]
    fitting = {host, f"*.{parent}"} if "." in parent else {host}
    certificate: dict[str, Any] = connection.transport.get_extra_info("peercert") or {}
    names = certificate.get("subjectAltName", ())
    if not any(kind == "DNS" and name.lower() in fitting for kind, name in names):
        connection.close()
        raise bad_certificate(f"it is not valid for {host!r}")


def bad_certificate(problem: str) -> PageFailure:
    return PageFailure("failed", f"bad certificate: {problem} (fetch.verify: false accepts it)")
