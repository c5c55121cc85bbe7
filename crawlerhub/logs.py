"""Keeps the values of secrets out of the log."""

import logging

from crawlerhub.rules.base.templates import redact
from crawlerhub.rules.urls.userinfo import hide_passwords


def hide_secrets() -> None:
    for handler in logging.root.handlers:
        handler.addFilter(_redact)


def _redact(record: logging.LogRecord) -> bool:
    try:
        message = record.getMessage()
    except (TypeError, ValueError, KeyError):  # a faulty call must not raise in its caller
        message = f"{record.msg} {record.args}"
    if (hidden := hide_passwords(redact(message))) != message:
        record.msg, record.args = hidden, None
    if record.exc_info and record.exc_info[0]:
        record.exc_text = hide_passwords(
            redact(logging.Formatter().formatException(record.exc_info))
        )
    return True
