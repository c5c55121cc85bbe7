"""How the protocol's calls, messages and errors travel over HTTP.

A call's arguments and answer are those of its method in `ManagedHub`. An argument that the path
does not name goes in the query of a GET, and in the JSON body of anything else.
"""

import re
from base64 import b64encode
from dataclasses import fields, is_dataclass
from typing import Any

import orjson
from pydantic import ConfigDict

from crawlerhub.errors import (
    CrawlerhubError,
    NotFoundError,
    RuleError,
    UnavailableError,
    UsageError,
)
from crawlerhub.protocol.messages import Report

PREFIX = "/api/v1"
# This holds a call's key and the number of the attempt. Hubs carry out such a call only once.
ATTEMPT_HEADER = "Crawlerhub-Attempt"
# With this header, a list ends at a size in bytes. Without it, the hub fills it up to its `limit`,
# for programs that take a shorter list for the last.
SHORT_LISTS_HEADER = "Crawlerhub-Short-Lists"
MAX_BODY = 64 * 2**20
# The body of these calls may be sent ahead in parts, which pass nginx's default limit of 1 MB. The
# header then holds the body's SHA-256.
WITH_PAGES, PART_BYTES, PARTS_HEADER = ("report", "reextract"), 1_000_000, "Crawlerhub-Parts"
# A long poll lasts at most this many seconds, because proxies commonly give up after 60.
MAX_WAIT = 30.0
MESSAGES = ConfigDict(val_json_bytes="base64", ser_json_bytes="base64", allow_inf_nan=False)

Body = bytes | bytearray

_SURROGATE = re.compile("[\ud800-\udfff]")


def encode(value: Any) -> bytes:
    try:
        try:
            return orjson.dumps(value, default=_plain)
        except TypeError:
            return orjson.dumps(_without_surrogates(value), default=_plain)
    except (TypeError, RecursionError) as error:
        raise UsageError(f"This value cannot be stored as JSON: {error}.") from error


def refused(token: str, cause: object) -> Report:
    """The failure that replaces a report the hub cannot take, so that its batch goes through."""
    return Report(token, "failed", f"the hub refused its report: {cause}")


def error_to_json(error: CrawlerhubError) -> tuple[int, dict[str, Any]]:
    """An error's status and body."""
    body: dict[str, Any] = {"error": str(error)}
    if isinstance(error, RuleError):
        return 422, {**body, "problem": error.problem, "file": error.file, "line": error.line}
    if isinstance(error, UsageError):
        return (404 if isinstance(error, NotFoundError) else 400), body
    return 503, body


def error_from_json(status: int, body: dict[str, Any]) -> CrawlerhubError:
    if "problem" in body:
        return RuleError(body["problem"], body.get("file"), body.get("line"))
    if is_temporary(status):
        return UnavailableError(body["error"])
    return (NotFoundError if status == 404 else UsageError)(body["error"])


def checked_token(token: str) -> str:
    if not re.fullmatch(r"[!-~]+", token):
        raise UsageError("A token holds only ASCII letters, digits and punctuation, and no space.")
    return token


def is_temporary(status: int) -> bool:
    return status >= 500 or status in (408, 429)


def _plain(value: Any) -> Any:
    return b64encode(value).decode() if isinstance(value, bytes) else tuple(value)


def _without_surrogates(value: Any) -> Any:
    """Replace lone surrogates, which a badly encoded page may hold and UTF-8 cannot."""
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, list | tuple):
        return [_without_surrogates(part) for part in value]
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return dict(_without_surrogates(list(value.items())))
    return value
