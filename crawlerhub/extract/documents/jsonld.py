"""Finds the JSON-LD objects of a page."""

import re
from collections import deque
from typing import Any

from crawlerhub.extract.documents.data.json_text import find_json
from crawlerhub.extract.documents.data.node import DataNode
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.selectors.query import css

SCRIPTS = 'script[type*="ld+json" i]'


def find_objects(scope: Node, type_: str) -> list[dict[str, Any]]:
    """The objects of a type, at any depth, the outermost first."""
    if isinstance(scope, DataNode) and not isinstance(scope.value, str):
        waiting = deque([scope.value])
    else:
        waiting = deque(read_script(script.content()) for script in scope.select(css(SCRIPTS)))
    wanted, found = _short(type_), []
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


def read_script(script: str) -> Any:
    return find_json(script.replace("<![CDATA[", "").replace("]]>", ""))


def _short(type_: Any) -> str:
    """The type without its vocabulary, so that schema:Product and Product compare equal."""
    return re.split("[/:#]", str(type_))[-1].casefold()
