"""A pipeline and a downloader middleware as users write them, for any Scrapy spider."""

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem, IgnoreRequest


class TitlePipeline:
    def process_item(self, item):
        adapter = ItemAdapter(item)
        if not adapter.get("title"):
            raise DropItem("It has no title.")
        adapter["title"] = adapter["title"].upper()
        return item


class HeaderMiddleware:
    def process_request(self, request):
        request.headers["X-Client"] = "benchmark"

    def process_response(self, request, response):
        if response.status == 403:
            raise IgnoreRequest("The site has blocked us.")
        return response
