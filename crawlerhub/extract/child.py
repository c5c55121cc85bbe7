"""A child process for pages whose extraction may not end. It is reused until it is killed."""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from crawlerhub.extract import limits
from crawlerhub.extract.result import PageError

_START_SECONDS = 60  # to start Python and compile a rule, on a busy machine
_BOOT = (
    "import sys; sys.path[:] = sys.argv[1:]; from crawlerhub.extract.child import serve; serve()"
)


class Child:
    """Calls functions in another process, one at a time."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._answers: SimpleQueue[Any] = SimpleQueue()
        self._reader: threading.Thread | None = None
        self._lock = threading.Lock()
        atexit.register(self.stop)

    def call(self, seconds: float | None, function: Callable[..., Any], *arguments: Any) -> Any:
        """The function's result. TimeoutError if it takes longer, PageError if the process dies."""
        with self._lock:
            try:
                answer = self._ask((function, arguments), seconds or _START_SECONDS)
            except BaseException:
                self.stop()
                raise
            if isinstance(answer, BaseException):
                raise answer
            return answer

    def _ask(self, request: Any, seconds: float) -> Any:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._process = self._start()
        assert self._process.stdin is not None
        with suppress(OSError):  # a process that has died gives no answer
            _send(request, self._process.stdin)
        try:
            answer = self._answers.get(timeout=seconds)
        except Empty:
            raise TimeoutError from None
        if answer is EOFError:
            raise PageError(f"extraction crashed: its process ended with {self._process.wait()}")
        return answer

    def _start(self) -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-c", _BOOT, *map(str, sys.path)]
        # In a session of its own, it does not get the Ctrl-C that asks a worker to finish up.
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        self._answers = SimpleQueue()
        self._reader = threading.Thread(target=_relay, args=(process.stdout, self._answers))
        self._reader.daemon = True
        self._reader.start()
        return process

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None and self._reader is not None:
            process.kill()
            self._reader.join(5)
            with suppress(OSError), process:  # leaving it closes the pipes and reaps the process
                pass


def _send(message: Any, stream: IO[bytes]) -> None:
    stream.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    stream.flush()


def _relay(stream: IO[bytes], answers: "SimpleQueue[Any]") -> None:
    with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
        while True:
            answers.put(pickle.load(stream))
    answers.put(EOFError)


def serve() -> None:
    """The child's side. It ends when its parent does: the pipe closes, or else the alarm rings."""
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what plug-ins print must not mix with the answers
    alarm = getattr(signal, "alarm", lambda seconds: 0)
    with suppress(ImportError, OSError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (limits.CHILD_BYTES, limits.CHILD_BYTES))
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            function, arguments = pickle.load(requests)
            alarm(int(3 * limits.SECONDS))
            try:
                answer = function(*arguments)
            except Exception as error:
                answer = error
            alarm(0)
            _send(answer, answers)
    os._exit(0)
