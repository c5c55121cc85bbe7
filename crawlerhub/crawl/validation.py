"""Says what is wrong with the settings: a bad value, one with no effect, or an unfit handler."""

import logging
import re
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings
from scrapy.utils.misc import load_object

from crawlerhub import settings as defaults
from crawlerhub.crawl.handler import other_handlers
from crawlerhub.errors import UsageError
from crawlerhub.rules import Rule
from crawlerhub.rules.requests import proxy_url

logger = logging.getLogger(__name__)

_DEFAULTS: dict[str, Any] = {**vars(default_settings), **vars(defaults)}
_SECONDS = ("_DELAY", "_MAXDELAY", "_TIMEOUT", "_INTERVAL", "_NO_ITEM")
_COMPONENTS = ("ITEM_PIPELINES", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS")

# Scrapy's settings that have no effect on the generic spider, each with what decides instead.
UNUSED = {
    "ROBOTSTXT_(OBEY|PARSER)": "the rule's fetch.robots decides",
    "RETRY_(?!GIVE_UP_LOG_LEVEL).*": "the rule's fetch.retries decides",
    "DOWNLOAD_TIMEOUT": "the rule's fetch.timeout decides",
    "DEPTH_.*|REDIRECT_PRIORITY_ADJUST": "scope.max_depth and a link's priority decide",
    "JOBDIR|SCHEDULER.*|DUPEFILTER_.*|URLLENGTH_LIMIT": "the hub keeps the URLs",
    "DOWNLOAD_FAIL_ON_DATALOSS": "a cut body is never a page",
    "COOKIES_DEBUG|METAREFRESH_IGNORE_TAGS": "crawlerhub replaces that middleware",
}
UNUSED_BY_OUR_HANDLER = (
    "DOWNLOAD_TLS_.*|DOWNLOADER_CLIENT(CONTEXTFACTORY|_TLS_(METHOD|VERBOSE_LOGGING))"
    "|DNS(CACHE)?_.*|TWISTED_DNS_RESOLVER|HTTP[2X]_.*"
)


def check_values(settings: BaseSettings) -> None:
    """Text, as from -s or the environment, must read as the kind of the setting's default."""
    readers: dict[type, tuple[Any, str]] = {
        bool: (settings.getbool, "1 or 0"),
        int: (settings.getint, "a whole number"),
        float: (settings.getfloat, "a number"),
    }
    for name, value in settings.items():
        kind = type(_DEFAULTS.get(name))
        if isinstance(value, str) and value and kind in readers:
            read, wanted = readers[float if kind is int and name.endswith(_SECONDS) else kind]
            try:
                read(name)
            except ValueError:
                raise UsageError(f"{name} must be {wanted}, not {value!r}.") from None
    for name in ("CRAWLERHUB_EXTRACT_PROCESSES", "CRAWLERHUB_MEMORY_MB"):
        if not settings[name] or settings.getint(name) < 1:
            raise UsageError(f"{name} must be a whole number from 1, not {settings[name]!r}.")
    level = settings["LOG_LEVEL"]
    if isinstance(level, str) and level not in logging.getLevelNamesMapping():
        raise UsageError(f"LOG_LEVEL must be DEBUG, INFO, WARNING or ERROR, not {level!r}.")


def check_components(settings: BaseSettings) -> None:
    for name in _COMPONENTS:
        for path, place in settings.getdict(name).items():
            try:
                if place is not None:
                    load_object(path)
            except Exception as error:
                problem = f"{type(error).__name__}: {error}"
                raise UsageError(f"{name} names {path}, which cannot load: {problem}") from error


def warn_of_unused(settings: BaseSettings, replaced: set[str]) -> None:
    for path, place in settings["DOWNLOADER_MIDDLEWARES"].items():
        if path in replaced and place is None:
            logger.warning("Turning off %s has no effect on the generic spider's own", path)
    unused = dict(UNUSED)
    if not other_handlers(settings):
        unused[UNUSED_BY_OUR_HANDLER] = "it is for Scrapy's own download handlers"
    for name, value in settings.items():
        by_user = (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["addon"]
        if by_user and value != getattr(defaults, name, object()):
            for pattern, instead in unused.items():
                if re.fullmatch(pattern, name):
                    logger.warning("%s has no effect on the generic spider: %s", name, instead)


def check_rule(settings: BaseSettings, rule: Rule) -> None:
    """Refuses a rule that the download handler in use would ignore in part."""
    handlers = other_handlers(settings)
    verifies = "https" in handlers and settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
    no_socks = [path for path in handlers.values() if "httpx" not in path.lower()]
    for options in map(rule.fetch_for, rule.pages):
        if verifies and not options.verify:
            raise UsageError(
                f"{handlers['https']} cannot obey fetch.verify: false. Take it out of "
                "DOWNLOAD_HANDLERS, or set DOWNLOAD_VERIFY_CERTIFICATES=0 for all requests."
            )
        if no_socks and any(proxy_url(text).startswith("socks") for text in options.proxies):
            raise UsageError(
                f"{no_socks[0]} cannot use the SOCKS proxy in fetch.proxies. Take it out of "
                "DOWNLOAD_HANDLERS."
            )
