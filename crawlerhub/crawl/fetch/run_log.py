"""Collects a worker's warnings and errors by run, and sends them to the hub."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from crawlerhub.config import Config
from crawlerhub.crawl.fetch.fetch import CURRENT
from crawlerhub.crawl.state.failures import PageFailure
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.errors import NotFoundError, UnavailableError, UsageError
from crawlerhub.logs import message_of, traceback_of, without_secrets
from crawlerhub.protocol.async_client import AsyncHub
from crawlerhub.protocol.messages import LogEntry
from crawlerhub.protocol.messages.logs import LONGEST_LINE, PART_LINES, Level
from crawlerhub.rules.base.tokens import DISTINCT

logger = logging.getLogger(__name__)

_PAGES = "crawlerhub"
_CUT = "\n[... cut ...]\n"
# The runs that the running code works for, where it works on none of their pages.
_RUNS: ContextVar[tuple[int, ...]] = ContextVar("runs", default=())


@contextmanager
def logging_for(*runs: int) -> Iterator[None]:
    token = _RUNS.set(runs)
    try:
        yield
    finally:
        _RUNS.reset(token)


class _Forwarder(logging.Handler):
    def __init__(self, level: int, take: Callable[[logging.LogRecord], None]) -> None:
        super().__init__(level)
        self._take = take

    def emit(self, record: logging.LogRecord) -> None:
        try:
            self._take(record)
        except Exception:
            self.handleError(record)


class RunLog:
    """Takes the log's records until it is closed.

    A record belongs to the run whose page has led to it, or else to the worker's own run.
    """

    def __init__(self, hub: AsyncHub, worker: str, run: int | None, config: Config) -> None:
        self._hub, self._worker = hub, worker
        # A shorter token of the hub would be found in words by chance.
        self._hidden = [t for t in (config.token, config.worker_token) if t and len(t) >= DISTINCT]
        self._own = (run,) if run else ()
        self._waiting: dict[int, list[LogEntry]] = {}
        self._sending: dict[int, list[LogEntry]] = {}
        self._guard = threading.RLock()  # Users' components may log from their own threads.
        self._last = 0.0
        self._wanted = True  # An older hub keeps no logs.
        self._handlers = {
            logging.root: _Forwarder(logging.WARNING, self._take),
            logging.getLogger("crawlerhub"): _Forwarder(logging.DEBUG, self._take_cause),
        }
        for source, handler in self._handlers.items():
            source.addHandler(handler)

    @property
    def pending(self) -> bool:
        return bool(self._waiting or self._sending)

    def close(self) -> None:
        for source, handler in self._handlers.items():
            source.removeHandler(handler)

    def _take_cause(self, record: logging.LogRecord) -> None:
        """An exception that has become a page's failure is logged only for debugging."""
        if record.exc_info and record.levelno < logging.WARNING:
            self._take(record)

    def _take(self, record: logging.LogRecord) -> None:
        runs, url = _RUNS.get(), None
        if not runs and (fetch := CURRENT.get()) and fetch.lease.terms.run:
            runs, url = (fetch.lease.terms.run,), fetch.lease.terms.link.url
        for run in runs or self._own:
            message = f"{message_of(record)}\n{traceback_of(record)}".rstrip()
            self._add(run, _level(record.levelno), record.name, message, url)

    def add_failure(self, lease: ActiveLease, failure: PageFailure) -> None:
        """Note a failed attempt at a page. The worker's own log leaves these to the summary."""
        terms = lease.terms
        if lease.will_retry(failure):
            message = f"Attempt {terms.attempts + 1} failed: {failure.reason}"
            self._add(terms.run, "WARNING", _PAGES, message, terms.link.url)
        elif failure.outcome in ("retry", "failed"):
            message = f"The page failed: {failure.reason}"
            self._add(terms.run, "ERROR", _PAGES, message, terms.link.url)

    def _add(self, run: int, level: Level, source: str, message: str, url: str | None) -> None:
        if not self._wanted:
            return
        # Secrets go first, since a cut could leave a part of one that is no longer found.
        message, url = _shortened(self._clean(message)), url and self._clean(url)
        with self._guard:
            self._last = max(time.time(), math.nextafter(self._last, math.inf))
            entries = self._waiting.setdefault(run, [])
            entries.append(LogEntry(self._last, level, source, message, url))
            if len(entries) > 2 * PART_LINES:  # The hub would drop this one too.
                dropped = entries.pop(PART_LINES)
                entries[PART_LINES].skipped += dropped.skipped + 1

    async def deliver(self) -> None:
        """Send what is here now. If the hub is down, that stays for the next call."""
        if not self.pending:
            return
        with suppress(UnavailableError):  # A log must never hold up the reports.
            await self._send()
            with self._guard:
                self._sending, self._waiting = self._waiting, {}
            await self._send()

    async def _send(self) -> None:
        for run, entries in [*self._sending.items()]:
            try:
                await self._hub.call(self._hub.hub.log, run, self._worker, entries)
            except UsageError as error:
                self._wanted &= not isinstance(error, NotFoundError)
                logger.info("The hub does not take the log of run %s: %s", run, error)
            self._sending.pop(run, None)

    def _clean(self, text: str) -> str:
        for hidden in self._hidden:
            text = text.replace(hidden, "***")
        return without_secrets(text)


def _level(number: int) -> Level:
    if number >= logging.CRITICAL:
        return "CRITICAL"
    return "ERROR" if number >= logging.ERROR else "WARNING"


def _shortened(message: str) -> str:
    """Both ends stay, as a traceback names its cause last."""
    half = (LONGEST_LINE - len(_CUT)) // 2
    return message if len(message) <= LONGEST_LINE else message[:half] + _CUT + message[-half:]
