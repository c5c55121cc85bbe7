"""Refuses a URL that the task may not go to: a private address, or one outside its scope."""

from scrapy import Request

from crawlerhub.crawl.fetch.fetch import fetch_of
from crawlerhub.crawl.middlewares.private_addresses import check_url
from crawlerhub.crawl.state.failures import RefusedRedirect
from crawlerhub.rules.base.templates import redact


class ScopeMiddleware:
    async def process_request(self, request: Request) -> None:
        fetch = fetch_of(request)
        lease, url = fetch.lease, fetch.hop.url
        if lease.public_only:
            check_url(request.url)
        # The hub has checked the lease's own URL, but no redirect or merged page.
        unchecked = fetch.purpose.scope and (fetch.redirects or not fetch.own)
        # Only the hub knows the hosts of added URLs, which widen the scope.
        doubtful = unchecked and lease.job.rule.refusal(url)
        if doubtful and (reason := await lease.worker.refusal(lease.terms.run, redact(url))):
            raise RefusedRedirect(reason, url)
