"""What the formats share: items as JSON, the options of an export, and items as a table."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

import orjson

from crawlerhub.export.shapes import Shape

Item = dict[str, Any]


@dataclass(frozen=True)
class Options:
    columns: Mapping[str, Shape]
    bom: bool
    raw: bool


@dataclass(frozen=True)
class Table:
    header: list[str]
    count: int
    lines: IO[bytes]  # Each line is an item, as JSON.

    def rows(self) -> Iterator[list[Any]]:
        return ([item.get(name) for name in self.header] for item in map(json.loads, self.lines))


def to_json(value: Any) -> bytes:
    try:
        return orjson.dumps(value)
    except TypeError:  # orjson refuses lone surrogates, and integers past 64 bits.
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="backslashreplace")


@contextmanager
def as_table(items: Iterable[Item], columns: Iterable[str]) -> Iterator[Table]:
    """The items under one header.

    Pipelines and plug-ins add keys that the rule does not name, so the items wait on disk until
    the last one has completed the header.
    """
    names = dict.fromkeys(columns)
    count = 0
    with tempfile.TemporaryFile() as spool:
        for item in items:
            names.update(item)
            spool.write(to_json(item) + b"\n")
            count += 1
        spool.seek(0)
        yield Table(sorted(names, key=lambda name: name in ("_url", "_page")), count, spool)
