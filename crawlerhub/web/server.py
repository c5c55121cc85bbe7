"""Runs the web application on a socket, in a thread of its own."""

import gc
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI

from crawlerhub.errors import CrawlerhubError, UsageError

# This is more seconds than proxies keep a connection, so that they close it first.
_KEEP_ALIVE = 120
_GRACE = 5


def listen(host: str, port: int) -> socket.socket:
    try:
        addresses = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        family, *_, address = min(addresses, key=lambda found: found[0] != socket.AF_INET)
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", 0) or 0
        cause = os.strerror(number) if number > 0 else "no such address"
        raise UsageError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --host or --port."
        ) from None
    # Connections inherit this option. Without it, a response's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    """Where this machine reaches a listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def serving(app: FastAPI, listener: socket.socket) -> Iterator[str]:
    """Run the server, and give its URL once it answers."""
    config = uvicorn.Config(
        app,
        http="h11",  # Unlike httptools, h11 limits the size of headers.
        ws="none",
        log_config=None,
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE,
        timeout_graceful_shutdown=_GRACE,
    )
    server, url = uvicorn.Server(config), url_of(listener)
    thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
    # A list of a thousand tasks makes many short-lived objects. By default nearly each such request
    # would set off a full collection, which takes longer than the request.
    gc.set_threshold(50_000)
    thread.start()
    try:
        while not server.started:
            if not thread.is_alive():
                raise CrawlerhubError("The web server did not start.")
            time.sleep(0.005)
        yield url
    finally:
        app.state.async_hub.end_waits()
        server.should_exit = True
        thread.join()
