"""An lxml copy of lexbor's tree, for XPath, XSLT, forms and the CSS that lexbor lacks.

It is built node by node, since parsing the HTML again would move misnested elements.
"""

import re
from typing import Any

from lxml import etree
from selectolax.lexbor import LexborNode

from crawlerhub.extract.documents.xpath import ElementSelector, evaluate
from crawlerhub.extract.selectors.query import Query

_PARSER = etree.HTMLParser()
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NOT_NAME = re.compile("[\0- &<>/\"'{}\ufffe\uffff]")


class LxmlTree:
    """The copy, with the maps between its elements and lexbor's nodes."""

    def __init__(self, root: LexborNode, parser: Any = _PARSER) -> None:
        self.root = parser.makeelement(_NOT_NAME.sub("_", root.tag or ""), _legal_attributes(root))
        self.nodes: dict[Any, LexborNode] = {self.root: root}
        self.elements: dict[int, Any] = {root.mem_id: self.root}
        probe = root.parser.create_node("i")
        probe.attrs["class"] = "A"
        self._dialect = "quirks" if probe.css_matches(".a") else "html"
        self._scope = ElementSelector(root=self.root, type="html")
        self._copy(root)

    def select(self, query: Query, node: LexborNode) -> list[Any]:
        """The matches, with elements as lexbor's nodes."""
        element = self.elements[node.mem_id]
        if self._scope.root is not element:  # The fields of a row are read one after another.
            self._scope = ElementSelector(root=element, type="html")
        found = evaluate(query, self._scope, self._dialect)
        return [self.nodes[m.root] if isinstance(m, ElementSelector) else m for m in found]

    def _copy(self, root: LexborNode) -> None:
        nodes, elements, make = self.nodes, self.elements, etree.SubElement
        waiting = [(root, self.root)]
        while waiting:
            node, parent = waiting.pop()
            last = None
            for child in node.iter(include_text=True):
                tag: Any = child.tag
                if tag == "-text":
                    _append(parent, last, child.text_content or "")
                elif child.is_element_node:
                    try:
                        last = make(parent, tag, child.attributes)
                    except (ValueError, TypeError):
                        last = make(parent, _NOT_NAME.sub("_", tag), _legal_attributes(child))
                    nodes[last] = child
                    elements[child.mem_id] = last
                    waiting.append((child, last))
                elif tag == "-comment":
                    last = etree.Comment()
                    last.text = _legal(child.comment_content or "")
                    parent.append(last)


def _append(parent: Any, last: Any, text: str) -> None:
    try:
        if last is None:
            parent.text = text
        else:
            last.tail = text
    except ValueError:
        _append(parent, last, _legal(text))


def _legal(text: str) -> str:
    """The text with stand-ins for the control characters that lxml refuses."""
    return _NOT_XML.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def _legal_attributes(node: LexborNode) -> dict[str, str]:
    return {_NOT_NAME.sub("_", k): _legal(v or "") for k, v in node.attributes.items()}
