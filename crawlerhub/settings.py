"""The generic spider's defaults, which are also the Scrapy settings of a checkout.

The spider installs its components itself, so ITEM_PIPELINES and the middleware settings are free.
"""

import sys as _sys
from typing import Any as _Any

# These make Scrapy find the spider.
SPIDER_MODULES = ["crawlerhub.crawl.spider"]
SPIDER_LOADER_CLASS = "crawlerhub.crawl.addon.SpiderLoader"
COMMANDS_MODULE = "crawlerhub.crawl.commands"

BOT_NAME = "crawlerhub"
USER_AGENT = "crawlerhub/0.1"
REFERRER_POLICY = "strict-origin-when-cross-origin"  # This is what browsers do.

# The rules and the hub set the limits for each host. These only bound the worker as a whole.
CONCURRENT_REQUESTS = 128
CONCURRENT_REQUESTS_PER_DOMAIN = 128

DOWNLOAD_MAXSIZE = 50 * 1024 * 1024  # A sitemap may hold this much.
DOWNLOAD_WARNSIZE = DOWNLOAD_MAXSIZE
DOWNLOAD_TIMEOUT = 30
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOADER_STATS = True
METAREFRESH_MAXDELAY = 10

# Both run code for whoever connects to them.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "INFO"
LOG_VERSIONS: list[str] = []
STATS_DUMP = True

# `Config` has the defaults of the settings that commands read too, such as CRAWLERHUB_DB.
CRAWLERHUB_AFRESH = False
CRAWLERHUB_ALLOW_PRIVATE = False
CRAWLERHUB_EXTRACT_PROCESSES = 4
CRAWLERHUB_MEMORY_MB = 256
CRAWLERHUB_REDIS_ITEMS = 100_000
CRAWLERHUB_RENDER_GROWTH_MB = 500
CRAWLERHUB_RENDER_STEPS = 100
CRAWLERHUB_RENDER_TABS = 4
CRAWLERHUB_RUN = 0
CRAWLERHUB_SUMMARY = True
CRAWLERHUB_UPKEEP = True


def __getattr__(name: str) -> _Any:
    """Serves `from crawlerhub.settings import *`, which asks for `__all__`.

    The importing module may use every name, as in `USER_AGENT += " (me@example.com)"`. But its
    own settings must survive the import, and its other spiders must not inherit our defaults.
    So it gets only the names that it lacks, and a `__dir__`, through which Scrapy reads a settings
    module, that hides those it has not assigned since.
    """
    if name != "__all__":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    project = _sys._getframe(1).f_globals
    lacking = {key: value for key, value in globals().items() if key.isupper()}
    lacking = {key: value for key, value in lacking.items() if key not in project}
    shared = ("SPIDER_MODULES", "SPIDER_LOADER_CLASS", "COMMANDS_MODULE")
    lent = {key: _unique(value) for key, value in lacking.items() if key not in shared}
    project.update(lent)
    project["__dir__"] = lambda: [key for key in project if project[key] is not lent.get(key, lent)]
    return [key for key in shared if key in lacking]


def _unique(value: _Any) -> _Any:
    """An equal value that is told by identity from one that a project writes, such as 30."""
    return type("Default", (int if isinstance(value, bool) else type(value),), {})(value)
