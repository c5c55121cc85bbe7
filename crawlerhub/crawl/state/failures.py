"""The ways in which a fetch goes wrong, each with its outcome and reason."""

import re
from datetime import UTC
from email.utils import parsedate_to_datetime
from time import time
from traceback import clear_frames

from scrapy import exceptions
from scrapy.http import Response

from crawlerhub.crawl.state.panics import LibraryError
from crawlerhub.crawl.state.responses import header
from crawlerhub.protocol.messages import Outcome

LONGEST_REST = 3600.0
# The summary shows a reason only up to its first colon.
UNKNOWN_ISSUER = (
    "bad certificate, as the server leaves out an intermediate certificate or has a private "
    "authority; add the issuer's certificate to SSL_CERT_FILE, or set fetch.verify to false"
)

_CAUSES: list[tuple[type[Exception], str]] = [
    (exceptions.CannotResolveHostError, "unknown host"),
    (exceptions.DownloadConnectionRefusedError, "cannot connect"),
    (exceptions.DownloadTimeoutError, "timed out"),
    (exceptions.ResponseDataLossError, "the body was cut short"),
]
# Scrapy has no exception for these, so they are told by the words of its handlers and of ours.
_BAD_CERTIFICATE = re.compile("VerificationError|certificate verify failed")
_NO_ISSUER = re.compile("unable to get (local )?issuer|unable to verify the first")
_TOO_LARGE = re.compile(r"(?:download max size|DOWNLOAD_MAXSIZE) \((\d+)")


class PageFailure(exceptions.IgnoreRequest):
    """Ends the work on a request, and says what to report of its URL."""

    def __init__(
        self, outcome: Outcome, reason: str, status: int | None = None, rest: float = 0
    ) -> None:
        super().__init__(reason)
        self.outcome, self.reason, self.status, self.rest = outcome, reason, status, rest

    def during(self, step: str) -> "PageFailure":
        return self.retold(f"{step}: {self.reason}")

    def retold(self, reason: str) -> "PageFailure":
        """The same failure, met on the way to the page. A 404 there does not mean it is gone."""
        status = None if self.status in (404, 410) else self.status
        return PageFailure(self.outcome, reason, status, self.rest)


class HostRests(PageFailure):
    """A host refuses us for now. `refused_by` names it, unless its rest had already begun."""

    def __init__(
        self, reason: str, status: int | None, rest: float, refused_by: str | None = None
    ) -> None:
        super().__init__("deferred", reason, status, rest)
        self.refused_by = refused_by

    def retold(self, reason: str) -> "HostRests":
        return HostRests(reason, self.status, self.rest, self.refused_by)


class RefusedRedirect(PageFailure):
    def __init__(self, reason: str, target: str) -> None:
        super().__init__("skipped", f"redirect refused, {reason}: {target}")
        self.target = target


class AbandonedError(exceptions.IgnoreRequest):
    """The worker has given up the lease, which goes back to the hub with no report."""


def too_large(limit: int) -> PageFailure:
    return PageFailure("failed", f"body too large: over {limit:,} bytes (DOWNLOAD_MAXSIZE)")


def status_failure(response: Response) -> PageFailure | None:
    status = response.status
    if 200 <= status < 300:
        return None
    outcome: Outcome = "retry" if status >= 500 or status in (408, 429) else "failed"
    return PageFailure(outcome, f"HTTP {status}", status, retry_after(response))


def check_status(response: Response) -> None:
    if failure := status_failure(response):
        raise failure


def download_failure(error: BaseException) -> PageFailure:
    """What an exception from a download handler or middleware means for the URL."""
    if isinstance(error, PageFailure):
        return error
    if limit := _TOO_LARGE.search(str(error)):
        if error.__cause__:  # Its frames hold all that was decompressed.
            clear_frames(error.__cause__.__traceback__)
        return too_large(int(limit[1]))
    if isinstance(error, exceptions.DownloadCancelledError):  # Twisted's names no limit.
        return PageFailure("failed", "body too large: over DOWNLOAD_MAXSIZE")
    if isinstance(error, exceptions.IgnoreRequest | exceptions.StopDownload):
        return PageFailure("skipped", f"dropped by a middleware: {error}".removesuffix(": "))
    if _BAD_CERTIFICATE.search(told := f"{error!r} {error.__cause__!r}"):
        if _NO_ISSUER.search(told):
            return PageFailure("failed", f"{UNKNOWN_ISSUER}: {error}")
        return PageFailure("failed", f"bad certificate: {error} (fetch.verify: false accepts it)")
    if isinstance(error, LibraryError):
        return PageFailure("retry", f"a library failed: {error.args[0]!r}")
    causes = (cause for kind, cause in _CAUSES if isinstance(error, kind))
    cause = next(causes, f"download failed: {type(error).__name__}")
    return PageFailure("retry", f"{cause}: {error}")


def spider_middleware_failure(error: BaseException) -> PageFailure | AbandonedError:
    """A middleware that closes the spider costs the page no attempt."""
    if isinstance(error, exceptions.CloseSpider):
        return AbandonedError()
    return PageFailure("retry", f"a spider middleware failed: {error!r}")


def retry_after(response: Response) -> float:
    """The seconds for which a 429 or 503 asks to be left alone."""
    return asked_rest(response) if response.status in (429, 503) else 0


def asked_rest(response: Response) -> float:
    """The seconds in a response's Retry-After, whatever its status."""
    text = header(response.headers, b"Retry-After").decode("latin-1").strip()
    try:
        if text.replace(".", "", 1).isdigit():
            return min(float(text), LONGEST_REST)
        date = parsedate_to_datetime(text)
        seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time()
    except (ValueError, OverflowError):
        return 0
    return min(max(seconds, 0), LONGEST_REST)
