"""Runs one contender on one site, and measures its whole process tree."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import psutil
from workloads import free_port, program, server

HERE = Path(__file__).resolve().parent
ITEM = {f"field {number}": "some words " * 10 for number in range(8)}  # About 1 KB.
SCRAPY = [sys.executable, "-m", "scrapy"]
LIMITS = ["CONCURRENT_REQUESTS=32", "CONCURRENT_REQUESTS_PER_DOMAIN=32", "LOG_LEVEL=INFO"]
# What the generic spider does without, or sets, and a hand-written spider could too.
TUNED = [
    "CONCURRENT_ITEMS=1",
    "DOWNLOADER_STATS=0",
    "SCHEDULER_PRIORITY_QUEUE=scrapy.pqueues.ScrapyPriorityQueue",
    'SPIDER_MIDDLEWARES_BASE={"scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": 50}',
    "DOWNLOADER_MIDDLEWARES_BASE={}",
    'DOWNLOAD_HANDLERS={"http": "crawlerhub.crawl.handler.CurlHandler"}',
    "LOG_FORMATTER=crawlerhub.crawl.components.QuietFormatter",
]
COMPONENTS = [
    'ITEM_PIPELINES={"components.TitlePipeline": 300}',
    'DOWNLOADER_MIDDLEWARES={"components.HeaderMiddleware": 543}',
]
ON_REDIS = [
    "SCHEDULER=scrapy_redis.scheduler.Scheduler",
    "DUPEFILTER_CLASS=scrapy_redis.dupefilter.RFPDupeFilter",
]


@dataclass(frozen=True)
class Site:
    base: str
    rule: str  # "manual" or "shop"


@dataclass(frozen=True)
class Result:
    cpu: float  # seconds
    wall: float
    memory: float  # MB, of the crawling process
    items: int
    digest: str  # of the items, whatever their order and spacing
    helper_cpu: float = 0  # the part of `cpu` spent in the hub and in Redis


Contender = Callable[[Site], Result]


@contextmanager
def workspace(site: Site) -> Iterator[dict]:
    """The folder and environment for a contender's processes."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("CRAWLERHUB_", "SCRAPY_", "REDIS_URL"))
        and not name.lower().endswith("_proxy")
    }
    ours = {"BENCH_BASE": site.base, "BENCH_RULE": site.rule, "CRAWLERHUB_RULES": f"{HERE}/rules"}
    with tempfile.TemporaryDirectory() as folder:
        yield {"cwd": folder, "env": inherited | ours}


def make_project(place: dict) -> None:
    """Let `scrapy crawl generic` work in a workspace."""
    Path(place["cwd"], "scrapy.cfg").write_text("[settings]\ndefault = crawlerhub.settings\n")


def measure(command: list[str], place: dict) -> Result:
    with tempfile.TemporaryFile() as log:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log, **place)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read().decode()[-3000:]}")
    with Path(place["cwd"], "items.jsonl").open() as lines:
        digests = sorted(_digest(json.loads(line)) for line in lines)
    memory = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Result(
        usage.ru_utime + usage.ru_stime, wall, memory, len(digests), _digest({"": digests})
    )


def _digest(item: dict) -> str:
    def plain(value: object) -> object:
        if isinstance(value, list):
            return [plain(one) for one in value]
        return "".join(value.split()) if isinstance(value, str) else float(value)

    fields = {name: plain(value) for name, value in item.items() if not name.startswith("_")}
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:16]


def _with_helpers(result: Result, *helpers: subprocess.Popen[bytes]) -> Result:
    spent = sum(sum(psutil.Process(helper.pid).cpu_times()[:4]) for helper in helpers)
    return replace(result, cpu=result.cpu + spent, helper_cpu=result.helper_cpu + spent)


@contextmanager
def redis_server(place: dict) -> Iterator[subprocess.Popen[bytes]]:
    port = free_port()
    place["env"]["REDIS_URL"] = f"redis://127.0.0.1:{port}"
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with server(command, port, **place) as process:
        yield process


def _options(*settings: str) -> list[str]:
    return [part for setting in settings for part in ("-s", setting)]


def _plain(place: dict, *settings: str) -> Result:
    off = ["TELNETCONSOLE_ENABLED=0", "REMOTE_CONTROL_ENABLED=0"]
    options = _options(*LIMITS, *off, *settings)
    spider = f"{HERE}/contenders/plain_spider.py"
    return measure([*SCRAPY, "runspider", spider, "-O", "items.jsonl", *options], place)


def plain(site: Site) -> Result:
    with workspace(site) as place:
        return _plain(place)


def plain_with_components(site: Site) -> Result:
    with workspace(site) as place:
        place["env"]["PYTHONPATH"] = f"{HERE}/contenders"
        return _plain(place, *COMPONENTS)


def plain_tuned(site: Site) -> Result:
    with workspace(site) as place:
        return _plain(place, *TUNED)


def plain_on_redis(site: Site) -> Result:
    with workspace(site) as place, redis_server(place) as redis:
        url = f"REDIS_URL={place['env']['REDIS_URL']}"
        return _with_helpers(_plain(place, *ON_REDIS, url), redis)


def peer(python: str, script: str) -> Contender:
    def run(site: Site) -> Result:
        with workspace(site) as place:
            return measure([python, f"{HERE}/contenders/{script}"], place)

    return run


def _generic(
    site: Site, place: dict, *settings: str, variant: str = "", python: str = sys.executable
) -> Result:
    make_project(place)
    arguments = ["-a", f"task={site.rule}{variant}", "-a", f"base={site.base}"]
    command = [python, "-m", "scrapy", "crawl", "generic", *arguments, "-O", "items.jsonl"]
    return measure([*command, *_options(*settings)], place)


def embedded(site: Site) -> Result:
    with workspace(site) as place:
        return _generic(site, place)


def embedded_with_components(site: Site) -> Result:
    with workspace(site) as place:
        place["env"]["PYTHONPATH"] = f"{HERE}/contenders"
        return _generic(site, place, *COMPONENTS)


def other_version(python: str) -> Contender:
    def run(site: Site) -> Result:
        with workspace(site) as place:
            return _generic(site, place, python=python)

    return run


def embedded_xpath(site: Site) -> Result:
    with workspace(site) as place:
        return _generic(site, place, variant="_xpath")


@contextmanager
def serving(place: dict) -> Iterator[subprocess.Popen[bytes]]:
    port = free_port()
    command = [sys.executable, "-m", "crawlerhub", "serve", "--port", str(port), "--workers", "0"]
    with server(command, port, stderr=subprocess.DEVNULL, **place) as hub:
        place["env"]["CRAWLERHUB_URL"] = f"http://127.0.0.1:{port}"
        yield hub


def through_http(site: Site) -> Result:
    with workspace(site) as place, serving(place) as hub:
        return _with_helpers(_generic(site, place), hub)


def through_redis(site: Site) -> Result:
    with workspace(site) as place, redis_server(place) as redis, serving(place) as hub:
        return _with_helpers(_generic(site, place), hub, redis)
