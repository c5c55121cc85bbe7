"""Bounds the bodies of requests: each by itself, and all that are in flight together.

A body arrives in a temporary file and then waits for its turn in memory, so a slow sender holds up
nobody else.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import IO

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive

# A body of this size never waits, as the server buffers as much for any connection.
BLOCK = 2**16
# Ordinary bodies have a share of their own, so that they never wait behind a large one.
ORDINARY, ORDINARY_TOTAL, LARGE_TOTAL = 2**20, 16 * 2**20, 64 * 2**20
WAITING_TOTAL = 2 * 2**30
_STALL_SECONDS = 60


class _Share:
    """A number of bytes that bodies take in turn. One that is larger than the whole goes alone."""

    def __init__(self, total: int) -> None:
        self._total, self._used = total, 0
        self._turn, self._freed = asyncio.Lock(), asyncio.Event()

    @asynccontextmanager
    async def taken(self, size: int) -> AsyncIterator[None]:
        async with self._turn:
            while self._used and self._used + size > self._total:
                self._freed.clear()
                await self._freed.wait()
            self._used += size
        try:
            yield
        finally:
            self._used -= size
            self._freed.set()


class Bodies:
    """The room for all bodies of one server."""

    def __init__(self) -> None:
        self.ordinary, self.large = _Share(ORDINARY_TOTAL), _Share(LARGE_TOTAL)
        self.spooled = 0


class Body(AsyncExitStack):
    """One request's body. It is read only when a route asks, and keeps its room until exit."""

    def __init__(self, bodies: Bodies, receive: Receive, declared: int | None, limit: int) -> None:
        super().__init__()
        self._bodies, self._receive, self._declared, self._limit = bodies, receive, declared, limit
        self._file: IO[bytes] | None = None
        self._size = 0

    async def reserve(self, size: int) -> None:
        """Wait until so many bytes may be in memory."""
        if size > BLOCK:
            share = self._bodies.ordinary if size <= ORDINARY else self._bodies.large
            await self.enter_async_context(share.taken(size))

    async def receive(self) -> Message:
        if self._declared is not None and self._declared <= BLOCK:
            return await self._receive()
        if self._file is None:
            self._file = await self._spool()
            await self.reserve(self._size)
        elif self._file.tell() == self._size:
            return await self._receive()
        # Forms are parsed on the event loop, which serves others between the blocks.
        await asyncio.sleep(0)
        block = self._file.read(BLOCK)
        return {"type": "http.request", "body": block, "more_body": self._file.tell() < self._size}

    async def _spool(self) -> IO[bytes]:
        self._check(self._declared or 0)
        file = self.enter_context(SpooledTemporaryFile(ORDINARY))  # noqa: SIM115
        self.callback(self._release)
        more = True
        try:
            while more:
                block, more = await self._next_block()
                self._size += len(block)
                self._bodies.spooled += len(block)
                self._check(self._size)
                if self._bodies.spooled > ORDINARY_TOTAL:
                    file.rollover()
                file.write(block)
            file.seek(0)
        except OSError as error:
            raise HTTPException(503, f"Cannot hold the body: {error.strerror}.") from error
        return file

    async def _next_block(self) -> tuple[bytes, bool]:
        try:
            async with asyncio.timeout(_STALL_SECONDS):
                message = await self._receive()
        except TimeoutError:
            raise HTTPException(408, f"The body stalled for {_STALL_SECONDS} s.") from None
        if message["type"] != "http.request":
            raise ClientDisconnect
        return message.get("body", b""), message.get("more_body", False)

    def _check(self, size: int) -> None:
        if size > self._limit:
            most = f"{self._limit >> 20} MB" if self._limit >> 20 else f"{self._limit >> 10} KB"
            raise HTTPException(413, f"A request's body may hold {most}.")
        if self._bodies.spooled > WAITING_TOTAL:
            raise HTTPException(503, "Too many large requests are waiting. Try again later.")

    def _release(self) -> None:
        self._bodies.spooled -= self._size
