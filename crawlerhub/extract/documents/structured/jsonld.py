"""Finds the JSON-LD objects of a page."""

import html
import re
from collections import deque
from contextlib import suppress
from typing import Any

from crawlerhub.extract.documents.data.json_text import parse_json
from crawlerhub.extract.documents.data.node import DataNode
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.documents.scripts.broken_json import mended
from crawlerhub.extract.documents.scripts.references import Allowance
from crawlerhub.extract.documents.scripts.search import read_literal
from crawlerhub.extract.selectors.query import css

SCRIPTS = 'script[type*="ld+json" i]'
BROKEN = "a JSON-LD script is too broken to read"

_ESCAPED_AS_HTML = re.compile(r"[\s\[{]++&(?:quot|#0*34|#x22);")


def find_objects(scope: Node, type_: str, document: Document) -> list[dict[str, Any]]:
    """The objects of a type, at any depth, the outermost first."""
    if isinstance(scope, DataNode) and not isinstance(scope.value, str):
        return _of_type([scope.value], type_)
    written = [read_script(script.content(), document) for script in scope.select(css(SCRIPTS))]
    pushed = read_pushed(written, document) if scope is document.root else []
    return _of_type(written, type_) + _of_type(pushed, type_)


def read_script(script: str, document: Document) -> Any:
    """The data of a JSON-LD script, with its slips mended. If that fails, it is noted."""
    script = script.replace("<![CDATA[", "").replace("]]>", "")
    if _ESCAPED_AS_HTML.match(script):
        script = html.unescape(script)
    with suppress(ValueError):
        return parse_json(script)
    found, allowance = [], Allowance(len(script), document.check_time)
    try:
        for text in mended(script, document.check_time):
            found.append(read_literal(text, 0, allowance)[0])
    except ValueError:
        if "@type" in script:
            document.notes.setdefault(BROKEN, 1)  # Each field reads the script again.
    return found[0] if len(found) == 1 else found


def read_pushed(written: list[Any], document: Document) -> list[Any]:
    """The data that Next.js would add to the page, without what its JSON-LD scripts hold."""
    pushed = []
    for script in document.pushed_jsonld:
        document.check_time()
        if (data := read_script(script, document)) not in written:
            pushed.append(data)
    return pushed


def _of_type(data: list[Any], type_: str) -> list[dict[str, Any]]:
    waiting, wanted, found = deque(data), _short(type_), []
    while waiting:
        value = waiting.popleft()
        if isinstance(value, list):
            waiting.extendleft(reversed(value))
        elif isinstance(value, dict):
            types = value.get("@type")
            if wanted in map(_short, types if isinstance(types, list) else [types]):
                found.append(value)
            waiting.extend(value.values())
    return found


def _short(type_: Any) -> str:
    """The type without its vocabulary, so that schema:Product and Product compare equal."""
    return re.split("[/:#]", str(type_))[-1].casefold()
