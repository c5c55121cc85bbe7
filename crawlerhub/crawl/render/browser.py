"""Starts Chromium when a page needs it, and replaces it when it has crashed or grown."""

import asyncio
import logging
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import psutil
from playwright.async_api import Browser, BrowserContext
from scrapy.settings import Settings
from scrapy.utils.misc import load_object
from scrapy_playwright.handler import DEFAULT_BROWSER_PROVIDER, Config

from crawlerhub.crawl.state.failures import PageFailure
from crawlerhub.crawl.state.shares.pool import FairPool
from crawlerhub.errors import UsageError

logger = logging.getLogger(__name__)

NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"]
FIX = "install it (Debian: apt install chromium), or set CRAWLERHUB_CHROMIUM to its path"
ARGUMENTS = [
    # The browser reaches no address by itself: the worker fetches all that a page asks for.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-gpu",
]
OPENING = 30.0  # Seconds for the browser to open a context.
CLOSING = 5.0  # Seconds for it to close a context, or itself.


class CrashError(PageFailure):
    def __init__(self) -> None:
        super().__init__("retry", "the browser crashed")


class Instance:
    """One browser, with the driver through which scrapy-playwright's provider controls it."""

    browser: Browser

    def __init__(self, settings: Settings) -> None:
        self.users = 0
        provider = load_object(settings["PLAYWRIGHT_BROWSER_PROVIDER"] or DEFAULT_BROWSER_PROVIDER)
        self._provider = provider(_config(settings))
        self._processes: list[psutil.Process] = []  # Those that outlive pages, the driver first.
        self._size = 0
        self.launched = asyncio.create_task(self._launch())

    @property
    def growth(self) -> float:
        """In MB, since the launch."""
        return (self._measure() - self._size) / 2**20

    @property
    def alive(self) -> bool:
        """Playwright does not notice the death of its driver: calls just never return."""
        return self.browser.is_connected() and all(one.is_running() for one in self._processes[:1])

    async def close(self) -> None:
        with suppress(Exception):  # A crash may have left it in any state.
            await self.launched
            await asyncio.wait_for(self.browser.close(), CLOSING)
        with suppress(Exception):
            await asyncio.wait_for(self._provider.close(), CLOSING)
        for process in self._processes:
            with suppress(psutil.Error):
                process.kill()

    async def _launch(self) -> None:
        earlier = set(psutil.Process().children())
        try:
            await self._provider.start()
            self.browser = await self._provider.launch_browser()
        except Exception as error:
            cause = str(error).partition("\n")[0]
            raise UsageError(f"fetch.render cannot start Chromium ({cause}): {FIX}") from error
        for child in set(psutil.Process().children()) - earlier:
            with suppress(psutil.Error):
                if "run-driver" in child.cmdline():
                    self._processes += [child, *child.children(recursive=True)]
        self._size = self._measure()
        logger.info("Started Chromium %s", self.browser.version)

    def _measure(self) -> int:
        size = 0
        for process in self._processes:
            with suppress(psutil.Error):
                size += process.memory_info().rss
        return size


class Browsers:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._growth_limit = limit(settings, "CRAWLERHUB_RENDER_GROWTH_MB")
        self._tabs = FairPool(limit(settings, "CRAWLERHUB_RENDER_TABS"))
        self._current: Instance | None = None
        self._closing: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def context(
        self, run: int, **options: Any
    ) -> AsyncIterator[tuple[Instance, BrowserContext]]:
        """A context for one page, so that no page inherits another's state or memory."""
        async with self._tabs.place(run):
            instance = self._current = self._current or Instance(self._settings)
            instance.users += 1
            try:
                await asyncio.shield(instance.launched)
                context = await self._open(instance, options)
                try:
                    yield instance, context
                except CrashError:
                    self._retire(instance, "crashed")
                    raise
                finally:
                    await self._shut(instance, context)
            finally:
                instance.users -= 1
                if instance.launched.done() and instance.launched.exception():
                    self._retire(instance, "not started")
                if instance is not self._current and not instance.users:
                    self._closing.add(task := asyncio.create_task(instance.close()))
                    task.add_done_callback(self._closing.discard)

    async def close(self) -> None:
        current, self._current = self._current, None
        await asyncio.gather(*self._closing, *([current.close()] if current else []))

    async def _open(self, instance: Instance, options: dict[str, Any]) -> BrowserContext:
        with suppress(Exception):
            if instance.alive:
                return await asyncio.wait_for(instance.browser.new_context(**options), OPENING)
        self._retire(instance, "crashed")
        raise CrashError

    async def _shut(self, instance: Instance, context: BrowserContext) -> None:
        try:
            await asyncio.wait_for(context.close(), CLOSING)
        except Exception:
            self._retire(instance, "crashed")
        if not instance.alive:
            self._retire(instance, "crashed")
        elif instance.growth > self._growth_limit:
            self._retire(instance, "grown")

    def _retire(self, instance: Instance, cause: str) -> None:
        """It takes no more pages, and closes after those that it has."""
        if instance is self._current:
            logger.info("Replacing Chromium, which has %s", cause)
            self._current = None


def limit(settings: Settings, name: str) -> int:
    text = str(settings[name]).strip()
    if not (text.isdecimal() and int(text)):
        raise UsageError(f"{name} must be a whole number from 1, not {text!r}.")
    return int(text)


def _config(settings: Settings) -> Any:
    config = Config.from_settings(settings)
    if config.cdp_url or config.connect_url:
        return config
    own = config.launch_options
    config.launch_options = {
        "env": {
            name: value for name, value in os.environ.items() if not name.startswith("CRAWLERHUB_")
        },
        # Ctrl-C reaches the whole process group, and pages under way still need the browser.
        "handle_sigint": False,
        **own,
        "executable_path": own.get("executable_path") or _executable(settings),
        "args": [*ARGUMENTS, *own.get("args", [])],
    }
    return config


def _executable(settings: Settings) -> str:
    named = settings["CRAWLERHUB_CHROMIUM"]
    if found := next(filter(None, map(shutil.which, [str(named)] if named else NAMES)), None):
        return found
    problem = f"there is no program {named}" if named else "none is on PATH"
    raise UsageError(f"fetch.render needs Chromium, and {problem}: {FIX}")
