"""An lxml copy of lexbor's tree, for XSLT and for the XPath that `lexbor_xpath` leaves to it.

It is built node by node, since parsing the HTML again would move misnested elements.
"""

from typing import Any

from lxml import etree
from selectolax.lexbor import LexborNode

from crawlerhub.extract.documents.xml_text import legal_name, legal_text
from crawlerhub.extract.documents.xpath import ElementSelector, evaluate
from crawlerhub.extract.selectors.query import Query

_PARSER = etree.HTMLParser()


class LxmlTree:
    """The copy, with the maps between its elements and lexbor's nodes."""

    def __init__(self, root: LexborNode, parser: Any = _PARSER) -> None:
        self.root = parser.makeelement(legal_name(root.tag or ""), _legal_attributes(root))
        self.nodes: dict[Any, LexborNode] = {self.root: root}
        self.elements: dict[int, Any] = {root.mem_id: self.root}
        self._scope = ElementSelector(root=self.root, type="html")
        self._copy(root)
        etree.strip_elements(self.root, etree.PI, with_tail=False)

    def select(self, query: Query, node: LexborNode, dialect: str) -> list[Any]:
        """The matches, with elements as lexbor's nodes."""
        element = self.elements[node.mem_id]
        if self._scope.root is not element:  # The fields of a row are read one after another.
            self._scope = ElementSelector(root=element, type="html")
        found = evaluate(query, self._scope, dialect)
        return [self.nodes[m.root] if isinstance(m, ElementSelector) else m for m in found]

    def _copy(self, root: LexborNode) -> None:
        nodes, elements, make = self.nodes, self.elements, etree.SubElement
        waiting = [(root, self.root)]
        while waiting:
            node, parent = waiting.pop()
            last, after_text = None, False
            for child in node.iter(include_text=True):
                tag: Any = child.tag
                if tag == "-text":
                    if after_text:  # Only a node between two texts keeps lxml from losing one.
                        parent.append(last := etree.PI("gap"))
                    _append(parent, last, child.text_content or "")
                elif child.is_element_node:
                    try:
                        last = make(parent, tag, child.attributes)
                    except (ValueError, TypeError):
                        last = make(parent, legal_name(tag), _legal_attributes(child))
                    nodes[last] = child
                    elements[child.mem_id] = last
                    waiting.append((child, last))
                elif tag == "-comment":
                    last = etree.Comment()
                    last.text = legal_text(child.comment_content or "")
                    parent.append(last)
                else:
                    continue
                after_text = tag == "-text"


def _append(parent: Any, last: Any, text: str) -> None:
    try:
        if last is None:
            parent.text = text
        else:
            last.tail = text
    except ValueError:
        _append(parent, last, legal_text(text))


def _legal_attributes(node: LexborNode) -> dict[str, str]:
    return {legal_name(k): legal_text(v or "") for k, v in node.attributes.items()}
