"""Puts crawlerhub's components into a crawler's settings, beside those of the user."""

import os
from typing import Any

from scrapy.logformatter import LogFormatter
from scrapy.settings import BaseSettings

from crawlerhub import settings as defaults

HANDLERS = dict.fromkeys(["http", "https"], "crawlerhub.crawl.http.handler.HttpHandler")

# Nearer to the network than the HTTP cache at 900, so that a cached page uses neither.
MIDDLEWARES = {
    "crawlerhub.crawl.middlewares.politeness.PolitenessMiddleware": 950,
    "crawlerhub.crawl.middlewares.cookies.CookieMiddleware": 960,
}

# Stock downloader middlewares whose work the hub or the fetcher does.
REPLACED = {"offsite", "robotstxt", "retry", "redirect", "cookies", "downloadtimeout"}

# Scrapy imports a stock component even if it is switched off, which slows the start.
SWITCHES = {
    "telnet": "TELNETCONSOLE_ENABLED",
    "remote_control": "REMOTE_CONTROL_ENABLED",
    "httpcache": "HTTPCACHE_ENABLED",
}


class QuietFormatter(LogFormatter):
    """Spares building debug lines for each page and item when nobody would see them."""

    def crawled(self, *_: Any) -> None:  # type: ignore[override]
        return None

    def scraped(self, *_: Any) -> None:  # type: ignore[override]
        return None


def install(settings: BaseSettings) -> None:
    _fill(settings)
    unused = REPLACED | {name for name, on in SWITCHES.items() if not settings.getbool(on)}

    def stock(name: str) -> dict[str, int]:
        return {
            path: at for path, at in settings[name].items() if path.split(".")[-2] not in unused
        }

    components: dict[str, Any] = {
        "DOWNLOADER_MIDDLEWARES_BASE": stock("DOWNLOADER_MIDDLEWARES_BASE") | MIDDLEWARES,
        "EXTENSIONS_BASE": stock("EXTENSIONS_BASE"),
        "SPIDER_MIDDLEWARES_BASE": {},
        "DOWNLOAD_HANDLERS_BASE": HANDLERS,
        # Without a reactor, Scrapy puts its own handlers back into the base.
        "DOWNLOAD_HANDLERS": HANDLERS | settings.getdict("DOWNLOAD_HANDLERS"),
        "ITEM_PROCESSOR": "crawlerhub.crawl.pipelines.Pipelines",
    }
    settings.setdict(components, "spider")
    _add_outlet(settings)
    if settings["LOG_LEVEL"] not in ("DEBUG", 10):
        settings.set("LOG_FORMATTER", f"{__name__}.QuietFormatter", "addon")


def _add_outlet(settings: BaseSettings) -> None:
    """It takes the place of scrapy-redis's own pipeline, which knows of no tasks."""
    if settings["REDIS_URL"] and str(settings["CRAWLERHUB_REDIS_ITEMS"]) != "0":
        pipelines = settings.getdict("ITEM_PIPELINES")
        place = pipelines.pop("scrapy_redis.pipelines.RedisPipeline", 1000)
        pipelines.setdefault("crawlerhub.crawl.outlet.Outlet", place)
        settings.set("ITEM_PIPELINES", pipelines, "cmdline")


def _fill(settings: BaseSettings) -> None:
    """Our defaults give way to a settings module, that to the environment, and that to -s."""
    for name, value in vars(defaults).items():
        if name.isupper():
            settings.set(name, value, "addon")
    for name, value in os.environ.items():
        ours = name.startswith("CRAWLERHUB_") or name == "REDIS_URL"
        if ours and value and not name.startswith("CRAWLERHUB_SECRET_"):
            settings.set(name, value, "spider")
