"""A child process for pages whose extraction may not end. It is reused until it is killed."""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.document import too_late

_START_SECONDS = 60  # This is time to start Python and compile a rule on a busy machine.
_BOOT = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from crawlerhub.extract.child_process import serve; serve()"
)


class ChildProcess:
    """Calls functions in another process, one at a time."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._results: SimpleQueue[Any] = SimpleQueue()
        self._reader: threading.Thread | None = None
        self._lock = threading.RLock()
        self._killed = False
        atexit.register(self.stop)

    def prepare(self, function: Callable[..., Any], *arguments: Any) -> None:
        """Start the process if need be, and call a function whose time counts towards no page."""
        with self._lock:
            if self._killed or (self._process is not None and self._process.poll() is not None):
                self.stop()
            self.call(_START_SECONDS, _START_SECONDS, function, *arguments)

    def call(self, cpu: float, clock: float, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call the function in the child process, and return its result.

        It raises TimeoutError after `cpu` seconds of CPU time. It raises PageError after `clock`
        seconds in all, or if the process crashes.
        """
        with self._lock:
            try:
                result = self._request((cpu, function, arguments), clock)
            except BaseException:
                self.stop()
                raise
            if isinstance(result, BaseException):
                raise result
            return result

    def _request(self, request: Any, seconds: float) -> Any:
        if self._process is None:
            self._process = self._start()
        assert self._process.stdin is not None
        with suppress(OSError):  # If the process has died, the reader reports that below.
            pickle.dump(request, self._process.stdin, pickle.HIGHEST_PROTOCOL)  # It copies no body.
            self._process.stdin.flush()
        try:
            result = self._results.get(timeout=seconds)
        except Empty:
            raise too_late() from None
        if result is EOFError:
            status = self._process.wait()
            if status == -getattr(signal, "SIGPROF", 0):
                raise TimeoutError
            raise PageError(f"extraction crashed: its process ended with {status}")
        return result

    def _start(self) -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-c", _BOOT, *map(str, sys.path)]
        # In a session of its own, it does not get the Ctrl-C that asks a worker to finish up.
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        self._results = SimpleQueue()
        self._reader = threading.Thread(target=_read_results, args=(process.stdout, self._results))
        self._reader.daemon = True
        self._reader.start()
        return process

    def kill(self) -> None:
        """End the process from any thread, with no wait. A call that is under way fails."""
        self._killed = True
        if process := self._process:
            process.kill()

    def stop(self) -> None:
        process, self._process, self._killed = self._process, None, False
        if process is not None and self._reader is not None:
            process.kill()
            self._reader.join(5)
            with suppress(OSError), process:  # Leaving the block closes the pipes and reaps it.
                pass


child = ChildProcess()  # It serves callers that name no other, and starts at its first call.


def _send(message: Any, stream: IO[bytes]) -> None:
    stream.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    stream.flush()


def _read_results(stream: IO[bytes], results: "SimpleQueue[Any]") -> None:
    with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
        while True:
            results.put(pickle.load(stream))
    results.put(EOFError)


def _limit_cpu(seconds: float) -> None:
    """Have the system end this process, even within code in C. Zero lifts the limit."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def serve() -> None:
    """The child process's main loop: read a call, run it, and send back the result."""
    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    requests, results = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What plug-ins print must not mix with the results.
    with suppress(ImportError, OSError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (limits.CHILD_BYTES, limits.CHILD_BYTES))
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            cpu, function, arguments = pickle.load(requests)
            _limit_cpu(cpu)
            gc.disable()  # A large page makes millions of objects, and little garbage.
            try:
                _send(function(*arguments), results)
            except Exception as error:
                _send(error, results)
            gc.enable()
            _limit_cpu(0)
    os._exit(0)
