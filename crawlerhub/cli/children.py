"""Workers as child processes that never outlive the command that started them.

A child stops when its standard input closes, which happens too if its parent is killed. It has a
session of its own, because Scrapy would take Ctrl-C and that stop as two signals, and quit at once.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

STOP_SECONDS = 60  # a page in flight may use all of its timeout


@contextmanager
def child_workers(
    count: int, task: str | None, params: Mapping[str, str], settings: Mapping[str, str]
) -> Iterator[None]:
    orders = json.dumps([task, params, settings]).encode() + b"\n"
    children: list[subprocess.Popen[bytes]] = []
    try:
        for _ in range(count):
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                bufsize=0,
                start_new_session=True,
            )
            children.append(child)
            assert child.stdin
            child.stdin.write(orders)  # not as arguments, where other users could read a token
        yield
    finally:
        _stop(children)


def _stop(children: list["subprocess.Popen[bytes]"]) -> None:
    with ExitStack() as reaping:
        for child in children:
            reaping.callback(child.wait)
            reaping.callback(child.kill)
            assert child.stdin
            child.stdin.close()
        for child in children:
            try:
                child.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                print(f"Worker {child.pid} did not stop, and is killed.", file=sys.stderr)


def _work() -> int:
    from crawlerhub.crawl.launch import crawl

    if not (orders := sys.stdin.buffer.readline()):
        return 0
    task, params, settings = json.loads(orders)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    return crawl(task, params, settings=settings)


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    sys.exit(_work())
