"""Keeps the values of secrets out of the log and out of the links that go to the hub."""

import logging

from crawlerhub.rules import Link
from crawlerhub.rules.base.templates import redact
from crawlerhub.rules.urls.link import Extra


def conceal(link: Link) -> Link:
    """For a site that repeats a secret in its links, as an API may do with its key."""
    extra = link.extra or Extra()
    if extra.keys() & {"secrets", "form", "body"}:
        return link
    escaped = link.url.replace("${", "$${")
    hidden = redact(escaped)
    return link if hidden == escaped else link._replace(url=hidden, extra=extra | {"secrets": True})


def hide_in_logs() -> None:
    for handler in logging.root.handlers:
        handler.addFilter(_redact)


def _redact(record: logging.LogRecord) -> bool:
    try:
        message = record.getMessage()
    except (TypeError, ValueError, KeyError):  # a faulty call must not raise in its caller
        message = f"{record.msg} {record.args}"
    if (hidden := redact(message)) != message:
        record.msg, record.args = hidden, None
    if record.exc_info and record.exc_info[0]:
        record.exc_text = redact(logging.Formatter().formatException(record.exc_info))
    return True
