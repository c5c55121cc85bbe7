"""A body as it arrives: in memory while its run has room there, and else in a temporary file."""

from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO

from crawlerhub.crawl.state.failures import AbandonedError
from crawlerhub.crawl.state.shares.memory import SMALL, Hold, no_room


class Body:
    """A download never waits for memory, since its time would run out or its server hang up."""

    def __init__(self, hold: Hold | None) -> None:
        self.size = 0
        self._hold = hold
        self._chunks: list[bytes] = []
        self._file: IO[bytes] | None = None

    def add(self, data: bytes) -> Exception | None:
        """Gives the reason to end the download, if there is one."""
        self.size += len(data)
        self._chunks.append(data)
        if self.size <= SMALL or not (hold := self._hold):
            return None
        if hold.released:
            return AbandonedError()
        if not self._file and hold.resize(self.size, arriving=True):
            return None
        try:
            self._file = self._file or TemporaryFile()  # noqa: SIM115
            self._file.writelines(self._chunks)
            self._file.flush()
        except OSError as error:
            return no_room(f"nor can it write a temporary file: {error.strerror}")
        self._chunks.clear()
        hold.resize(0)
        return None

    async def read(self, on_wait: Callable[[], object] | None) -> bytes:
        """All of it, as soon as its run has room."""
        if self._hold and not self._hold.resize(self.size):
            await self._hold.wait_for(self.size, on_wait)
        if self._file:
            self._file.seek(0)
            return self._file.read()
        return b"".join(self._chunks)

    def close(self) -> None:
        self._chunks = []
        if self._file:
            with suppress(OSError):  # It tries again to write what the disk has refused.
                self._file.close()
