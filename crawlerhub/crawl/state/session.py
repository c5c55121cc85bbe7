"""What a worker keeps between the requests of a dataset: cookies, its proxy and its login."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crawlerhub.crawl.state.cookies import Cookies


class Session:
    def __init__(self) -> None:
        self.cookies = Cookies()
        self.proxy: str | None = None  # The one that a sticky session keeps.
        self.logins = 0
        self.expired = True
        self.proven = False  # A page has passed the rule's check since the last login.
        self.form_url: str | None = None  # Where the login page was found.
        self.refusal: tuple[int, int, str] | None = None  # A failed login's run, version and cause.
        self._pages = 0
        self._change = asyncio.Event()
        self._queue = asyncio.Lock()

    @asynccontextmanager
    async def admission(self) -> AsyncIterator[None]:
        """If the session has expired, waits until no page is under way. Call `leave` afterwards.

        A page that lands on the form during a login would replace the form's cookie and token.
        """
        async with self._queue:
            while self.expired and self._pages:
                self._change.clear()
                await self._change.wait()
            yield
            self._pages += 1

    def leave(self, _: object = None) -> None:
        self._pages -= 1
        self._change.set()
