"""Finds the JSON-LD that Next.js adds to a page once its scripts run."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from crawlerhub.extract.documents.scripts.references import Allowance
from crawlerhub.extract.documents.scripts.search import read_literal
from crawlerhub.extract.documents.scripts.tokens import Check

MARK = "self.__next_"

# __next_s is a queue of scripts, and __next_f holds React's stream of rows, cut into pieces.
_PUSH = re.compile(r"\s*\(?self\.__next_([sf])[\w.=|\[\]\s]{0,40}\)?\.push\(\s*(?=\[)")
# A row has an id, and is either a line or text of so many bytes.
_ROW = re.compile(rb"([0-9a-f]*+):(?:T([0-9a-f]{1,8}),|([^\n]*+)\n?)")


def pushed_jsonld(scripts: list[str], check: Check) -> Iterator[str]:
    """The text of each JSON-LD script that these scripts hold."""
    pieces, allowance = [], Allowance(sum(map(len, scripts)), check)
    for script in scripts:
        if push := _PUSH.match(script):
            with suppress(ValueError):
                match push[1], read_literal(script, push.end(), allowance)[0]:
                    case "s", entry:
                        yield from _scripts_in(entry)
                    case "f", [1, str(piece)]:
                        pieces.append(piece)
    stream = "".join(pieces)
    if "ld+json" not in stream:
        return
    texts, lines = _rows(stream.encode(errors="replace"), check)
    for line in lines:
        with suppress(ValueError):
            yield from (texts.pop(text, text) for text in _scripts_in(json.loads(line)))


def _rows(stream: bytes, check: Check) -> tuple[dict[str, str], list[bytes]]:
    """The stream's long texts by the references to them, and its lines that may hold JSON-LD."""
    texts, lines, position = {}, [], 0
    while row := _ROW.match(stream, position):
        check()
        position = row.end() + int(row[2] or b"0", 16)
        if row[2]:
            texts[f"${row[1].decode()}"] = stream[row.end() : position].decode(errors="replace")
        elif b"ld+json" in row[3]:
            lines.append(row[3])
    return texts, lines


def _scripts_in(data: Any) -> Iterator[str]:
    waiting = [data]
    while waiting:
        match waiting.pop():
            case {"type": "application/ld+json", "dangerouslySetInnerHTML": {"__html": str(text)}}:
                yield text
            case {"type": "application/ld+json", "children": str(text)}:
                yield text
            case dict(properties):
                waiting += reversed(properties.values())
            case list(elements):
                waiting += reversed(elements)
