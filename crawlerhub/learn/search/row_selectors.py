"""Ranks the selectors for a list by how well they reach beyond the rows that were given."""

from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.selectors.query import css
from crawlerhub.learn.search import dom, pick
from crawlerhub.learn.search.css_selectors import Css
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.generated import has_generated, is_generated

_MOST = 3
_MOST_WEIGHED = 40  # So many selectors, and so many siblings of the rows, are looked at.
_GENERATED = 5.0  # This is the cost of a generated name, which the next page may have changed.
_NARROW, _TOO_NARROW = 0.8, 5.0  # These are costs of leaving out siblings that are like the rows.


def likeliest(rows: list[Element], root: HtmlNode) -> list[Css]:
    """The best CSS for these rows and the rest of their list."""
    given = {row.mem_id for row in rows}
    siblings = dom.children(rows[0].parent or rows[0])[:_MOST_WEIGHED]
    like = [one.mem_id for one in siblings if one.mem_id in given or _is_like(one, rows)]
    # Rows that were given with others left out between them may be meant as a choice.
    narrowness = _TOO_NARROW if given.issuperset(like[: len(given)]) else _NARROW
    guesses = [*pick.alike(rows, root, frozenset())[:_MOST_WEIGHED], *_by_parts(rows, root)]
    ranked = []
    for cost, text in guesses:
        is_narrow = not {match.node.mem_id for match in root.select(css(text))}.issuperset(like)
        ranked.append((cost + _GENERATED * has_generated(text) + narrowness * is_narrow, text))
    return sorted(ranked)[:_MOST]


def _is_like(sibling: Element, rows: list[Element]) -> bool:
    """Whether a sibling has the rows' parts, and no class that sets it apart from them."""
    if sibling.tag != rows[0].tag or not dom.text_of(sibling):
        return False
    own, parts, wanted = (
        _chosen_classes(sibling),
        _parts(sibling),
        set.intersection(*map(_parts, rows)),
    )
    if own:
        shares_a_class = all(own & _chosen_classes(row) for row in rows)
        return shares_a_class and 2 * len(parts & wanted) >= len(wanted)
    return len(parts & wanted) >= 0.6 * len(parts | wanted)


def _chosen_classes(element: Element) -> set[str]:
    return {name for name in dom.classes(element) if not is_generated(name)}


def _parts(row: Element) -> set[tuple[str | None, str | None]]:
    """The kinds of element within a row."""
    inner = (one for one in row.traverse() if one.is_element_node and not dom.same(one, row))
    return {(one.tag, min(_chosen_classes(one), default=None)) for one in inner}


def _by_parts(rows: list[Element], root: HtmlNode) -> list[Css]:
    """CSS that knows rows with generated classes by their children, where nothing else has such."""
    if not any(map(is_generated, dom.classes(rows[0]))):
        return []
    tags = [dom.css_name(child.tag or "") for child in dom.children(rows[0])]
    given, found = {row.mem_id for row in rows}, []
    paths = {tuple(one.tag for one in dom.lineage(row)) for row in rows}
    for count in range(1, min(len(tags), 3) + 1):
        text = f"{dom.css_name(rows[0].tag or '')}:has(> {' ~ '.join(tags[:count])})"
        matches = [match.node for match in root.select(css(text))]
        is_pure = all(tuple(one.tag for one in dom.lineage(match)) in paths for match in matches)
        if is_pure and given <= {match.mem_id for match in matches}:
            found.append((3.0 + 0.3 * count, text))
    return found
