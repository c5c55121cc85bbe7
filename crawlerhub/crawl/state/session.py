"""A dataset's standing with its sites: cookies, and whether the worker is logged in."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scrapy.http.cookies import CookieJar


class Session:
    def __init__(self) -> None:
        self.jar: CookieJar | None = None  # until a site sets a cookie
        self.proxy: str | None = None  # the one that a sticky session keeps
        self.expired = True
        self.proven = False  # a page has passed the check since the last login
        self.form_url: str | None = None  # where the login page was found
        self.refusal: tuple[int, int, str] | None = None  # run, version, why the login failed
        self._pages = 0
        self._change = asyncio.Event()
        self._queue = asyncio.Lock()

    @asynccontextmanager
    async def admission(self, limit: int) -> AsyncIterator[None]:
        """Waits until there is room for a page or, once expired, until no page is under way.

        A page that lands on the form during a login would replace the form's cookie and token.
        """
        async with self._queue:
            while self._pages >= (1 if self.expired else limit):
                self._change.clear()
                await self._change.wait()
            yield
            self._pages += 1

    def leave(self) -> None:
        self._pages -= 1
        self._change.set()
