"""The ways in which a fetch goes wrong, each with its outcome and reason."""

from scrapy import exceptions
from scrapy.http import Response

from crawlerhub.crawl.middlewares.politeness import retry_after
from crawlerhub.protocol.messages import Outcome

CAUSES: list[tuple[type[Exception], str]] = [
    (exceptions.CannotResolveHostError, "unknown host"),
    (exceptions.DownloadConnectionRefusedError, "cannot connect"),
    (exceptions.DownloadTimeoutError, "timed out"),
    (exceptions.ResponseDataLossError, "the body was cut short"),
]


class PageFailure(Exception):
    """Ends the work on a lease, and says what to report."""

    def __init__(
        self, outcome: Outcome, reason: str, status: int | None = None, rest: float = 0
    ) -> None:
        super().__init__(reason)
        self.outcome, self.reason, self.status, self.rest = outcome, reason, status, rest

    def during(self, step: str) -> "PageFailure":
        """The same, met on the way to the page. A 404 there is no sign that the page is gone."""
        status = None if self.status in (404, 410) else self.status
        return PageFailure(self.outcome, f"{step}: {self.reason}", status, self.rest)


class RefusedRedirect(PageFailure):
    def __init__(self, reason: str, target: str) -> None:
        super().__init__("skipped", f"redirect refused, {reason}: {target}")
        self.target = target


class ClosingError(Exception):
    """The crawl is stopping, so the lease goes back to the hub."""


def too_large(limit: int) -> PageFailure:
    return PageFailure("failed", f"body too large: over {limit:,} bytes (DOWNLOAD_MAXSIZE)")


def check_status(response: Response) -> None:
    status = response.status
    if not 200 <= status < 300:
        passing = status >= 500 or status in (408, 429)
        outcome: Outcome = "retry" if passing else "failed"
        raise PageFailure(outcome, f"HTTP {status}", status, retry_after(response))


def from_exception(error: Exception, size_limit: int) -> PageFailure:
    """What an exception from a download handler or middleware means for the URL."""
    if isinstance(error, exceptions.IgnoreRequest):
        # That is how Scrapy's decompression gives up.
        if "DOWNLOAD_MAXSIZE" in str(error):
            return too_large(size_limit)
        return PageFailure("skipped", f"dropped by a middleware: {error}".removesuffix(": "))
    for kind, cause in CAUSES:
        if isinstance(error, kind):
            return PageFailure("retry", f"{cause}: {error}")
    return PageFailure("retry", f"download failed: {type(error).__name__}: {error}")
