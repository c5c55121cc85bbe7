"""Does in a loaded page what `fetch.render` asks: waits, scrolls and clicks."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from functools import partial
from time import monotonic
from typing import Any

from playwright.async_api import Error, Locator, Page

from crawlerhub.crawl.render.interception import Interceptor
from crawlerhub.crawl.render.scripts import CLICK, CLICKABLE, HTML, LOADED, SCROLL, SIZE, TEXT
from crawlerhub.crawl.state.failures import PageFailure, too_large
from crawlerhub.rules.base.selectors import language
from crawlerhub.rules.schema.models import Render

POLL = 0.05
CALM, LULL = 0.5, 0.15  # Seconds without traffic that end a page's loading, and a step's.
PATIENCE = 2.0  # Seconds for a page to grow, or for its button to come back.
OPENING = 30.0  # Seconds for the browser to open the tab, which are not the page's time.
NAVIGATING = re.compile("context was destroyed|navigat", re.IGNORECASE)


class Tab:
    def __init__(self, interceptor: Interceptor, timeout: float) -> None:
        self._interceptor, self._timeout = interceptor, timeout
        self._began = monotonic() + OPENING

    @property
    def time_left(self) -> float:
        """Each step has the timeout anew. So has loading, for as long as scripts arrive."""
        return max(self._began, self._interceptor.assets_loaded) + self._timeout - monotonic()

    async def load(self, page: Page, wait_for: str | None) -> bool:
        """Whether `wait_for` has appeared, if there is one."""
        self._page, self._began = page, monotonic()
        await page.goto(self._interceptor.document.url, wait_until="commit", timeout=0)
        while self.time_left > 0 and not await self._evaluate(LOADED):
            await asyncio.sleep(POLL)
        if wait_for is None:
            await self._settle(0, CALM)
            self._check_traffic(0)
            return True
        while not await self._in_any_frame(wait_for, Locator.count):
            if self.time_left <= 0 or self._interceptor.quiet_for(0) > PATIENCE:
                self._check_traffic(0)
            if self.time_left <= 0:
                return False
            await asyncio.sleep(POLL)
        await self._settle(0, LULL, PATIENCE)
        return True

    async def extend(self, options: Render, limit: int) -> bool:
        """Scroll and click until the page stops growing. False if the limit comes first."""
        scrolls = limit if options.scroll is True else int(options.scroll)
        for step in range(max(limit, scrolls)):
            if not await self._step(step < scrolls, options.click):
                return True
        if options.click:
            return not await self._in_any_frame(
                options.click, lambda found: found.filter(visible=True).count()
            )
        return options.scroll is not True

    async def next_view(self, button: str, wait_for: str | None) -> bool:
        """Click, and wait until another view has come to rest. False if there is none."""
        self._began, self._interceptor.failure = monotonic(), None
        before = shown = await self._evaluate(TEXT)
        if not await self._click(button):
            return False
        changed = monotonic()
        while self.time_left > 0:
            await asyncio.sleep(POLL)
            if (text := await self._evaluate(TEXT)) != shown:
                shown, changed = text, monotonic()
            still = min(monotonic() - changed, self._interceptor.quiet_for(self._began))
            if still > LULL:
                self._check_traffic(self._began)
            if shown == before and still > PATIENCE:
                return False
            if shown != before and still > CALM and await self._is_drawn(button, wait_for, still):
                return True
        self._check_traffic(self._began)
        raise PageFailure("retry", "timed out: the view after a click does not come to rest")

    async def _is_drawn(self, button: str, wait_for: str | None, still: float) -> bool:
        """A view that is loading may lack its button, and so does the last one."""
        if wait_for and not await self._in_any_frame(wait_for, Locator.count):
            return False
        return still > PATIENCE or await self._in_any_frame(
            button, lambda found: found.evaluate_all(CLICKABLE)
        )

    async def content(self, limit: int) -> bytes:
        self._began = monotonic()
        html: str | None = await self._evaluate(HTML, limit)
        if html is None:
            raise too_large(limit)
        body = html.encode(errors="replace")
        if limit and len(body) > limit:
            raise too_large(limit)
        return body

    async def _step(self, scroll: bool, click: str | None) -> bool:
        """Whether the page has grown."""
        if not (scroll or click):
            return False
        self._began, self._interceptor.failure = monotonic(), None
        before, clicked, deadline = await self._evaluate(SIZE), False, 0.0
        if scroll:
            await self._evaluate(SCROLL)
        while True:
            if click and not clicked and await self._click(click):
                clicked, deadline = True, 0.0
            await self._settle(self._began, LULL)
            self._check_traffic(self._began)
            if await self._evaluate(SIZE) != before:
                return True
            deadline = deadline or monotonic() + PATIENCE
            if monotonic() > deadline:
                return False
            await asyncio.sleep(POLL)

    async def _click(self, selector: str) -> bool:
        return await self._in_any_frame(selector, lambda found: found.evaluate_all(CLICK))

    async def _settle(self, since: float, quiet: float, most: float = float("inf")) -> None:
        began = monotonic()
        while min(self._interceptor.quiet_for(since), monotonic() - began) < quiet:
            if self.time_left <= 0 or monotonic() - began > most:
                return
            await asyncio.sleep(POLL)

    def _check_traffic(self, since: float) -> None:
        """A page that lacks some of its data would look like one that has lost items."""
        if self._interceptor.failure:
            raise self._interceptor.failure
        if self.time_left <= 0 and self._interceptor.overdue(since, self._timeout / 2):
            raise PageFailure("retry", "timed out: a request of the page is still open")

    async def _in_any_frame(self, selector: str, ask: Callable[[Locator], Awaitable[Any]]) -> bool:
        """Whether `ask` holds for the matches in the page, or else in one of its own frames."""
        if language(selector) == "xpath":
            selector = f"xpath={selector}"
        else:
            css = re.sub(r"::(text|attr\(.*\))$", "", selector.strip())
            selector = "css=" + css.replace(":contains(", ":has-text(")
        # A frame that was refused has no URL, and would never answer.
        for frame in [frame for frame in self._page.frames if frame.url]:
            try:
                if await _steadily(partial(ask, frame.locator(selector))):
                    return True
            except Error:
                if frame is self._page.main_frame or not frame.is_detached():
                    raise
        return False

    async def _evaluate(self, script: str, argument: object = None) -> Any:
        return await _steadily(lambda: self._page.evaluate(script, argument))


async def _steadily(call: Callable[[], Awaitable[Any]]) -> Any:
    """Repeats a call that a navigation has cut short."""
    while True:
        try:
            return await call()
        except Error as error:
            if "selector" in error.message.partition("\n")[0]:
                cause = error.message.partition("\n")[0]
                raise PageFailure("failed", f"the browser refuses a selector: {cause}") from error
            if not NAVIGATING.search(error.message):
                raise
        await asyncio.sleep(POLL)
