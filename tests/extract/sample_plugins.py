"""Plug-ins as a user would write them."""

import os
import time
from datetime import date
from decimal import Decimal

from crawlerhub import cleaner, extractor


@cleaner("repeat")
def repeat(value, times):
    return value * times


@cleaner("process_id")
def process_id(value):
    print("a plug-in may print")
    return os.getpid()


@cleaner("pause")
def pause(seconds):
    time.sleep(float(seconds))
    return os.getpid()


@cleaner("crash")
def crash(value):
    os._exit(7)


@extractor("parsel")
def by_parsel(document, options):
    if "drop" in options:
        document.selector.css(options["drop"]).drop()
    yield {"found": getattr(document.selector, options["method"])(options["query"]).getall()}


@extractor("sizes")
def sizes(document, options):
    if document.body == b"raise":
        raise KeyError("size")
    if document.body == b"set":
        yield {"size": {1}}
    yield {"size": Decimal(len(document.body)) * options.get("scale", 1), "on": date(2024, 3, 4)}
