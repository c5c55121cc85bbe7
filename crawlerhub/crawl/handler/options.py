"""Turns Scrapy's settings and a request into libcurl's options."""

import ctypes
import os
import re
import ssl
from base64 import b64decode
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import pycurl
from pycurl import _pycurl
from scrapy import Request
from scrapy.exceptions import DownloadFailedError
from scrapy.settings import BaseSettings

VERIFY = "crawlerhub_verify"  # In a request's meta, False accepts any certificate.
IDLE_SECONDS = 15  # A connection that has been idle for longer is not used again.

_UNSAFE = re.compile("[^!-~]+")
_IS_TOKEN = re.compile(rb"[\w!#$%&'*+.^`|~-]+").fullmatch
_HAS_BREAK = re.compile(rb"[\r\n\0]").search
_NOT_SENT = frozenset({b"Content-Length", b"Transfer-Encoding", b"Proxy-Authorization"})
_ADDED_BY_CURL = (b"Accept", b"Content-Type", b"Expect", b"User-Agent")
OPENSSL_CONFIG = """openssl_conf = init
[init]
ssl_conf = ssl
[ssl]
system_default = defaults
[defaults]
Options = UnsafeLegacyServerConnect
"""


def shared_options(settings: BaseSettings) -> dict[int, Any]:
    options = {
        pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,
        pycurl.NOSIGNAL: True,
        pycurl.PATH_AS_IS: True,
        pycurl.NOPROXY: "",  # Scrapy's middleware reads the environment's proxies.
        pycurl.MAXAGE_CONN: IDLE_SECONDS,
        pycurl.BUFFERSIZE: 256 * 1024,
        pycurl.OPT_CERTINFO: True,
        pycurl.SSL_CIPHER_LIST: settings["DOWNLOADER_CLIENT_TLS_CIPHERS"] or None,
        **_trust_options(),
    }
    if address := settings["DOWNLOAD_BIND_ADDRESS"]:
        host, port = (address, 0) if isinstance(address, str) else address
        options |= {pycurl.INTERFACE: f"host!{host}", pycurl.LOCALPORT: port}
    return options


def request_options(request: Request, verify: bool) -> dict[int, Any]:
    method = request.method
    if not _IS_TOKEN(method.encode()):
        raise DownloadFailedError(f"{method!r} is no HTTP method")
    options: dict[int, Any] = {
        pycurl.URL: _UNSAFE.sub(lambda found: quote(found[0]), request.url),
        pycurl.HTTPHEADER: _header_lines(request),
        pycurl.PROXY: "",
    }
    if request.url.startswith("https"):
        _allow_legacy_servers()
    if method == "HEAD":
        options[pycurl.NOBODY] = True
    elif method != "GET" or request.body:
        options[pycurl.CUSTOMREQUEST] = method
        if request.body or method in ("POST", "PUT", "PATCH"):
            options[pycurl.POSTFIELDS] = request.body
    if proxy := request.meta.get("proxy"):
        options |= _proxy_options(proxy, request.headers.get(b"Proxy-Authorization"))
    if not (verify and request.meta.get(VERIFY, True)):
        options |= {pycurl.SSL_VERIFYPEER: 0, pycurl.PROXY_SSL_VERIFYPEER: 0}
        options |= {pycurl.SSL_VERIFYHOST: 0, pycurl.PROXY_SSL_VERIFYHOST: 0}
    return options


def _header_lines(request: Request) -> list[bytes]:
    """To libcurl, `Name:` means that it sends no such header, and `Name;` an empty one."""
    headers = dict(dict.items(request.headers))  # Its own methods would normalise every name again.
    lines = [name + b":" for name in _ADDED_BY_CURL if name not in headers]
    sent = (name for name in headers if name not in _NOT_SENT)
    return lines + [_line(name, value) for name in sent for value in headers[name]]


@lru_cache(maxsize=1024)
def _line(name: bytes, value: bytes) -> bytes:
    if not _IS_TOKEN(name) or _HAS_BREAK(value):
        raise DownloadFailedError(f"the header {name!r} has a bad name or a line break")
    return b"%s: %s" % (name, value) if value.strip() else name + b";"


def _proxy_options(proxy: str, authorization: bytes | None) -> dict[int, Any]:
    # With `socks5h`, the proxy resolves names, as an HTTP proxy does.
    options: dict[int, Any] = {pycurl.PROXY: proxy.replace("socks5://", "socks5h://", 1)}
    if authorization and authorization.startswith(b"Basic "):
        # Scrapy has made a header of the credentials, which SOCKS could not send.
        user, _, password = b64decode(authorization[6:]).partition(b":")
        options |= {pycurl.PROXYUSERNAME: user, pycurl.PROXYPASSWORD: password}
    elif authorization:
        options[pycurl.PROXYHEADER] = [_line(b"Proxy-Authorization", authorization)]
    return options


def _trust_options() -> dict[int, Any]:
    """libcurl's options for the authorities that Python's `ssl` trusts."""
    paths = ssl.get_default_verify_paths()
    # With a folder beside it, libcurl reads the file anew for every connection.
    named = "SSL_CERT_FILE" in os.environ or "SSL_CERT_DIR" in os.environ
    folder = paths.capath if named or not paths.cafile else None
    if not (paths.cafile or folder):
        return {}
    files = dict.fromkeys([pycurl.CAINFO, pycurl.PROXY_CAINFO], paths.cafile)
    return files | dict.fromkeys([pycurl.CAPATH, pycurl.PROXY_CAPATH], folder)


@cache
def _allow_legacy_servers() -> None:
    """OpenSSL 3 refuses servers that lack secure renegotiation (RFC 5746), as many old ones do.

    libcurl has no option for this, so the OpenSSL that it links is given a configuration.
    """
    # The function is missing if libcurl uses another TLS library.
    with suppress(AttributeError, OSError), TemporaryDirectory() as folder:
        path = Path(folder, "openssl.cnf")
        path.write_text(OPENSSL_CONFIG)
        ctypes.CDLL(_pycurl.__file__).CONF_modules_load_file(bytes(path), None, ctypes.c_ulong(0))
