"""Sets libcurl up to trust the system's authorities, and to accept the servers that browsers do."""

import ctypes
import os
import ssl
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pycurl
from pycurl import _pycurl

OPENSSL_CONFIG = """openssl_conf = init
[init]
ssl_conf = ssl
[ssl]
system_default = defaults
[defaults]
Options = UnsafeLegacyServerConnect
"""


def trust_options() -> dict[int, Any]:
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
def allow_legacy_servers() -> None:
    """OpenSSL 3 refuses servers that lack secure renegotiation (RFC 5746), as many old ones do.

    libcurl has no option for this, so the OpenSSL that it links is given a configuration.
    """
    # The function is missing if libcurl uses another TLS library.
    with suppress(AttributeError, OSError), TemporaryDirectory() as folder:
        path = Path(folder, "openssl.cnf")
        path.write_text(OPENSSL_CONFIG)
        ctypes.CDLL(_pycurl.__file__).CONF_modules_load_file(bytes(path), None, ctypes.c_ulong(0))
