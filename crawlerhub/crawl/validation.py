"""Refuses a bad setting with one message, before Scrapy stumbles over it."""

import logging
from typing import Any

from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.misc import load_object

from crawlerhub import settings as defaults
from crawlerhub.errors import UsageError

_DEFAULTS: dict[str, Any] = {
    **vars(default_settings),
    **vars(defaults),
    "CRAWLERHUB_AFRESH": False,
    "CRAWLERHUB_ALLOW_PRIVATE": False,
    "CRAWLERHUB_SUMMARY": True,
    "CRAWLERHUB_UPKEEP": True,
    "CRAWLERHUB_RUN": 0,
}
_SECONDS = ("_DELAY", "_MAXDELAY", "_TIMEOUT", "_INTERVAL", "_NO_ITEM")
_COMPONENTS = ("ITEM_PIPELINES", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS")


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
