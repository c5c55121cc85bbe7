"""Tells which elements are hidden by their own attributes. Stylesheets are not read."""

import re

from selectolax.lexbor import LexborNode

Hidden = dict[int, LexborNode]  # These are elements by their id in memory.

_SUSPECTS = '[hidden],[style*="none" i],[style*="visibility" i]'
_DECLARATION = re.compile(r"(?:^|;)\s*(display|visibility)\s*:\s*([\w-]+)")


def hidden_within(element: LexborNode) -> Hidden:
    """The descendants that are hidden. Whether the element itself is does not matter."""
    found = {node.mem_id: node for node in element.css(_SUSPECTS) if is_hidden(node)}
    found.pop(element.mem_id, None)
    return found


def keeps_its_column(hidden: LexborNode) -> bool:
    """Whether a hidden element is a cell that still takes up room in its table."""
    return hidden.tag in ("td", "th") and _style(hidden).get("display") != "none"


def is_hidden(node: LexborNode) -> bool:
    style = _style(node)
    return style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse")


def _style(node: LexborNode) -> dict[str, str]:
    # The attribute is only a default, and of two declarations the later one holds.
    style = {"display": "none"} if "hidden" in node.attrs else {}
    return style | dict(_DECLARATION.findall((node.attrs.get("style") or "").lower()))
