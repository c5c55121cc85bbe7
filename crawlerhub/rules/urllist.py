"""Reading lists of URLs as people save them."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from crawlerhub.rules.urls import absolute


class Listed(NamedTuple):
    line: int
    url: str  # absolute; for a rejected line, its text
    carry: dict[str, str] | None  # the other named columns
    problem: str | None  # why the line is rejected


def read_url_list(stream: BinaryIO) -> Iterator[Listed]:
    for number, line in enumerate(stream, 1):
        if text := line.decode("utf-8-sig", "replace").strip():
            try:
                yield Listed(number, absolute(text), None, None)
            except ValueError as error:
                yield Listed(number, text, None, str(error))
