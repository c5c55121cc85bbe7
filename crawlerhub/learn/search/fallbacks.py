"""Chooses a field's value together with its fallbacks, for the examples and for unseen pages."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.selectors.query import css
from crawlerhub.learn.search import candidates, dom, spellings
from crawlerhub.learn.search.candidates import Gathered, Sample
from crawlerhub.learn.search.costs import fit, words
from crawlerhub.learn.search.generated import has_generated
from crawlerhub.learn.search.labels import Guess
from crawlerhub.learn.search.targets import Goal, equal

Spec = dict[str, Any]

_MOST_FALLBACKS = 3
_PLAIN = 3.5  # A value that costs more relies on more than a name or a label.
_SURE = 2.8  # One that costs less relies on no number and no generated name.
_MOST_SPARES = 100  # So many guesses are tried as a fallback that no example needs.
_POSITION = re.compile(r":nth-|:last-| \+ |'nth'|'last'")
_NAMED_LINK = re.compile(r"(.*[\w\]]) (?:> )?a")


def choose(samples: list[Sample], goal: Goal) -> list[Guess]:
    """The best value, and fallbacks for other layouts and for other spellings of its label."""
    gathered = candidates.gather(samples, goal)
    chosen = _cover(gathered, samples, goal, gather_anew=True)
    if len(samples) > 1 and len(chosen) == 1 and chosen[0][0] > _PLAIN:
        # Where the examples name a value in different ways, those names outlast its position.
        named = [one for one in gathered.guesses if one[0] < _SURE and _is_named(one[1], goal)]
        others = _cover(Gathered(named, 0), samples, goal, gather_anew=False)
        if len(others) > 1 and _count(others, samples, goal) == len(samples):
            chosen = others + chosen * (not _is_positional(chosen[0][1]))
    if not chosen or not isinstance(samples[0].scope, HtmlNode):
        return chosen
    chosen += _spare(chosen, gathered, samples, goal)
    return _in_both_numbers(_linked_or_not(chosen, samples, goal), samples, goal)


def count_right(specs: list[Any], samples: list[Sample], goal: Goal) -> int:
    return sum(goal.agrees(goal.read(specs, *one[:2]), one.wanted) for one in samples)


def _count(guesses: list[Guess], samples: list[Sample], goal: Goal) -> int:
    return count_right([spec for _, spec in guesses], samples, goal) if guesses else 0


def _cover(gathered: Gathered, samples: list[Sample], goal: Goal, gather_anew: bool) -> list[Guess]:
    """The best guess, and fallbacks for the samples whose pages have another layout."""
    chosen: list[Guess] = []
    right, left = 0, samples
    while left and len(chosen) < _MOST_FALLBACKS:
        if (candidate := candidates.choose(gathered, left, goal)) is None:
            break
        guess = candidate.cost, candidate.spec
        orders = [[*chosen, guess], [guess, *chosen]]
        counts = [_count(order, samples, goal) for order in orders]
        if max(counts) <= right:
            break
        right, chosen = max(counts), orders[counts.index(max(counts))]
        left = [one for one in samples if not _count(chosen, [one], goal)]
        gathered = candidates.gather(left, goal) if gather_anew else gathered
    return chosen


def _is_positional(spec: Spec) -> bool:
    return bool(_POSITION.search(str(spec)))


def _is_named(spec: Spec, goal: Goal) -> bool:
    """Whether a value relies on the field's own name, or on a text that is plainly a label."""
    return bool(fit(" ".join(_anchors(spec)), goal.hints)) or ":'" in spec.get("xpath", "")


def _linked_or_not(chosen: list[Guess], samples: list[Sample], goal: Goal) -> list[Guess]:
    """The guesses, widened if the value is a link: another page may have several, or plain text."""
    (cost, spec), *rest = chosen
    if len(spec) > 1 or goal.peers or _is_positional(spec):
        return chosen
    wide = chosen
    if spec.get("xpath", "").endswith("[1]//a"):
        wide = [(cost, {"xpath": spec["xpath"][:-1] + "text()[normalize-space()]"}), *rest]
    elif spec.get("xpath", "").endswith("::a[1]"):
        path = spec["xpath"].removesuffix("a[1]") + "node()[normalize-space()][1]"
        wide = [(cost, {"xpath": path}), *rest]
    elif found := _NAMED_LINK.fullmatch(spec.get("css", "")):
        around = {"css": found[1]}
        wide = [*chosen, (0.0, around)] if count_right([around], samples, goal) else chosen
    elif "css" in spec and "::" not in spec["css"] and any(map(spellings.other_number, goal.hints)):
        link = {"css": spec["css"] + " a"}
        wide = [(0.0, link), *chosen] if count_right([link], samples, goal) else chosen
    return wide if _count(wide, samples, goal) >= _count(chosen, samples, goal) else chosen


