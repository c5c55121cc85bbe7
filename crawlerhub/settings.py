"""Scrapy settings for a worker. A project's own settings module may star-import and change them.

The spider installs its components itself, so ITEM_PIPELINES and the middleware settings are free.
"""

BOT_NAME = "crawlerhub"
SPIDER_MODULES = ["crawlerhub.crawl.spider"]
COMMANDS_MODULE = "crawlerhub.crawl.commands"
USER_AGENT = "crawlerhub/0.1"

# The rules and the hub set the limits for each host; these only bound the worker as a whole.
CONCURRENT_REQUESTS = 128
CONCURRENT_REQUESTS_PER_DOMAIN = 128

DOWNLOAD_MAXSIZE = 50 * 1024 * 1024  # the most that a sitemap may hold
DOWNLOAD_WARNSIZE = DOWNLOAD_MAXSIZE
DOWNLOAD_TIMEOUT = 30
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOADER_STATS = False
METAREFRESH_MAXDELAY = 10

# Both run code for whoever connects to them.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

CRAWLERHUB_REDIS_ITEMS = 100_000  # the most that wait in a task's outlet

CRAWLERHUB_RENDER_TABS = 4
CRAWLERHUB_RENDER_STEPS = 100
CRAWLERHUB_RENDER_GROWTH_MB = 500

FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "INFO"
LOG_VERSIONS: list[str] = []
STATS_DUMP = False
