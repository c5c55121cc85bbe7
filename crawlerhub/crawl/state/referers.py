"""Makes the Referer header, as far as REFERER_ENABLED and REFERRER_POLICY allow."""

from functools import lru_cache

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.spidermiddlewares.referer import RefererMiddleware


class Referers:
    """Links go to the hub and not through Scrapy's spider middleware, so it is asked here."""

    def __init__(self, settings: BaseSettings) -> None:
        self._stock = RefererMiddleware(settings) if settings.getbool("REFERER_ENABLED") else None
        # Scrapy's own policies look at no more of the target than its origin.
        self._by_origin = "." not in str(settings["REFERRER_POLICY"])
        self._cached = lru_cache(maxsize=1024)(self._ask_policy)

    def header(self, source: str, target: str) -> str | None:
        return self._cached(
            source, "/".join(target.split("/", 3)[:3]) if self._by_origin else target
        )

    def _ask_policy(self, source: str, target: str) -> str | None:
        request = Request(target)
        if self._stock:
            self._stock.get_processed_request(request, Response(source))
        return (request.headers.get(b"Referer") or b"").decode() or None
