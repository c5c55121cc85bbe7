"""Keeps the drafts that the picker is working on."""

import secrets
import threading

from cachetools import LRUCache

from crawlerhub.errors import NotFoundError
from crawlerhub.learn.draft.model import Draft

KEPT = 10  # This many drafts are kept.


class Drafts:
    """The drafts that were used last. They live in this process's memory."""

    def __init__(self) -> None:
        self._drafts: LRUCache[str, Draft] = LRUCache(KEPT)
        self._lock = threading.Lock()

    def add(self, draft: Draft) -> str:
        key = secrets.token_urlsafe(9)
        with self._lock:
            self._drafts[key] = draft
        return key

    def get(self, key: str) -> Draft:
        with self._lock:
            if key not in self._drafts:
                raise NotFoundError(
                    f"This draft has gone: the hub keeps the last {KEPT}, until it restarts. "
                    "Begin again at New task."
                )
            return self._drafts[key]
