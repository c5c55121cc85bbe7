"""Makes Python's own TLS clients judge a certificate alike on every version, and as libcurl does.

From 3.13, Python refuses a private authority whose certificate lacks extensions such as key usage,
and accepts a chain that ends at a trusted intermediate.
"""

import ssl
from functools import cached_property
from typing import Any

from requests.adapters import HTTPAdapter
from urllib3.util import create_urllib3_context

INCLUDED_FLAG, EXCLUDED_FLAG = ssl.VERIFY_X509_PARTIAL_CHAIN, ssl.VERIFY_X509_STRICT


class TlsAdapter(HTTPAdapter):
    """For requests, which still loads the trusted authorities into the context."""

    @cached_property
    def _context(self) -> ssl.SSLContext:
        context = create_urllib3_context()
        context.verify_flags = context.verify_flags & ~EXCLUDED_FLAG | INCLUDED_FLAG
        return context

    def build_connection_pool_key_attributes(self, *arguments: Any, **keywords: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **keywords)
        return host, ({**pool, "ssl_context": self._context} if host["scheme"] == "https" else pool)
