"""Replaces a fetched page by what a browser makes of it, if its page type asks for that."""

from typing import TYPE_CHECKING

from scrapy import Request, signals
from scrapy.http import HtmlResponse, Response

from crawlerhub.crawl.fetch.fetch import fetch_of
from crawlerhub.crawl.fetch.requests import is_login_form
from crawlerhub.crawl.state.component import Component
from crawlerhub.crawl.state.failures import RefusedRedirect

if TYPE_CHECKING:
    from crawlerhub.crawl.render.renderer import Renderer


class RenderMiddleware(Component):
    _renderer: "Renderer | None" = None

    async def process_response(self, request: Request, response: Response) -> Response:
        fetch = fetch_of(request)
        if not (fetch.lease.options.render and fetch.purpose.page):
            return response
        if self._renderer is None:
            from crawlerhub.crawl.render.renderer import Renderer

            self._renderer = Renderer(self.crawler.settings)
            self.crawler.signals.connect(self._renderer.browsers.close, signals.spider_closed)
        if not (200 <= response.status < 204 and isinstance(response, HtmlResponse)):
            return response
        fetch.lease.leave_host_queue()
        try:
            return (await self._renderer.render(fetch, response)).replace(request=request)
        except RefusedRedirect as redirect:
            # Scrapy shows the login middleware no exception that is raised here.
            if is_login_form(fetch.lease, redirect.target):
                return Response(redirect.target, status=401)
            raise
