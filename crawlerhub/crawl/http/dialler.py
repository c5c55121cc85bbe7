"""Opens connections: the name, the guard, the socket, a proxy's tunnel and TLS."""

import asyncio
import socket
import ssl
from functools import cache
from time import monotonic
from typing import Any, NamedTuple

from aiohappyeyeballs import start_connection
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
)

from crawlerhub.crawl.guard import public_addresses
from crawlerhub.crawl.http.connection import Answer, Connection
from crawlerhub.crawl.recent import Recent
from crawlerhub.crawl.setbacks import Setback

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
    def __init__(self, bind: tuple[str, int] | None) -> None:
        self._bind = bind
        self._names: Recent[tuple[str, int], tuple[float, asyncio.Task[Any]]] = Recent(NAMES)

    async def dial(self, route: Route) -> Connection:
        if route.proxy is None:
            return await self._connect(route.server, route.verify, route.public_only)
        try:
            connection = await self._connect(route.proxy, route.verify, public_only=False)
        except CannotResolveHostError as error:
            raise ProxyDownError(f"{route.proxy}: unknown host") from error
        except (DownloadConnectionRefusedError, Setback) as error:
            raise ProxyDownError(str(error)) from error
        if route.server.tls:
            try:
                await _tunnel(connection, route)
            except BaseException:
                connection.close()
                raise
        return connection

    async def _connect(self, server: Server, verify: bool, public_only: bool) -> Connection:
        addresses = await self._addresses(server.host, server.port)
        if public_only:  # these very addresses are used, so the name cannot change in between
            addresses = public_addresses(server.host, addresses)
        local = await self._addresses(*self._bind) if self._bind else None
        try:
            line = await start_connection(
                addresses, local_addr_infos=local, happy_eyeballs_delay=NEXT_ADDRESS
            )
            _, connection = await asyncio.get_running_loop().create_connection(
                Connection,
                sock=line,
                ssl=_context(verify) if server.tls else None,
                server_hostname=server.host.rstrip(".") if server.tls else None,
            )
        except OSError as error:
            raise _failure(server, error) from error
        return connection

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


async def _tunnel(connection: Connection, route: Route) -> None:
    server, answer = route.server, Answer("CONNECT")
    request = f"CONNECT {server} HTTP/1.1\r\nHost: {server}\r\n".encode()
    await connection.ask(request + route.proxy_login + b"\r\n", answer)
    if answer.status >= 300:
        raise TunnelError(answer.status)
    try:
        secure = await asyncio.get_running_loop().start_tls(
            connection.transport,
            connection,
            _context(route.verify),
            server_hostname=server.host.rstrip("."),
        )
    except OSError as error:
        raise _failure(server, error) from error
    if secure is None:
        raise _failure(server, ConnectionResetError())
    connection.transport = secure


@cache
def _context(verify: bool) -> ssl.SSLContext:
    """Made when first needed, as reading the authorities' certificates slows the start."""
    context = ssl.create_default_context() if verify else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if not verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.set_alpn_protocols(["http/1.1"])
    return context


def _failure(server: Server, error: OSError) -> Exception:
    """Scrapy's own exception, which users' middlewares expect, unless no retry can help."""
    if isinstance(error, ssl.SSLCertVerificationError):
        problem = error.verify_message
        return Setback("failed", f"bad certificate: {problem} (fetch.verify: false accepts it)")
    cause = "connection refused" if isinstance(error, ConnectionRefusedError) else str(error)
    return DownloadConnectionRefusedError(f"{server}: {cause or 'the connection ended'}")
