"""Finds the nodes that lie along an axis and pass a node test, the nearest first."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from crawlerhub.extract.documents.lexbor_xpath.syntax import is_name
from crawlerhub.extract.documents.lexbor_xpath.walk import Attribute, Item, NeedsLxml, Walk
from crawlerhub.extract.documents.nodes import distinct

Find = Callable[[Item, Walk], Iterable[Item]]

REVERSE = ("ancestor", "ancestor-or-self", "preceding", "preceding-sibling")
DOWNWARD = ("descendant", "descendant-or-self")
_TAGS = {"text()": "-text", "comment()": "-comment"}


def finder(axis: str, test: str, css: str) -> Find:
    """`css` is for searching descendants. It must match every element that is wanted."""
    of_elements = not test.endswith(")")
    if axis == "attribute" and is_name(test):
        return _attribute(test)
    if axis not in _AXES:
        raise NeedsLxml
    if axis in DOWNWARD and of_elements:
        return _search(css, test, axis == "descendant-or-self")
    along = _children_but_text if axis == "child" and of_elements else _AXES[axis]
    if test == "*":
        return lambda node, walk: (n for n in walk.counted(along(node, walk)) if n.is_element_node)
    if test == "node()":  # A processing instruction has no tag, and the lxml copy leaves it out.
        return lambda node, walk: (n for n in walk.counted(along(node, walk)) if n.tag)
    tag = _TAGS.get(test, test)
    return lambda node, walk: walk.counted(along(node, walk), tag)


def _attribute(name: str) -> Find:
    def find(node: Item, walk: Walk) -> list[Item]:
        value = walk.attribute(node, name)
        return [] if value is None else [Attribute(node, name, value)]

    return find


def _search(css: str, name: str, with_self: bool) -> Find:
    def find(node: Item, walk: Walk) -> list[Item]:
        found = walk.search(node, css)
        if "," in css:  # lexbor gives an element once for each selector that matches.
            found = distinct(found)
        if found and not with_self and found[0].mem_id == node.mem_id:
            del found[0]
        # CSS ignores the case of names, and XPath does not.
        return found if name == "*" else [one for one in found if one.tag == name]

    return find


def _children_but_text(node: Item, walk: Walk) -> Iterable[Item]:
    return node.iter(False)  # type: ignore[no-any-return]


def _ancestors_or_self(node: Item, walk: Walk) -> Iterator[Item]:
    while node is not None:
        yield node
        node = walk.parent(node)


def _following_siblings(node: Item, walk: Walk) -> Iterator[Item]:
    if node.mem_id != walk.top_id:
        while (node := node.next) is not None:
            yield node


def _preceding_siblings(node: Item, walk: Walk) -> Iterator[Item]:
    if node.mem_id != walk.top_id:
        while (node := node.prev) is not None:
            yield node


def _following(node: Item, walk: Walk) -> Iterator[Item]:
    for ancestor in walk.counted(_ancestors_or_self(node, walk)):
        for sibling in _following_siblings(ancestor, walk):
            yield from sibling.traverse(True)


def _preceding(node: Item, walk: Walk) -> Iterator[Item]:
    for ancestor in walk.counted(_ancestors_or_self(node, walk)):
        for sibling in _preceding_siblings(ancestor, walk):
            yield from reversed(list(walk.counted(sibling.traverse(True))))


_AXES: dict[str, Find] = {
    "self": lambda node, _: [node],
    "child": lambda node, _: node.iter(True),
    "descendant": lambda node, _: islice(node.traverse(True), 1, None),
    "descendant-or-self": lambda node, _: node.traverse(True),
    "parent": lambda node, walk: islice(_ancestors_or_self(node, walk), 1, 2),
    "ancestor": lambda node, walk: islice(_ancestors_or_self(node, walk), 1, None),
    "ancestor-or-self": _ancestors_or_self,
    "following-sibling": _following_siblings,
    "preceding-sibling": _preceding_siblings,
    "following": _following,
    "preceding": _preceding,
}
