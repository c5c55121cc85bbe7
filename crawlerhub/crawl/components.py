"""Puts the generic spider's components and defaults into its crawler's settings.

Ours go into the `_BASE` settings, so the user's own settings and add-ons are free and win.
"""

import os
import sys
from pathlib import Path
from typing import Any

from scrapy.logformatter import LogFormatter
from scrapy.settings import BaseSettings
from scrapy.statscollectors import MemoryStatsCollector

from crawlerhub import settings as defaults
from crawlerhub.crawl import handler, validation
from crawlerhub.env_file import load_env_file

_OURS = "crawlerhub.crawl.middlewares"
_STOCK = "scrapy.downloadermiddlewares"

DOWNLOADER_MIDDLEWARES = {
    # These come before any of the user's, which may fetch a page by themselves.
    f"{_OURS}.context.ContextMiddleware": -700,
    f"{_OURS}.login.LoginMiddleware": -600,
    f"{_OURS}.blocked.BlockedMiddleware": -500,
    f"{_OURS}.scope.ScopeMiddleware": -400,
    f"{_OURS}.robots.RobotsMiddleware": -300,
    f"{_OURS}.render.RenderMiddleware": -100,
    # These stand where Scrapy's own do, and the proxies just before its HttpProxyMiddleware.
    f"{_OURS}.retry.RetryMiddleware": 550,
    f"{_OURS}.redirects.RedirectMiddleware": 580,
    f"{_OURS}.bodies.CompressedBodyMiddleware": 589,
    f"{_OURS}.proxies.ProxyMiddleware": 740,
    # These come last, so that they see what is really sent, and nothing that a cache answers.
    f"{_OURS}.bodies.BodyMiddleware": 10_100,
    f"{_OURS}.scope.PrivateAddressMiddleware": 10_200,
    f"{_OURS}.politeness.PolitenessMiddleware": 10_300,
    f"{_OURS}.signing.SigningMiddleware": 10_350,
    f"{_OURS}.cookies.CookieMiddleware": 10_400,
}
REPLACED = {
    f"{_STOCK}.offsite.OffsiteMiddleware",
    f"{_STOCK}.robotstxt.RobotsTxtMiddleware",
    f"{_STOCK}.downloadtimeout.DownloadTimeoutMiddleware",
    f"{_STOCK}.retry.RetryMiddleware",
    f"{_STOCK}.redirect.MetaRefreshMiddleware",
    f"{_STOCK}.redirect.RedirectMiddleware",
    f"{_STOCK}.cookies.CookiesMiddleware",
}
# Scrapy's other spider middlewares act on yielded requests, and links go to the hub instead.
SPIDER_MIDDLEWARES = {
    "crawlerhub.crawl.pipelines.PageMiddleware": -100,
    "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": 50,
}
ITEM_PIPELINES = {
    "crawlerhub.crawl.pipelines.FirstPipeline": -sys.maxsize,
    "crawlerhub.crawl.pipelines.LastPipeline": sys.maxsize,
}
# A component that is switched off is left out, since even importing it slows the start.
SWITCHES = {
    "scrapy.extensions.telnet.TelnetConsole": "TELNETCONSOLE_ENABLED",
    "scrapy.extensions.remote_control.RemoteControl": "REMOTE_CONTROL_ENABLED",
    f"{_STOCK}.httpcache.HttpCacheMiddleware": "HTTPCACHE_ENABLED",
    f"{_OURS}.cookies.CookieMiddleware": "COOKIES_ENABLED",
}


def apply_defaults(settings: BaseSettings) -> None:
    """Our defaults give way to a settings module, then `.env`, the environment and -s."""
    settings.setmodule(defaults, "addon")
    for name, value in os.environ.items():
        ours = name.startswith("CRAWLERHUB_") or name == "REDIS_URL"
        if ours and value and not name.startswith("CRAWLERHUB_SECRET_"):
            settings.set(name, value, "spider")
    settings.setdict(load_env_file(settings.get), "spider")


def install(settings: BaseSettings) -> None:
    stock = settings["DOWNLOADER_MIDDLEWARES_BASE"]
    kept = {path: place for path, place in stock.items() if path not in REPLACED}
    bases = {
        "DOWNLOADER_MIDDLEWARES_BASE": kept | DOWNLOADER_MIDDLEWARES,
        "SPIDER_MIDDLEWARES_BASE": SPIDER_MIDDLEWARES,
        "ITEM_PIPELINES_BASE": ITEM_PIPELINES,
    }
    settings.setdict(bases, "cmdline")
    # Scrapy merges handlers by priority, and any that a user or an add-on names must win.
    settings.set("DOWNLOAD_HANDLERS_BASE", dict.fromkeys(handler.SCHEMES, handler.PATH), "default")
    settings["ADDONS"][AfterAddons] = sys.maxsize


class AfterAddons:
    """The last add-on, which makes the choices that depend on what the others have set."""

    def update_settings(self, settings: BaseSettings) -> None:
        validation.warn_of_unused(settings, REPLACED)
        settings.set("SCHEDULER", "crawlerhub.crawl.scheduler.Scheduler", sys.maxsize)
        for scheme in handler.SCHEMES:  # With no reactor, Scrapy puts its own back into the base.
            settings["DOWNLOAD_HANDLERS"].setdefault(scheme, handler.PATH, "cmdline")
        for name in ("DOWNLOADER_MIDDLEWARES_BASE", "EXTENSIONS_BASE"):
            for path in SWITCHES.keys() & settings[name].keys():
                if not settings.getbool(SWITCHES[path]):
                    del settings[name][path]
        if settings["LOG_LEVEL"] not in ("DEBUG", 10):
            settings.set("LOG_FORMATTER", f"{__name__}.QuietFormatter", "default")
        settings.set("STATS_CLASS", f"{__name__}.QuickStats", "default")
        _add_redis_pipeline(settings)
        _place_cache(settings)


class QuietFormatter(LogFormatter):
    """Spares building debug lines for each page and item when nobody would see them."""

    def crawled(self, *_: Any) -> None:  # type: ignore[override]
        return None

    scraped = crawled  # type: ignore[assignment]


class QuickStats(MemoryStatsCollector):
    """Scrapy's checks each call for a deprecated argument, which costs more than the call."""

    __getattribute__ = object.__getattribute__


def _add_redis_pipeline(settings: BaseSettings) -> None:
    """It takes the place of scrapy-redis's own, which knows of no tasks."""
    if settings["REDIS_URL"] and str(settings["CRAWLERHUB_REDIS_ITEMS"]) != "0":
        pipelines = settings.getdict("ITEM_PIPELINES")
        place = pipelines.pop("scrapy_redis.pipelines.RedisPipeline", 1000)
        pipelines.setdefault("crawlerhub.relay.pipeline.RedisItemPipeline", place)
        settings.set("ITEM_PIPELINES", pipelines, "cmdline")


def _place_cache(settings: BaseSettings) -> None:
    """Scrapy turns its cache off if it has a settings module but finds no scrapy.cfg."""
    here = Path.cwd()
    if not any((folder / "scrapy.cfg").is_file() for folder in (here, *here.parents)):
        settings.set("HTTPCACHE_DIR", str(here / ".scrapy" / settings["HTTPCACHE_DIR"]), "cmdline")
