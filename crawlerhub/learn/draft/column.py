"""A picked value in all the rows or pages of its type, and the keys that read it from each."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from cssselect import HTMLTranslator, SelectorError

from crawlerhub.errors import UsageError
from crawlerhub.learn.draft import lists
from crawlerhub.learn.draft.likeness import counterparts, place_of, position, shape
from crawlerhub.learn.draft.sample import Sample, is_rooted, keys_of
from crawlerhub.learn.search import candidates, columns, dom, labels, pick, regexes
from crawlerhub.learn.search.costs import Hints
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.search.targets import Goal

Keys = dict[str, Any]
RowsOn = Callable[[Sample], list[Element]]

SELECTING = ("css", "xpath", "label")
_MOST_CELLS = 40
_MOST_REGEXES = 40
_COUNTING = 9.0  # This is the cost of a regex that counts words.
_NOT_SINGLED_OUT = "No selector singles this out. Try the element around it."


class Cell(NamedTuple):
    sample: Sample
    scope: Element  # This is a row, or the page's root.
    element: Element | None


class Column:
    def __init__(self, element: Element, samples: list[Sample], rows_on: RowsOn | None) -> None:
        """The element is on the first sample. Without rows, each page has one such value."""
        self.element, self.samples = element, samples
        scopes = rows_on or (lambda sample: [sample.root])
        if (place := place_of(element, scopes(samples[0]))) is None:
            raise UsageError(_NOT_SINGLED_OUT)
        self._place, self.in_rows = place, rows_on is not None
        self._scopes = [(sample, row) for sample in samples for row in scopes(sample)]

    def _cells(self, scopes: list[tuple[Sample, Element]]) -> list[Cell]:
        """The picked cell, and then those of the other scopes."""
        row = self._place[0]
        others = [(sample, scope) for sample, scope in scopes if not dom.same(scope, row)]
        found = counterparts(self.element, *self._place, [scope for _, scope in others])
        own = Cell(self.samples[0], row, self.element)
        return [own, *(Cell(*scope, one) for scope, one in zip(others, found, strict=True))]

    @cached_property
    def cells(self) -> list[Cell]:
        return self._cells(columns.spread(self._scopes, _MOST_CELLS))

    @property
    def elements(self) -> list[Element]:
        return [cell.element for cell in self.cells if cell.element is not None]

    def on_first_sample(self) -> list[Element]:
        cells = self._cells([scope for scope in self._scopes if scope[0] is self.samples[0]])
        return [cell.element for cell in cells if cell.element is not None]

    def texts(self, piece: str | None) -> list[str | None]:
        """What is wanted of each cell: its text, or the part that answers to the picked piece."""
        texts = [None if one is None else dom.text_of(one) for *_, one in self.cells]
        if piece is None:
            return texts
        regex = self.regex(piece, frozenset())
        return [piece, *(text and self.samples[0].cut(text, regex) for text in texts[1:])]

    def regex(self, piece: str, hints: Hints) -> str:
        """The one that cuts out the piece, and most often something like it from other cells."""
        text, cut = dom.text_of(self.element), self.samples[0].cut
        places = regexes.places(text, piece) or [(at := text.find(piece), at + len(piece))]
        found = sorted(one for place in places for one in regexes.around(text, *place, hints))
        # Where no mark or label sets it off, the words before it can still be counted.
        before, inside = len(text[: places[0][0]].split()), len(piece.split()) - 1
        more = rf"(?:\s+\S+){{{inside}}}" * bool(inside)
        found.append((_COUNTING, rf"^(?:\S+\s+){{{before}}}(\S+{more})"))
        right = [(cost, regex) for cost, regex in found if cut(text, regex) == piece]
        if not right:
            raise UsageError("This part cannot be told from the rest of the text. Take more of it.")
        others = [dom.text_of(one) for one in self.elements[1:]]

        def merit(guess: regexes.Piece) -> float:
            parts = [part for other in others if (part := cut(other, guess[1]))]
            like = sum(shape(part) == shape(piece) for part in parts)
            return 6 * (len(parts) + like) / (len(others) or 1) - guess[0]

        return max(right[:_MOST_REGEXES], key=merit)[1]

    def selector(self, hints: Hints) -> Keys:
        """The keys whose first match is the element."""
        pairs = [cell[1:] for cell in self.cells]
        for some in (pairs, pairs[:1]):
            keys = columns.for_column(some, hints)
            found = self.samples[0].select(keys, self._place[0])
            if keys and found and dom.same(found[0], self.element):
                return keys
        raise UsageError(_NOT_SINGLED_OUT)

    def text_readers(self, piece: str | None, hints: Hints) -> list[Keys]:
        """Keys that read the text or its piece. Those that are right most often come first."""
        wanted = list(zip(self.cells, self.texts(piece), strict=True))

        def misses(keys: Keys) -> list[bool]:
            return [(c.sample.read(keys, c.scope) or None) != (text or None) for c, text in wanted]

        ways: list[Keys] = []
        with suppress(UsageError):
            cutting = {} if piece is None else {"regex": self.regex(piece, hints)}
            ways.append(self.selector(hints) | cutting)
        # A label within the text may tell what no selector does, where the elements shift.
        if piece is not None or not ways or any(misses(ways[0])):
            samples = [
                candidates.Sample(cell.sample.node(cell.scope), cell.sample.document, text)
                for cell, text in wanted
            ]
            goal = Goal(hints, unlike=frozenset({"attr", "json", "jsonld", "as"}))
            if best := candidates.best(samples, goal):
                ways.insert(0 if piece is not None else len(ways), best.spec)
        judged = [(misses(keys), keys) for keys in ways]
        judged.sort(key=lambda pair: sum(pair[0]))
        if not (right := [keys for missed, keys in judged if not missed[0]]):
            raise UsageError(_NOT_SINGLED_OUT)
        return right

    def link_selector(self) -> Keys:
        """Every match of a link is followed, and not only the first, so it must find no other."""
        row = self._place[0]
        specs = pick.for_value(self.element, row)
        specs += [] if dom.same(row, self.element) else pick.for_list([self.element], row)

        def misses(keys: Keys) -> int:
            return sum(
                set(map(sample.address, sample.select(keys, scope))) - {None}
                != ({None if link is None else sample.address(link)} - {None})
                for sample, scope, link in self.cells
            )

        return min([self.selector(frozenset({"link"})), *map(keys_of, specs)], key=misses)


def css_for(found: list[list[Element]], samples: list[Sample]) -> str:
    """CSS for elements on the first sample, which also finds their like on the others."""
    css = columns.for_rows(found[0], found[1:])
    if not css or not samples[0].select({"css": css}):
        raise UsageError("No selector finds just these. Try the elements around them.")
    return css


def css_for_members(found: list[lists.Listing], samples: list[Sample]) -> str:
    """CSS for the members of a list. It names their rows too, where that leaves out others."""
    rows, members = found[0].rows, found[0].members
    ways = [css_for([one.members for one in found], samples)]
    inner = columns.for_column(found[0].cells) or {}
    if "css" in inner and (each := columns.for_rows(rows, [one.rows for one in found[1:]])):
        ways.append(f"{each} {inner['css']}")
    wanted = set(samples[0].numbers(members))
    return min(ways, key=lambda css: len(wanted ^ {*samples[0].numbers(samples[0].select(css))}))


def listings(
    picks: list[Element], samples: list[Sample], own: lists.Listing
) -> list[lists.Listing]:
    """A list on the first sample, and the same list on those others that have it."""
    root, found = samples[0].root, [own]
    ends = [counterparts(one, root, root, [s.root for s in samples[1:]]) for one in picks[:2]]
    for pair in zip(*ends, strict=True):
        like = list({one.mem_id: one for one in pair if one is not None}.values())
        if len(like) == len(pair) and lists.are_alike(like[0], like[-1]):
            found.append(lists.listing(like, own.has_heading))
    return found


def from_the_top(keys: Keys, samples: list[Sample]) -> Keys | None:
    """A page's value as a row can read it. Only an XPath reaches outside a row."""
    if is_rooted(keys):
        return keys
    steps = {key: step for key, step in keys.items() if key not in SELECTING}
    wanted = [sample.read(keys, sample.root) for sample in samples]
    for path in _paths(keys, samples[0]):
        if [one.read({"xpath": path} | steps, one.root) for one in samples] == wanted:
            return {"xpath": path} | steps
    return None


