"""Keeps the values of secrets out of the log."""

import logging
import re

from crawlerhub.rules.base.templates import redact

# A plug-in may log the URL of a database or a proxy, so any scheme counts.
_PASSWORD = re.compile(r"(://[^/?#:@\s]*:)(?!\$\{secret\.\w+\}@)[^/?#\s]+@")


def hide_secrets() -> None:
    for handler in logging.root.handlers:
        handler.addFilter(_redact)


def without_secrets(text: str) -> str:
    """The text without secrets, a login's values and the passwords of URLs."""
    return _PASSWORD.sub(r"\1***@", redact(text))


def message_of(record: logging.LogRecord) -> str:
    try:
        return record.getMessage()
    except (TypeError, ValueError, KeyError):  # a faulty call must not raise in its caller
        return f"{record.msg} {record.args}"


def traceback_of(record: logging.LogRecord) -> str:
    if record.exc_info and record.exc_info[0]:
        return logging.Formatter().formatException(record.exc_info)
    return ""


def _redact(record: logging.LogRecord) -> bool:
    message = message_of(record)
    if (hidden := without_secrets(message)) != message:
        record.msg, record.args = hidden, None
    if traceback := traceback_of(record):
        record.exc_text = without_secrets(traceback)
    return True
