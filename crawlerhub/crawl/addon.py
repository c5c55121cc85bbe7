"""The two ways in which a Scrapy project gets the generic spider beside its own."""

from typing import Self

from scrapy import spiderloader
from scrapy.settings import BaseSettings

SPIDER_MODULE = "crawlerhub.crawl.spider"


class Addon:
    """`ADDONS = {"crawlerhub.Addon": 0}` adds the generic spider, and changes no other spider."""

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.add_to_list("SPIDER_MODULES", SPIDER_MODULE)


class SpiderLoader(spiderloader.SpiderLoader):
    """Comes with `from crawlerhub.settings import *`, after which ADDONS may be overwritten."""

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> Self:
        settings = BaseSettings(settings)
        Addon.update_pre_crawler_settings(settings)
        return cls(settings)


def has_generic_spider(settings: BaseSettings) -> bool:
    """Whether a spider called `generic` is ours. Commands ask before Scrapy has loaded add-ons."""
    addons = settings.getdict("ADDONS")
    return (
        any(addons.get(key) is not None for key in ("crawlerhub.Addon", f"{__name__}.Addon", Addon))
        or settings["SPIDER_LOADER_CLASS"] == f"{__name__}.SpiderLoader"
        or SPIDER_MODULE in settings.getlist("SPIDER_MODULES")
    )
