"""Lets no request reach the network without a place in its host's slot."""

from time import monotonic

from scrapy import Request
from scrapy.http import Response

from crawlerhub.crawl.fetch.fetch import Fetch, current_task, fetch_of
from crawlerhub.crawl.handler.transfer import ON_SEND, ON_WAIT
from crawlerhub.crawl.state.failures import HostRests, retry_after
from crawlerhub.crawl.state.host_slots import HostSlot

SENT = "crawlerhub_sent"  # In a request's meta: when it got its place, on the monotonic clock.
_PLACE = "crawlerhub_place"


class _Place:
    """A request's place in its host's slot, which it may leave in several ways."""

    __slots__ = ("_run", "held", "slot")

    def __init__(self, slot: HostSlot, run: int) -> None:
        self.slot, self._run, self.held = slot, run, True

    def leave(self, _: object = None) -> None:
        if self.held:
            self.held = False
            self.slot.leave(self._run)


class PolitenessMiddleware:
    async def process_request(self, request: Request) -> None:
        fetch = fetch_of(request)
        slot, run = fetch.lease.host_slot(request.url), fetch.lease.terms.run
        _spare_refusing_host(fetch, slot)
        await slot.enter(run, urgent=fetch.lease.begun or not fetch.own)
        place = request.meta[_PLACE] = _Place(slot, run)
        current_task().add_done_callback(place.leave)  # In case the request is cancelled.
        _spare_refusing_host(fetch, slot)
        request.meta[SENT] = monotonic()
        fetch.lease.note_request(fetch.own)
        # A slow connection would otherwise shorten the gap to the next request.
        request.meta[ON_SEND] = slot.note_sent
        request.meta[ON_WAIT] = place.leave

    async def process_response(self, request: Request, response: Response) -> Response:
        _leave(request, retry_after(response))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        _leave(request, 0)


def _spare_refusing_host(fetch: Fetch, slot: HostSlot) -> None:
    """The page goes back to the hub, since requests that waited would all follow the rest."""
    if left := slot.refusing_for:
        failure = HostRests("the host rests, as it has refused us", None, left)
        if not fetch.adopted:
            fetch.lease.fail(failure)
        raise failure


def _leave(request: Request, rest: float) -> None:
    """A request that an earlier middleware has answered or refused holds no place."""
    place = request.meta.pop(_PLACE, None)
    if place and current_task().remove_done_callback(place.leave):
        place.slot.rest(rest)
        place.leave()
