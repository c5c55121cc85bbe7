"""Text that stands for another URL than it spells: a srcset, or a URL under xml:base."""

import re
from typing import Self

_URL = re.compile(r"[\s,]*+(\S++)")
_DESCRIPTORS = re.compile(r"(?:[^,(]++|\([^)]*+\)?)*+")
_SIZE = re.compile(r"\s*+(\d++\.?\d*+|\.\d++)([wx])(?:\s++\d++h)?\s*+")
_SEVERAL = re.compile(r"(?:\S++\s++[\d.]++[wx]\s*+(?:,\s*+|\Z)){2,}+")


class UrlText(str):
    """It is plain text to every step but the one that resolves it as a URL."""

    target: str  # This is the URL that it stands for.
    bases: tuple[str, ...]  # These are the values of xml:base around it, the outermost first.

    @classmethod
    def of(cls, text: str, target: str, bases: tuple[str, ...] = ()) -> Self:
        made = cls(text)
        made.target, made.bases = target, bases
        return made


def attribute_text(name: str, value: str) -> str:
    """An attribute's value, trimmed. As a URL, a srcset stands for its largest image."""
    value = value.strip()
    return UrlText.of(value, largest_image(value)) if name.endswith("srcset") else value


def is_srcset(text: str) -> bool:
    """Whether the text is a srcset by its shape alone, wherever it came from."""
    return "," in text and _SEVERAL.fullmatch(text) is not None


def largest_image(srcset: str) -> str:
    """The URL of the widest or else the densest image, split off as the HTML standard says."""
    best, largest, position = "", (False, 0.0), 0
    while found := _URL.match(srcset, position):
        url, position, descriptors = found[1], found.end(), ""
        if not url.endswith(","):
            descriptors = _DESCRIPTORS.match(srcset, position)[0]  # type: ignore[index]
            position += len(descriptors)
        size = _SIZE.fullmatch(descriptors if descriptors.strip() else "1x")
        # A data: URL is the placeholder of an image that loads late.
        if size and not url.startswith("data:"):
            rank = size[2] == "w", float(size[1])
            if rank > largest:
                best, largest = url.rstrip(","), rank
    return best
