"""Takes reports from the network. A bad one fails its own URL, and its batch goes through."""

import logging
import re
from typing import Annotated, Any

from pydantic import TypeAdapter, ValidationError

from crawlerhub.errors import CrawlerhubError, StorageError, UnavailableError, UsageError
from crawlerhub.hub.local import LocalHub
from crawlerhub.protocol import http
from crawlerhub.protocol.messages import Report
from crawlerhub.rules.urls.parsing import MAX_URL_LENGTH
from crawlerhub.web.api.arguments import FAIL_FAST, check_depth, first_problem

logger = logging.getLogger(__name__)

_REPORT = TypeAdapter[tuple[Report]](Annotated[tuple[Report], FAIL_FAST], config=http.MESSAGES)
_is_url = re.compile(rf"https?://[^/?#\x00-\x20][^\x00-\x1f]{{0,{MAX_URL_LENGTH}}}").fullmatch
_INT32 = range(-(2**31) + 1, 2**31)


def take(hub: LocalHub, worker: str, reports: list[dict[str, Any]]) -> list[bool]:
    return _store(hub, worker, [_read(report) for report in reports])


def _read(given: dict[str, Any]) -> Report:
    token = given.get("token")
    if not isinstance(token, str):
        raise UsageError("Every report needs the `token` of its lease.")
    try:
        check_depth(given)
        [report] = _REPORT.validate_python([given])
        _check(report)
    except ValidationError as error:
        return http.refused(token, first_problem(error).replace("`0.", "`", 1))
    except UsageError as error:
        return http.refused(token, error)
    return report


def _check(report: Report) -> None:
    for link in report.links:
        if not _is_url(link.url) or link.priority not in _INT32 or "\0" in link.page:
            raise UsageError(f"A bad URL, type or priority in the link to {link.url[:200]!r}.")
        if link.extra and any(len(pair) != 2 for pair in link.extra.get("form", ())):
            raise UsageError("A form is a list of name and value pairs.")
    if report.final_url is not None and not _is_url(report.final_url):
        raise UsageError("`final_url` is no http(s) URL.")
    amounts = [*report.notes.values(), *(report.filtered or {}).values()]
    counts = (report.status or 0, report.crawl_delay or 0, *amounts)
    if not all(0 <= count < 2**63 for count in counts) or sum(amounts) >= 2**31:
        raise UsageError(
            "`status`, `crawl_delay` or a count in `notes` or `filtered` is out of range."
        )


def _store(hub: LocalHub, worker: str, reports: list[Report]) -> list[bool]:
    """If the batch cannot be stored, halve it until the report at fault stands alone."""
    try:
        return hub.report(worker, reports)
    except (UnavailableError, StorageError):
        raise
    except Exception as error:
        if half := len(reports) // 2:
            return _store(hub, worker, reports[:half]) + _store(hub, worker, reports[half:])
        if not isinstance(error, CrawlerhubError):
            logger.exception("Cannot store a report from %s", worker)
        return hub.report(worker, [http.refused(report.token, error) for report in reports])
