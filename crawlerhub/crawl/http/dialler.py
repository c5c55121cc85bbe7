"""Opens connections: the name, the guard, the socket, a proxy's tunnel and TLS."""

import asyncio
import socket
import ssl
from time import monotonic
from typing import Any, NamedTuple

from aiohappyeyeballs import start_connection
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
)
from scrapy.settings import BaseSettings

from crawlerhub.crawl.http.answer import Answer
from crawlerhub.crawl.http.connection import Connection
from crawlerhub.crawl.http.tls import Tls, bad_certificate, check_name
from crawlerhub.crawl.middlewares.private_addresses import public_addresses
from crawlerhub.crawl.state.failures import PageFailure
from crawlerhub.crawl.state.lru import LruDict

NAME_SECONDS = 300
NAMES = 20_000
NEXT_ADDRESS = 0.25  # seconds for one address of a name, before the next is tried beside it


class Server(NamedTuple):
    tls: bool
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Route(NamedTuple):
    """All that two requests must have in common to share a connection."""

    server: Server
    verify: bool
    public_only: bool
    proxy: Server | None = None
    proxy_login: bytes = b""  # a whole header line


class ProxyDownError(DownloadConnectionRefusedError):
    """The proxy itself cannot be reached."""


class TunnelError(DownloadFailedError):
    def __init__(self, status: int) -> None:
        super().__init__(f"the proxy answers CONNECT with HTTP {status}")
        self.status = status


class Dialler:
    def __init__(self, settings: BaseSettings) -> None:
        address = settings["DOWNLOAD_BIND_ADDRESS"]
        self._bind = (address, 0) if isinstance(address, str) else address
        self._tls = Tls(settings)
        self._names: LruDict[tuple[str, int], tuple[float, asyncio.Task[Any]]] = LruDict(NAMES)

    async def dial(self, route: Route) -> Connection:
        if route.proxy is None:
            return await self._connect(route.server, route.verify, route.public_only)
        try:
            connection = await self._connect(route.proxy, route.verify, public_only=False)
        except CannotResolveHostError as error:
            raise ProxyDownError(f"{route.proxy}: unknown host") from error
        except (DownloadConnectionRefusedError, PageFailure) as error:
            raise ProxyDownError(str(error)) from error
        if route.server.tls:
            try:
                await self._tunnel(connection, route)
            except BaseException:
                connection.close()
                raise
        return connection

    async def _connect(self, server: Server, verify: bool, public_only: bool) -> Connection:
        addresses = await self._addresses(server.host, server.port)
        if public_only:  # these very addresses are used, so the name cannot change in between
            addresses = public_addresses(server.host, addresses)
        local = await self._addresses(*self._bind) if self._bind else None
        name = server.host.rstrip(".")
        try:
            line = await start_connection(
                addresses, local_addr_infos=local, happy_eyeballs_delay=NEXT_ADDRESS
            )
            _, connection = await asyncio.get_running_loop().create_connection(
                Connection,
                sock=line,
                ssl=self._tls.context(name, verify) if server.tls else None,
                server_hostname=name if server.tls else None,
            )
        except OSError as error:
            raise _failure(server, error) from error
        if server.tls:
            check_name(connection, name, verify)
        return connection

    async def _tunnel(self, connection: Connection, route: Route) -> None:
        server, answer = route.server, Answer("CONNECT")
        request = f"CONNECT {server} HTTP/1.1\r\nHost: {server}\r\n".encode()
        await connection.ask(request + route.proxy_login + b"\r\n", answer)
        if answer.head.status >= 300:
            raise TunnelError(answer.head.status)
        name = server.host.rstrip(".")
        try:
            secure = await asyncio.get_running_loop().start_tls(
                connection.transport,
                connection,
                self._tls.context(name, route.verify),
                server_hostname=name,
            )
        except OSError as error:
            raise _failure(server, error) from error
        if secure is None:
            raise _failure(server, ConnectionResetError())
        connection.connection_made(secure)
        check_name(connection, name, route.verify)

    async def _addresses(self, host: str, port: int) -> Any:
        """Requests that begin together share one look-up."""

        def look_up() -> tuple[float, asyncio.Task[Any]]:
            return monotonic() + NAME_SECONDS, asyncio.create_task(_look_up(host, port))

        if self._names.get((host, port), look_up)[0] < monotonic():
            self._names.forget((host, port))
        if addresses := await asyncio.shield(self._names.get((host, port), look_up)[1]):
            return addresses
        self._names.forget((host, port))
        raise CannotResolveHostError(host)


async def _look_up(host: str, port: int) -> Any:
    try:
        return await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []


def _failure(server: Server, error: OSError) -> Exception:
    """Scrapy's own exception, which users' middlewares expect, unless no retry can help."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return bad_certificate(error.verify_message)
    cause = "connection refused" if isinstance(error, ConnectionRefusedError) else str(error)
    return DownloadConnectionRefusedError(f"{server}: {cause or 'the connection ended'}")