def _paths(keys: Keys, sample: Sample) -> Iterator[str]:
    """Every row runs the XPath, so it must be quick."""
    for element in sample.select(keys)[:1]:
        if len(sample.select(element.tag)) == 1:
            yield f"//{element.tag}"
        yield from _named(element)
        if "label" in keys:
            ways = sorted(labels.by_label(element, sample.root, frozenset()), key=lambda g: g[0])
            yield from (way["xpath"] for _, way in ways if "xpath" in way)
        for spec in map(keys_of, [keys, *pick.for_value(element)]):
            # The translation of a position counts each element's siblings anew.
            if "xpath" in spec or "nth-" not in spec.get("css", "nth-"):
                with suppress(SelectorError):
                    path = spec.get("xpath") or HTMLTranslator().css_to_xpath(spec["css"], "//")
                    yield path.replace("/descendant-or-self::*/", "/descendant::")
        steps = ""
        for one in dom.lineage(element):
            yield from (path + steps for path in _named(one) if steps)
            steps = f"/{one.tag}[{position(one) + 1}]{steps}"
        yield steps


def _named(element: Element) -> Iterator[str]:
    for name in ("id", "class"):
        if (text := element.attributes.get(name)) and (literal := dom.quoted(text)):
            yield f"//{element.tag}[@{name}={literal}]"
