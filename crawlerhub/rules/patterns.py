"""Searching URLs with a rule's regexes, within a time limit."""

from collections.abc import Iterable

SEARCH_SECONDS = 0.25


class Patterns:
    """Regexes of which any one may match."""

    def __init__(self, sources: Iterable[str]) -> None:
        self._compiled = []
        for source in sources:
            import regex  # many rules have no pattern, and start sooner without it

            self._compiled.append(regex.compile(source))

    def __bool__(self) -> bool:
        return bool(self._compiled)

    def search(self, url: str) -> bool:
        """Whether a pattern is found in the URL. A runaway one raises TimeoutError."""
        return any(pattern.search(url, timeout=SEARCH_SECONDS) for pattern in self._compiled)
