"""Keeps Scrapy's `downloader/*` statistics, which its own middleware does at thrice the cost."""

from scrapy import Request
from scrapy.http import Headers, Response

from crawlerhub.crawl.state.component import Component


class StatsMiddleware(Component):
    """Sizes leave out the few bytes of the first line that are not the URL."""

    async def process_request(self, request: Request) -> None:
        count = self.crawler.stats.inc_value
        size = len(request.url) + _size(request.headers) + len(request.body)
        count("downloader/request_count")
        count(f"downloader/request_method_count/{request.method}")
        count("downloader/request_bytes", size)

    async def process_response(self, request: Request, response: Response) -> Response:
        count = self.crawler.stats.inc_value
        count("downloader/response_count")
        count(f"downloader/response_status_count/{response.status}")
        count("downloader/response_bytes", _size(response.headers) + len(response.body))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        kind, count = type(exception), self.crawler.stats.inc_value
        count("downloader/exception_count")
        count(f"downloader/exception_type_count/{kind.__module__}.{kind.__qualname__}")


def _size(headers: Headers) -> int:
    lines = [name + b": \r\n" + value for name, values in dict.items(headers) for value in values]
    return len(b"".join(lines))
