"""Lets no request reach the network without a permit from its host's slot."""

from scrapy import Request
from scrapy.http import Response

from crawlerhub.crawl.fetch.fetch import current_task, fetch_of
from crawlerhub.crawl.handler import ON_SEND
from crawlerhub.crawl.state.failures import retry_after

PERMIT = "crawlerhub_permit"


class PolitenessMiddleware:
    async def process_request(self, request: Request) -> None:
        fetch = fetch_of(request)
        lease, own = fetch.lease, fetch.own
        slot = lease.host_slot(request.url)
        permit = request.meta[PERMIT] = await slot.enter(urgent=lease.begun or not own)
        current_task().add_done_callback(permit.end)  # In case the request is cancelled.
        lease.note_request(own)
        # A slow connection would otherwise shorten the gap to the next request.
        request.meta[ON_SEND] = slot.note_sent

    async def process_response(self, request: Request, response: Response) -> Response:
        if permit := request.meta.pop(PERMIT, None):
            current_task().remove_done_callback(permit.end)
            if seconds := retry_after(response):
                permit.slot.rest(seconds)
            permit.end()
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if permit := request.meta.pop(PERMIT, None):
            permit.end()
