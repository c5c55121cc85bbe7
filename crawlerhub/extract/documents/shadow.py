"""Puts the content of declarative shadow roots into the page, where selectors find it."""

from selectolax.lexbor import LexborNode

_ROOTS = "template[shadowrootmode],template[shadowroot]"


def open_shadow_roots(root: LexborNode) -> bool:
    """Make each shadow root's elements children of its host. Tell if there was one.

    The host keeps its own children, so that selectors for them hold. They stand where the first
    slot for them is, as nearly as that allows.
    """
    waiting = root.css(_ROOTS)
    found = bool(waiting)
    while waiting:
        template = waiting.pop()
        if not (fragments := template.template_fragments()):  # In SVG, it is no real template.
            continue
        content = fragments[0]
        waiting += content.css(_ROOTS)
        _move_to_host(template, content)
        template.remove(recursive=False)
    if found:
        root.merge_text_nodes()
    return found


def _move_to_host(template: LexborNode, content: LexborNode) -> None:
    host, filled = template.parent, _filled_slots(template)
    slots = [slot for slot in content.css("slot") if (slot.attrs.get("name") or "") in filled]
    for slot in reversed(slots):
        for default in list(slot.iter(include_text=True)):  # It shows only in an empty slot.
            default.remove(recursive=False)
    around_slot, node = set(), slots[0] if slots else None
    while node is not None:
        around_slot.add(node.mem_id)
        node = node.parent
    is_after = False
    for child in list(content.iter(include_text=True)):
        if host is not None and not is_after and child.mem_id in around_slot:
            is_after = True
            host.insert_child(" ")  # No digit of the one may run into a digit of the other.
        if host is not None and is_after:
            host.insert_child(child, move=True)
        else:
            template.insert_before(child, move=True)


def _filled_slots(template: LexborNode) -> set[str]:
    """The names of the slots for which the host has children."""
    host = template.parent
    return {
        (child.attrs.get("slot") or "") if child.is_element_node else ""
        for child in (host.iter(include_text=True) if host is not None else ())
        if child.mem_id != template.mem_id
        and (child.is_element_node or (child.text_content or "").strip())
    }
