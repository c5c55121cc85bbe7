"""The downloader middleware that lets no request reach the network without a turn at its gate."""

from datetime import UTC
from email.utils import parsedate_to_datetime
from time import monotonic, time
from typing import TYPE_CHECKING, Self, cast

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerhub.crawl.state.host_slots import HostSlots, Permit
from crawlerhub.crawl.state.lease import SENDING
from crawlerhub.rules import host_of

if TYPE_CHECKING:
    from crawlerhub.crawl.spider import GenericSpider

LONGEST_REST = 3600.0


def retry_after(response: Response) -> float:
    """The seconds for which a 429 or 503 asks to be left alone."""
    if response.status not in (429, 503):
        return 0
    text = (response.headers.get(b"Retry-After") or b"").decode("latin-1").strip()
    try:
        if text.replace(".", "", 1).isdigit():
            return min(float(text), LONGEST_REST)
        date = parsedate_to_datetime(text)
        seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time()
    except (ValueError, OverflowError):
        return 0
    return min(max(seconds, 0), LONGEST_REST)


async def keep_gap(request: Request) -> None:
    """For a download handler that has a connection, and is about to write the request."""
    sending = SENDING.get()
    if sending and (turn := sending.turns.get(request)):
        await turn.keep_gap()


class PolitenessMiddleware:
    """The fetcher's requests bring their turn; those that users' components make wait here."""

    def __init__(self, gates: HostSlots) -> None:
        self._gates = gates

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast("GenericSpider", crawler.spider).gates)

    async def process_request(self, request: Request) -> None:
        sending = SENDING.get()
        if sending is None:
            return
        turn, sending.turn = sending.turn, None
        if turn is None:
            fetch = sending.trip.fetch
            gate = self._gates.get(host_of(request.url), fetch.concurrency, fetch.delay)
            turn = await gate.enter(urgent=True)
        for name, value in sending.meta.items():
            request.meta.setdefault(name, value)
        turn.gate.last = monotonic()
        sending.turns[request] = turn

    def process_response(self, request: Request, response: Response) -> Response:
        if turn := _turn_of(request):
            if rest := retry_after(response):
                turn.gate.rest(rest)
            turn.end()
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if turn := _turn_of(request):
            turn.end()


def _turn_of(request: Request) -> Permit | None:
    sending = SENDING.get()
    return sending.turns.pop(request, None) if sending else None
