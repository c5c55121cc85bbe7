"""Publishes items to `crawlerhub:TASK:items`, through scrapy-redis's pipeline."""

import asyncio
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy_redis.pipelines import RedisPipeline

from crawlerhub.relay.connection import Health, connect, key


class RedisItemPipeline(RedisPipeline):  # type: ignore[misc]
    """The hub holds every item, so no page fails or waits because Redis is down."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline: Self = super().from_crawler(crawler)
        pipeline.spider = crawler.spider
        url = crawler.settings["REDIS_URL"]
        pipeline.server = connect(url)
        pipeline.most = crawler.settings.getint("CRAWLERHUB_REDIS_ITEMS")
        pipeline.health = Health(url, "items are only stored in the hub")
        pipeline.key = crawler.settings.get("REDIS_ITEMS_KEY") or key("%(spider)s", "items")
        return pipeline

    async def process_item(self, item: Any) -> Any:
        if (task := self.spider.current_task()) and self.health.worth_trying:
            await asyncio.to_thread(self._push, self.key % {"spider": task}, item)
        return item

    def close_spider(self) -> None:
        self.server.close()

    def _push(self, name: str, item: Any) -> None:
        if not self.health.worth_trying:  # Redis has failed while this item waited for a thread.
            return
        with self.health.attempt():
            if self.server.rpush(name, self.serialize(item)) > self.most:
                self.server.ltrim(name, -self.most, -1)
