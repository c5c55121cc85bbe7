"""One HTTP/1.1 connection, which carries one request and its answer at a time."""

import asyncio
from ipaddress import ip_address
from typing import Any

from crawlerhub.crawl.http.answer import Answer


class Connection(asyncio.Protocol):
    transport: asyncio.Transport

    def __init__(self) -> None:
        self.open = True
        self.peer: dict[str, Any] = {}  # what a Scrapy response says of the other end
        self._answer: Answer | None = None

    async def ask(self, request: bytes, answer: Answer) -> None:
        """Send a request and fill in its answer."""
        self._answer, answer.peer = answer, self.peer
        try:
            if self.open:
                self.transport.write(request)
            else:
                answer.cut(None)
            await answer.ended
        finally:
            self._answer = None

    def close(self) -> None:
        if self.open:
            self.open = False
            self.transport.abort()  # many servers never answer the goodbye of TLS

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = transport  # type: ignore[assignment]
        if address := transport.get_extra_info("peername"):
            self.peer["ip_address"] = ip_address(address[0])
        if tls := transport.get_extra_info("ssl_object"):
            self.peer["certificate"] = tls.getpeercert(binary_form=True)

    def data_received(self, data: bytes) -> None:
        if self._answer is None:
            self.close()
        else:
            self._answer.feed(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self.open = False
        if self._answer is not None:
            self._answer.cut(exc)
