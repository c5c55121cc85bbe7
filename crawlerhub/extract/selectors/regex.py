"""Regexes whose searches stop at a time limit."""

from typing import Any

import regex

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.place import TRIAL
from crawlerhub.extract.base.result import PageError


class Pattern:
    def __init__(self, text: str) -> None:
        self._compiled = regex.compile(text)
        self.group = 1 if self._compiled.groups else 0
        self.named = sorted(self._compiled.groupindex, key=self._compiled.groupindex.__getitem__)

    def search(self, text: str) -> Any:
        try:
            return self._compiled.search(text, timeout=_seconds())
        except TimeoutError:
            raise self._too_slow() from None

    def all(self, text: str) -> list[Any]:
        try:
            return list(self._compiled.finditer(text, timeout=_seconds()))
        except TimeoutError:
            raise self._too_slow() from None

    def groups(self, match: Any) -> dict[str, str | None]:
        """A match's named groups, in the pattern's order."""
        return {name: match[name] for name in self.named}

    def sub(self, replacement: str, text: str) -> str:
        try:
            return str(self._compiled.sub(replacement, text, timeout=_seconds()))
        except TimeoutError:
            raise self._too_slow() from None

    def _too_slow(self) -> PageError:
        if trial := TRIAL.get():
            return trial.give_up()
        return PageError(
            f"regex took too long: over {limits.REGEX_SECONDS:g} s for {self._compiled.pattern}"
        )


def _seconds() -> float:
    return limits.TRIAL_SECONDS if TRIAL.get() else limits.REGEX_SECONDS
