"""Puts the content of declarative shadow roots into the page, where selectors find it."""

from selectolax.lexbor import LexborNode

_ROOTS = "template[shadowrootmode],template[shadowroot]"


def open_shadow_roots(root: LexborNode) -> bool:
    """Make each shadow root's elements the first children of its host. Tell if there was one."""
    waiting = root.css(_ROOTS)
    found = bool(waiting)
    while waiting:
        template = waiting.pop()
        if not (fragments := template.template_fragments()):  # In SVG, it is no real template.
            continue
        content = fragments[0]
        waiting += content.css(_ROOTS)
        filled = _filled_slots(template)
        for slot in reversed(content.css("slot")):
            if (slot.attrs.get("name") or "") in filled:  # Its own content is only a default.
                for default in list(slot.iter(include_text=True)):
                    default.remove(recursive=False)
        for child in list(content.iter(include_text=True)):
            template.insert_before(child, move=True)
        template.remove(recursive=False)
    if found:
        root.merge_text_nodes()
    return found


def _filled_slots(template: LexborNode) -> set[str]:
    """The names of the slots for which the host has children."""
    host = template.parent
    return {
        (child.attrs.get("slot") or "") if child.is_element_node else ""
        for child in (host.iter(include_text=True) if host is not None else ())
        if child.mem_id != template.mem_id
        and (child.is_element_node or (child.text_content or "").strip())
    }