def _spare(
    chosen: list[Guess], gathered: Gathered, samples: list[Sample], goal: Goal
) -> list[Guess]:
    """A second way to the value that agrees on every example, for pages where the first fails."""
    first = chosen[0][1]
    is_generated = has_generated(first.get("css", ""))
    if is_generated:
        guesses = [one for one in gathered.guesses if not has_generated(one[1].get("css", ""))]
    elif len(samples) > 1 and not goal.peers and first != {"css": "h1"}:
        guesses = list(_independent(chosen, gathered, samples, goal))
    else:
        return []
    spare = candidates.choose(Gathered(guesses[:_MOST_SPARES], 0), samples, goal)
    # One that matches other things too would fill a field that a page leaves empty.
    if spare is None or len(spare.right) < len(samples) or (spare.ambiguity and not is_generated):
        return []
    agrees = all(equal(goal.read(first, *one), goal.read(spare.spec, *one)) for one in goal.peers)
    return [(0.0, spare.spec)] if agrees else []


def _independent(
    chosen: list[Guess], gathered: Gathered, samples: list[Sample], goal: Goal
) -> Iterator[Guess]:
    """The guesses that are plain, or hardly worse than the chosen, and would not fail with them."""
    used = frozenset().union(*(_anchors(spec) for _, spec in chosen))
    # Examples with one value cannot show that a second way follows it.
    varies = any(one.wanted != samples[0].wanted for one in samples)
    own_cost, first = chosen[0]
    for cost, spec in takewhile(lambda one: one[0] < max(_PLAIN, own_cost + 1.5), gathered.guesses):
        anchors = _anchors(spec)
        is_likely = varies or fit(" ".join(anchors), goal.hints)
        is_plain = not _is_positional(spec) and ("regex" not in spec or own_cost > _PLAIN)
        is_apart = anchors and anchors.isdisjoint(used)
        if is_likely and is_plain and is_apart and not _fail_together(first, spec, samples[0]):
            yield cost, spec


def _fail_together(first: Spec, spare: Spec, sample: Sample) -> bool:
    """Whether two selectors name one element, or one within the other."""
    texts = (spec["css"].removesuffix("::text") for spec in (first, spare) if "css" in spec)
    found = (sample.scope.select(css(text), True) for text in texts)
    lines = [dom.lineage(one[0].node) for one in found if one and isinstance(one[0], HtmlNode)]
    if len(lines) < 2:
        return False
    own, other = lines
    # The element around a link is still there on a page that does not link the value.
    is_around = own[0].tag != "a" and any(dom.same(other[0], one) for one in own)
    return is_around or any(dom.same(own[0], one) for one in other)


def _anchors(spec: Spec) -> frozenset[str]:
    """The names and the words of labels that a value relies on."""
    names = [
        *re.findall(r"[.#][\w-]+|\[.*?\]|\b(?:h1|title)\b", spec.get("css", "")),
        spec.get("jsonld", ""),
    ]
    labels = " ".join([spec.get("label", ""), *re.findall("'(.*?)'", spec.get("xpath", ""))])
    return frozenset(filter(None, names)) | words(labels)


def _in_both_numbers(chosen: list[Guess], samples: list[Sample], goal: Goal) -> list[Guess]:
    """The guesses with their labels in either number, if a page may give several such values."""
    texts = (str(one.wanted) for one in samples if isinstance(one.wanted, str | list))
    if not any(text and not any(map(str.isdigit, text)) for text in texts):
        return chosen
    wide: list[Guess] = []
    for cost, spec in chosen:
        for number, one in enumerate(spellings.in_both_numbers(spec)):
            if all(one != known for _, known in wide):
                wide.append((0.0 if number else cost, one))
    return wide if _count(wide, samples, goal) >= _count(chosen, samples, goal) else chosen
