"""Calls a function in a child process that, like a worker, never outlives its parent."""

import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from crawlerhub.cli.processes import stop_children, stop_with_parent
from crawlerhub.errors import CrawlerhubError
from crawlerhub.plugins import describe

T = TypeVar("T")


def call_in_child(folder: Path, function: Callable[..., T], *arguments: Any) -> T:
    """The function's result, or its error. The child finds the modules that this process does."""
    call = pickle.dumps((function, arguments))
    try:
        child = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import answer; answer()"],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(str(path) or "." for path in sys.path)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
    except OSError as error:
        raise CrawlerhubError(f"Cannot start a process in {folder}: {error.strerror}.") from error
    assert child.stdin and child.stdout
    try:
        with suppress(BrokenPipeError):  # The lack of an answer tells of a child that has died.
            child.stdin.write(call)
        reply = child.stdout.read()
    finally:
        child.stdout.close()
        stop_children([child])
    if not reply:
        raise CrawlerhubError(f"The child process ended with status {child.returncode}.")
    result: T | CrawlerhubError = pickle.loads(reply)
    if isinstance(result, CrawlerhubError):
        raise result
    return result


def answer() -> None:
    # As an exception, the signal also ends the processes that the function has started.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt, EOFError, BrokenPipeError), os.fdopen(os.dup(1), "wb") as pipe:
        os.dup2(2, 1)  # What a user's code prints is no part of the answer.
        function, arguments = pickle.load(sys.stdin.buffer)
        stop_with_parent()
        try:
            result = function(*arguments)
        except Exception as error:
            result = _without_secrets(error)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # All that is left is to exit.
        pickle.dump(result, pipe)


def _without_secrets(error: Exception) -> CrawlerhubError:
    """The error as one of ours. The traceback of any other comes along as a note."""
    from crawlerhub.rules.base.templates import redact

    if isinstance(error, CrawlerhubError):
        return error if redact(str(error)) == str(error) else type(error)(redact(str(error)))
    ours = CrawlerhubError(redact(describe(error)))
    ours.add_note(redact("".join(traceback.format_exception(error))))
    return ours
