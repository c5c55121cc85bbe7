"""Keeps work that is repeated in the background going when it fails."""

import logging
from collections.abc import Callable
from typing import TypeVar

from crawlerhub.errors import CrawlerhubError

logger = logging.getLogger(__name__)

T = TypeVar("T")


def logging_failures(work: Callable[[], T], prefix: str = "") -> Callable[[], T | None]:
    """Wrap `work` so that it gives None instead of raising.

    An error is logged once, and not again until the work has succeeded or failed in another way.
    Only an unforeseen error gets a traceback.
    """
    logged: str | None = None

    def attempt() -> T | None:
        nonlocal logged
        try:
            result = work()
        except Exception as error:
            if repr(error) != logged:
                logger.error("%s%s", prefix, error, exc_info=not isinstance(error, CrawlerhubError))
            logged = repr(error)
            return None
        logged = None
        return result

    return attempt
