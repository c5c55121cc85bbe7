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
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

# A worker needs this long to stop, because a page in flight may use all of its timeout.
STOP_SECONDS = 60
_LONGEST_PAUSE = 15.0
_POLL_EVERY = 0.05


@contextmanager
def child_workers(
    count: int, task: str | None, params: Mapping[str, str], settings: Mapping[str, str]
) -> Iterator[None]:
    children: list[subprocess.Popen[bytes]] = []
    try:
        children.extend(_start(__name__, [task, params, settings]) for _ in range(count))
        yield
    finally:
        stop_children(children)


class WorkerProcesses:
    """The workers of `serve`.

    One that ends is replaced, after a growing pause if they keep ending.
    """

    def __init__(self, count: int, settings: Mapping[str, str]) -> None:
        self._count, self._settings = count, settings
        self._children: list[subprocess.Popen[bytes]] = []
        self._pause = self._last_end = 0.0

    def replace_ended(self) -> None:
        now = time.monotonic()
        for child in [child for child in self._children if child.poll() is not None]:
            self._children.remove(child)
            stop_children([child])
            calm = now - self._last_end > 2 * _LONGEST_PAUSE
            self._pause = 0 if calm else min(2 * self._pause + 0.5, _LONGEST_PAUSE)
            self._last_end = now
            ending = f"Worker {child.pid} ended with status {child.returncode}"
            print(f"{ending}; another takes its place.", file=sys.stderr)
        while len(self._children) < self._count and now >= self._last_end + self._pause:
            self._children.append(_start(__name__, [None, {}, self._settings]))

    def close(self) -> None:
        stop_children(self._children)


def run_children(module: str, calls: list[Any], most: int) -> list[int]:
    """Run a module once for each call's arguments, `most` at a time, and give the exit statuses.

    After Ctrl-C, only those that had begun have one.
    """
    children: list[subprocess.Popen[bytes]] = []
    running: list[subprocess.Popen[bytes]] = []
    interrupted: list[subprocess.Popen[bytes]] = []
    try:
        while running or len(children) < len(calls):
            if len(running) < most and len(children) < len(calls):
                running.append(_start(module, calls[len(children)]))
                children.append(running[-1])
            elif ended := [child for child in running if child.poll() is not None]:
                stop_children(ended)
                running = [child for child in running if child not in ended]
            else:
                time.sleep(_POLL_EVERY)
    except KeyboardInterrupt:
        interrupted = running
    finally:
        stop_children(running)
    # One that is stopped while it starts up dies of the signal, which is no failure.
    return [
        0 if child in interrupted and child.returncode == -signal.SIGTERM else child.returncode
        for child in children
    ]


def _start(module: str, arguments: Any) -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-P", "-m", module]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)
    assert child.stdin
    # The arguments go through the pipe, because other users could read a token in the command.
    child.stdin.write(json.dumps(arguments).encode() + b"\n")
    return child


def stop_children(children: list["subprocess.Popen[bytes]"]) -> None:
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
    from crawlerhub.crawl.run.launch import crawl

    task, params, settings = arguments_from_parent()
    return crawl(task, params, settings=settings | {"CRAWLERHUB_UPKEEP": "0"})


def arguments_from_parent() -> Any:
    """In a child, read what it was started with. From then on it stops with its parent."""
    if not (line := sys.stdin.buffer.readline()):
        sys.exit(0)
    stop_with_parent()
    return json.loads(line)


def stop_with_parent() -> None:
    """In a child, send SIGTERM to itself once its standard input closes."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    sys.exit(_work())
