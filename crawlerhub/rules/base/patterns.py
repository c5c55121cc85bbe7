"""Validates a rule's regexes, and searches URLs with them within a time limit."""

import math
import re
from collections.abc import Iterable

SEARCH_SECONDS = 0.25
# The regex library expands counted repeats when it compiles, which takes memory.
MAX_REPEATS = 100_000


def regex_problem(source: str) -> str | None:
    import regex

    if "\b" in source:
        return r"in double quotes \b is a backspace: use single quotes"
    nested = math.prod(max(int(count), 1) for count in re.findall(r"\)\{([0-9]{1,10})", source))
    if (
        nested * max(map(int, re.findall(r"(?<!\))\{([0-9]{1,10})", source)), default=1)
        > MAX_REPEATS
    ):
        return f"it repeats more than {MAX_REPEATS:,} times"
    try:
        regex.compile(source)
    except (regex.error, ValueError, KeyError) as error:
        return str(error)
    except RecursionError:
        return "it is nested too deeply"
    return None


class Patterns:
    """Regexes of which any one may match."""

    def __init__(self, sources: Iterable[str]) -> None:
        self._compiled = []
        for source in sources:
            import regex  # Many rules have no pattern, and start sooner without the import.

            self._compiled.append(regex.compile(source))

    def __bool__(self) -> bool:
        return bool(self._compiled)

    def search(self, url: str) -> bool:
        """Whether a pattern is found in the URL. A runaway one raises TimeoutError."""
        return any(pattern.search(url, timeout=SEARCH_SECONDS) for pattern in self._compiled)
