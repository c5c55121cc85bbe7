"""Publishes items to `crawlerhub:TASK:items`, through scrapy-redis's pipeline."""

import asyncio
from collections import defaultdict
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy_redis.pipelines import RedisPipeline

from crawlerhub.relay.connection import Health, connect, key


class RedisItemPipeline(RedisPipeline):  # type: ignore[misc]
    """The hub holds every item, so no page fails or waits because Redis is down."""

    waiting: defaultdict[str, list[str]]  # By key, the items for the next push.
    next_push: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline: Self = super().from_crawler(crawler)
        pipeline.spider = crawler.spider
        url = crawler.settings["REDIS_URL"]
        pipeline.server = connect(url)
        pipeline.most = crawler.settings.getint("CRAWLERHUB_REDIS_ITEMS")
        pipeline.health = Health(url, "items are only stored in the hub")
        pipeline.key = crawler.settings.get("REDIS_ITEMS_KEY") or key("%(spider)s", "items")
        pipeline.waiting, pipeline.turn = defaultdict(list), asyncio.Lock()
        return pipeline

    async def process_item(self, item: Any) -> Any:
        """Items that come while others are being pushed go together in the next push."""
        if (task := self.spider.current_task()) and self.health.worth_trying:
            self.waiting[self.key % {"spider": task}].append(self.serialize(item))
            self.next_push = self.next_push or asyncio.create_task(self._push_waiting())
            await asyncio.shield(self.next_push)
        return item

    def close_spider(self) -> None:
        self.server.close()

    async def _push_waiting(self) -> None:
        async with self.turn:
            batch, self.waiting, self.next_push = self.waiting, defaultdict(list), None
            await asyncio.to_thread(self._push, batch)

    def _push(self, batch: dict[str, list[str]]) -> None:
        if not self.health.worth_trying:  # Redis has failed while these items waited.
            return
        with self.health.attempt():
            for name, items in batch.items():
                if self.server.rpush(name, *items) > self.most:
                    self.server.ltrim(name, -self.most, -1)
