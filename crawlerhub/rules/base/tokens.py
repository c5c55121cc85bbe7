"""Finds the secrets that a worker learns while it runs, such as a login's tokens, in any text."""

import re
from collections.abc import Callable
from weakref import WeakSet

REMEMBERED = 64  # Values. A site may still repeat a token after several newer ones were issued.
# A shorter value is found by chance. It is hidden only if it is neither a word nor a number, and
# only where it stands alone. One below SHORTEST is never hidden.
DISTINCT, SHORTEST = 8, 4

_ALPHANUMERIC = re.compile("[A-Za-z0-9]+")
_STARTS = r"(?:(?<![A-Za-z0-9])|(?<=%[0-9A-Fa-f]{2})|(?<=\\u00[0-9A-Fa-f]{2}))"
_ENDS = r"(?![A-Za-z0-9])"
_ALSO = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;", " ": r"\+"}

StandIn = Callable[[str], str]  # It gives the text that takes the place of a name's value.


class Tokens:
    """The latest values of one session, each with the name that a template knows it by."""

    def __init__(self) -> None:
        self._known: dict[str, _Token] = {}  # The oldest is first.
        self._longest_first: list[_Token] = []

    def __bool__(self) -> bool:
        return bool(self._known)

    def add(self, name: str, value: str) -> None:
        plain = value.isalpha() or value.isdigit()
        if len(value) < (DISTINCT if plain else SHORTEST):
            return
        self._known[value] = self._known.pop(value) if value in self._known else _Token(name, value)
        if len(self._known) > REMEMBERED:
            del self._known[next(iter(self._known))]
        self._longest_first = [self._known[v] for v in sorted(self._known, key=len, reverse=True)]
        _IN_USE.add(self)

    def replace(self, text: str, stand_in: StandIn) -> str:
        for token in self._longest_first:
            if token.core in text:
                text = token.pattern.sub(stand_in(token.name).replace("\\", r"\\"), text)
        return text


class _Token:
    def __init__(self, name: str, value: str) -> None:
        self.name = name
        # Every spelling holds this part, and looking for it is much quicker than the pattern.
        self.core: str = max(_ALPHANUMERIC.findall(value), key=len, default="")
        spelled = "".join(map(_spellings, value))
        alone = len(value) < DISTINCT or value.isdigit()
        self.pattern = re.compile(f"{_STARTS}{spelled}{_ENDS}" if alone else spelled)


_IN_USE: WeakSet[Tokens] = WeakSet()


def replace_all(text: str, stand_in: StandIn) -> str:
    """The text without the tokens of any session of this process."""
    for tokens in list(_IN_USE):
        text = tokens.replace(text, stand_in)
    return text


def _spellings(char: str) -> str:
    """A pattern for the character as URLs, JSON and HTML write it. Each server has its own way."""
    if char.isascii() and char.isalnum():
        return char
    code = ord(char)
    percent = "".join(f"%(?:25)?{byte:02x}" for byte in char.encode(errors="replace"))
    escapes = [percent, rf"\\{{1,4}}u{code:04x}", f"&#0*{code};", f"&#x0*{code:x};"]
    escapes += [_ALSO[char]] if char in _ALSO else []
    return rf"(?:(?i:{'|'.join(escapes)})|\\{{0,3}}{re.escape(char)})"
