"""Finds a value in JSON, CSV or XML, and guesses at the paths to it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from crawlerhub.extract.documents.xml import XmlNode
from crawlerhub.learn.search.costs import fit
from crawlerhub.learn.search.labels import Guess
from crawlerhub.learn.search.targets import Target, equal

Path = tuple[str | int, ...]

_DEPTH = 12
_MOST_READINGS = 6


def walk(data: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every part of the data, with its path."""
    yield path, data
    if len(path) < _DEPTH and isinstance(data, dict | list):
        for step, part in data.items() if isinstance(data, dict) else enumerate(data):
            yield from walk(part, (*path, step))


def jmespath(path: Path, every: bool = False) -> str:
    """The path as JMESPath. With `every`, it leads through all members of its arrays."""
    parts = []
    for step in path:
        if isinstance(step, int):
            parts.append("[]" if every else f"[{step}]")
        else:
            plain = re.fullmatch(r"[a-zA-Z_]\w*", step, re.ASCII)
            parts.append(f".{step if plain else json.dumps(step, ensure_ascii=False)}")
    return "".join(parts).removeprefix(".") or "@"


def guesses(data: Any, target: Target) -> Iterator[Guess]:
    for path, part in walk(data):
        if isinstance(part, dict | list):
            readings: list[Guess] = [(0.0, {})] if equal(part, target.value) else []
        elif part is not None and (
            target.is_url or not isinstance(part, str) or target.may_be_in(part)
        ):
            # A rule's regex runs before its path, so it cannot cut what the path gives.
            readings = [one for one in target.readings(part) if "regex" not in one[1]]
        else:
            continue
        indexes = [step for step in path if isinstance(step, int)]
        own = 0.1 * len(path) + fit(" ".join(map(str, path[-2:])), target.goal.hints)
        for cost, steps in readings[:_MOST_READINGS]:
            positions = sum(1.5 if index else 0.3 for index in indexes)
            yield own + cost + positions, {"json": jmespath(path), **steps}
            if indexes:
                yield (
                    own + cost + 0.4,
                    {"json": jmespath(path, every=True).removesuffix("[]"), **steps},
                )


def xml_guesses(scope: XmlNode, target: Target) -> Iterator[Guess]:
    hints = target.goal.hints
    for element in scope.element.iter(etree.Element):
        line = [element, *element.iterancestors()]
        names = [etree.QName(one).localname for one in line[: line.index(scope.element)]]
        ways: list[Guess] = [(1.0, {"xpath": "./" + "/".join(reversed(names)) if names else "."})]
        if names:
            ways.append((0.8, {"css": names[0]}))
        texts = {etree.QName(name).localname: text for name, text in element.items()}
        for attr, text in {"": XmlNode.of(element).content(), **texts}.items():
            if target.may_be_in(text) and (attr or not len(element)):
                for cost, steps in target.readings(text)[:_MOST_READINGS]:
                    cost += fit(" ".join([attr, *names[:1]]), hints)
                    reading = ({"attr": attr} if attr else {}) | steps
                    yield from ((cost + more, way | reading) for more, way in ways)
