"""Puts nodes into document order."""

from collections.abc import Callable, Iterable, Iterator

from crawlerhub.extract.documents.lexbor_xpath.walk import Attribute, Item, Walk


def in_document_order(nodes: Iterable[Item], walk: Walk) -> list[Item]:
    """Each node once. Only their ancestors are walked, as numbering a whole page takes long."""
    wanted = {node.mem_id: node for node in nodes}
    if len(wanted) < 2:
        return list(wanted.values())
    branches = _branches(wanted.values(), walk)
    ordered, waiting = [], [walk.root]
    while waiting:
        node = waiting.pop()
        if (key := node.mem_id) in wanted:
            ordered.append(node)
        if children := branches.get(key):
            waiting += (
                children.values() if len(children) == 1 else _last_first(children, node, walk)
            )
    return ordered


def children_in_order(
    parents: list[Item], select: Callable[[Item, Walk], Iterable[Item]], walk: Walk
) -> Iterator[Item]:
    """The selected children of nodes in document order. They are sorted only where parents nest."""
    outer, found, is_mixed = None, list[Item](), False
    for parent in parents:
        if not (children := list(select(parent, walk))):
            continue
        if outer is not None and _lies_within(parent, outer, walk):
            found += children
            is_mixed = True
        else:
            yield from in_document_order(found, walk) if is_mixed else found
            outer, found, is_mixed = parent, children, False
    yield from in_document_order(found, walk) if is_mixed else found


def _lies_within(node: Item, outer: Item, walk: Walk) -> bool:
    if outer is walk.root:
        return True
    if (only := outer.first_child).next is None and only.is_text_node:
        return False
    # A node whose ancestors reach the other's parent first lies beside it.
    ends, levels = (outer.mem_id, outer.parent.mem_id), 0
    while (node := node.parent) is not None and node.mem_id not in ends:
        levels += 1
    walk.spend(levels // 4)
    return node is not None and node.mem_id == outer.mem_id


def _branches(nodes: Iterable[Item], walk: Walk) -> dict[int, dict[object, Item]]:
    """For each ancestor of the nodes, those of its children that lead to one."""
    branches: dict[int, dict[object, Item]] = {}
    for node in nodes:
        while (parent := walk.parent(node)) is not None:
            walk.spend(2)
            if (key := parent.mem_id) in branches:
                branches[key][node.mem_id] = node
                break
            branches[key] = {node.mem_id: node}
            node = parent
    return branches


def _last_first(children: dict[object, Item], parent: Item, walk: Walk) -> list[Item]:
    keys: list[object] = [child.mem_id for child in parent.iter(True)]
    if Attribute in map(type, children.values()):
        keys[:0] = [(parent.mem_id, name) for name in parent.attrs]
    walk.spend(len(keys))
    return [children[key] for key in reversed(keys) if key in children]
