"""Runs a query on lexbor's tree, and gives its matches as the lxml copy does."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from crawlerhub.extract.documents.lexbor_xpath.compiler import compile_expression
from crawlerhub.extract.documents.lexbor_xpath.syntax import Filter, Path, Step, calls_in, parse
from crawlerhub.extract.documents.lexbor_xpath.values import NOWHERE, Compiled
from crawlerhub.extract.documents.lexbor_xpath.walk import Item, NeedsLxml, Walk
from crawlerhub.extract.documents.nodes import squeeze, text_match
from crawlerhub.extract.documents.url_text import attribute_text
from crawlerhub.extract.documents.xml_text import legal_text


def select(xpath: str, node: LexborNode, walk: Walk, first: bool, takes_self: bool) -> list[Any]:
    """The matches, with elements as lexbor's nodes. NeedsLxml if lxml has to find them.

    Without `takes_self`, the node and its own text and attributes match only where no other does.
    """
    if (compiled := _compiled(xpath)) is None:
        raise NeedsLxml
    walk.begin_query()
    found = compiled.evaluate(node, walk, NOWHERE)
    if compiled.kind != "nodes":
        return [int(found) if compiled.kind == "number" and found.is_integer() else found]
    most = 1 if first else None
    if not takes_self:
        found = list(found)
        others = (one for one in found if _owner(one).mem_id != node.mem_id)
        if matches := list(islice(_matches(others), most)):
            return matches
    return list(islice(_matches(found), most))


def selects_elements(xpath: str) -> bool:
    """Whether the expression ends in a step that only elements pass."""
    with suppress(NeedsLxml):
        match parse(xpath):
            case Path([*_, Step(axis, test)]) | Filter(_, _, [*_, Step(axis, test)]):
                return axis not in ("attribute", "namespace") and not test.endswith(")")
    return False


@lru_cache(maxsize=4096)
def _compiled(xpath: str) -> Compiled | None:
    try:
        expression = parse(xpath)
        # Only a predicate has a position, so these are errors for lxml to report.
        is_placed = {"position", "last"}.intersection(calls_in(expression))
        return None if is_placed else compile_expression(expression)
    except NeedsLxml:
        return None


def _owner(node: Item) -> Item:
    return node.parent if node.tag in ("-text", "-attribute") else node


def _matches(nodes: Iterable[Item]) -> Iterator[Any]:
    """The elements, and the values of other nodes but for `/` and white space between tags."""
    for node in nodes:
        if node.is_element_node:
            yield node
        elif (tag := node.tag) == "-attribute":
            yield attribute_text(node.name, node.value)
        elif tag == "-comment":
            yield squeeze(legal_text(node.comment_content or ""))
        elif tag == "-text" and (
            text := text_match(legal_text(node.text_content), node.parent.tag)
        ):
            yield text
