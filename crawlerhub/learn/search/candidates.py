"""Chooses the selector that is right on the most samples, and among those the most robust."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from crawlerhub.extract import Document
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.documents.nodes import Node
from crawlerhub.extract.documents.xml import XmlNode
from crawlerhub.learn.search import in_data, in_html, spellings
from crawlerhub.learn.search.costs import Hints, words
from crawlerhub.learn.search.labels import Guess
from crawlerhub.learn.search.targets import Goal, Target, bare
from crawlerhub.rules import is_empty
from crawlerhub.rules.schema.models import Value as Spec

DISTINCTIVE = 4  # A value of this many characters is hardly on a page by chance.
_SENTENCE = 40  # A page hardly still shows a text this long after it has been replaced.
_ORIGINS = 4  # Guesses are made from so many samples, and then judged on all.
_MOST_TRIED = 1500
_MOST_LOOKED_AT = 12
# This is the cost of each step that the field did not need before. A copy of a value in a link or
# in a longer text may not change when the value does.
_UNLIKE = 1.5
_UNEXPLAINED = 150.0  # This would be the cost of an unexplained miss on every sample.
_QUOTING = 4.0  # This is the cost of relying on a text that is a value of this one page.
# This is the cost of cutting a value out of a text, with no label, on a page that also has it by
# itself. It is shared among the different values that bear the cut out.
_CUTTING = 4.0
_WHOLE = frozenset({"css", "xpath", "label"})
_UNLABELLED = re.compile(r"(?:[^:：=]|\?:)*(?<!\\)\((?!\?).*")
_PIECE = frozenset({"attr", "regex"})
_SEPARATORS = ",;|/>·"
_ORDER = [field.alias or name for name, field in Spec.model_fields.items()]


class Sample(NamedTuple):
    scope: Node  # This is a page's root, or a row.
    document: Document
    wanted: Any  # If it is empty, the value must be absent here.


class Candidate(NamedTuple):
    """A value as it would stand in a rule, and how well it does on the samples."""

    spec: dict[str, Any]
    right: frozenset[int]  # These are the indexes of the samples that it gets right.
    cost: float
    ambiguity: float  # This part of the cost is for matching other values too.
    unexplained: int  # This counts the misses that no change of the value can explain.


class Gathered(NamedTuple):
    guesses: list[Guess]  # The cheapest comes first.
    not_found: int  # So many samples are known not to hold their value.


def best(samples: list[Sample], goal: Goal, worth: float = 100) -> Candidate | None:
    """The best candidate, or None if no wanted value is on its page.

    A candidate may cost `worth` more for each further sample that it gets right.
    """
    return choose(gather(samples, goal), samples, goal, worth)


def choose(
    gathered: Gathered, samples: list[Sample], goal: Goal, worth: float = 100
) -> Candidate | None:
    """The best of the guesses, as `best` judges them."""
    found, not_found = gathered
    shown = {number for number, sample in enumerate(samples) if is_shown(sample)}
    winner, score = None, -math.inf
    for cost, spec in found:
        needed = max(math.floor((score + cost) / worth) + 1, 1) if winner else 1
        if needed > len(samples) - not_found:
            break
        right = _right(spec, samples, goal, needed)
        if any(not is_absence(samples[index].wanted, goal) for index in right):
            ambiguity = _ambiguity(spec, samples, right, goal)
            cost += ambiguity + 3 * _count_empty(spec, goal.peers, goal) / (len(goal.peers) or 1)
            unexplained = sum(
                _is_unexplained(spec, samples[number], goal) for number in shown - right
            )
            if (
                own := worth * len(right) - cost - _UNEXPLAINED * unexplained / len(samples)
            ) > score:
                winner, score = Candidate(spec, right, cost, ambiguity, unexplained), own
    return winner


def is_shown(sample: Sample) -> bool:
    parts = sample.wanted if isinstance(sample.wanted, list) else [sample.wanted]
    is_text = all(isinstance(part, str) for part in parts) and len("".join(parts)) >= DISTINCTIVE
    if not is_text or not isinstance(sample.scope, HtmlNode):
        return False
    text = bare(sample.scope.node.text_lexbor())
    return all(bare(part) in text for part in parts)


def _is_unexplained(spec: dict[str, Any], sample: Sample, goal: Goal) -> bool:
    """Whether a value that its page still shows is lost, cut short or passed over."""
    got, wanted = goal.read(spec, sample.scope, sample.document), sample.wanted
    if isinstance(got, list) and isinstance(wanted, list):
        return all(one in wanted for one in got) or all(one in got for one in wanted)
    if is_absence(got, goal) or (isinstance(got, str) and got in wanted):
        return True
    return len(wanted) >= _SENTENCE and not is_edit(wanted, got)


def is_edit(old: Any, new: Any) -> bool:
    """Whether `new` is an edit of `old`, which may still stand unedited elsewhere on the page."""
    if not isinstance(old, str) or not isinstance(new, str):
        return False
    before, after = set(old.split()), set(new.split())
    return len(before & after) >= max(len(before), len(after)) / 2


def is_absence(wanted: Any, goal: Goal) -> bool:
    return is_empty(wanted) or bool(wanted == goal.kept.get("default"))


def _count_empty(spec: dict[str, Any], places: Sequence[tuple[Node, Document]], goal: Goal) -> int:
    return sum(is_absence(goal.read(spec, *place), goal) for place in places)


def gather(samples: list[Sample], goal: Goal) -> Gathered:
    """The guesses that are worth trying on the samples."""
    costs: dict[str, Guess] = {}
    origins_of: Counter[str] = Counter()
    not_found = origins = 0
    wanted = [index for index, one in enumerate(samples) if not is_absence(one.wanted, goal)]
    variety = len({repr(samples[index].wanted) for index in wanted})
    for index in _spread(wanted)[:_MOST_LOOKED_AT]:
        # A field that was read from text is not sought in a piece of an attribute, such as a word
        # in a URL.
        found = [
            g for g in guesses(samples[index], goal) if not goal.unlike & g[1].keys() >= _PIECE
        ]
        found += [(cost + 0.1, wide) for cost, spec in found if (wide := spellings.as_one(spec))]
        own = words(value) if isinstance(value := samples[index].wanted, str) else frozenset()
        names = set()
        cutting = _CUTTING / variety if any(spec.keys() <= _WHOLE for _, spec in found) else 0.0
        for cost, spec in found:
            names.add(name := repr(sorted(spec.items())))
            cost += _UNLIKE * len(goal.unlike & spec.keys()) + len(name) / 2000
            cost += cutting * bool(_UNLABELLED.fullmatch(spec.get("regex", "")))
            cost += _QUOTING * _quotes(spec, own, goal)
            if name not in costs or cost < costs[name][0]:
                costs[name] = cost, spec
        origins_of.update(names)
        not_found += not found
        origins += bool(found)
        if origins == _ORIGINS:
            break
    ranked = sorted(costs, key=lambda name: costs[name][0])
    # A costly guess is still worth trying if several samples have led to it.
    shared = [name for name in ranked[_MOST_TRIED:] if origins_of[name] > 1]
    tried = (costs[name] for name in ranked[:_MOST_TRIED] + shared[:_MOST_TRIED])
    return Gathered([(cost, in_order(spec | goal.kept)) for cost, spec in tried], not_found)


def _quotes(spec: dict[str, Any], own: Hints, goal: Goal) -> bool:
    """Whether a guess holds a value of the item, or a name made of the value's `own` words."""
    css = spec.get("css", "")
    if own and min(own) in css.lower() and own <= words(css) and not own <= goal.hints:
        return True
    texts = f"{spec.get('label', '')}\n{spec.get('xpath', '')}\n{spec.get('regex', '')}"
    return any(map(texts.__contains__, goal.values))


def _spread(indexes: list[int]) -> list[int]:
    """The indexes reordered, so that the first few come from all over the list."""
    step = max(len(indexes) // _ORIGINS, 1)
    return [index for start in range(step) for index in indexes[start::step]]


def in_order(spec: dict[str, Any]) -> dict[str, Any]:
    """The value with its keys in the order in which their steps run."""
    return dict(sorted(spec.items(), key=lambda pair: (*_ORDER, pair[0]).index(pair[0])))


def guesses(sample: Sample, goal: Goal) -> Iterator[Guess]:
    """The ways that may read the wanted value, found from this sample alone."""
    wanted = sample.wanted
    if isinstance(wanted, str) and (mark := _joiner(goal)):
        yield from _for_one(sample, wanted.partition(mark)[0], Goal(goal.hints, rule=goal.rule))
    elif isinstance(wanted, list) and not goal.kept.get("table"):
        yield from _for_list(sample, wanted, goal)
    else:
        yield from _for_one(sample, wanted, goal)


def _for_list(sample: Sample, wanted: list[Any], goal: Goal) -> Iterator[Guess]:
    members = [member for member in wanted if not is_empty(member)]
    for member in members[:1] + members[1:][-1:]:
        for cost, spec in _for_one(sample, member, goal):
            yield cost, spec if "clean" in goal.kept else spec | {"many": True}
    if "clean" not in goal.kept and all(isinstance(member, str) for member in wanted):
        for mark in _SEPARATORS if len(wanted) > 1 else ",":
            for cost, spec in _for_one(sample, f"{mark} ".join(wanted), goal):
                yield cost + 0.8, spec | {"clean": {"split": mark}}
    if any(isinstance(member, dict) for member in wanted) and not goal.kept:
        for cost, spec in _for_one(sample, wanted, Goal(goal.hints, {"table": True})):
            yield cost, spec if "json" in spec else spec | {"table": True}


def _joiner(goal: Goal) -> str | None:
    """The mark with which the kept cleaners join several matches into one text."""
    for cleaner in goal.kept.get("clean", ()):
        if cleaner == "join" or (isinstance(cleaner, dict) and "join" in cleaner):
            return " " if cleaner == "join" else str(cleaner["join"] or " ")
    return None


def _for_one(sample: Sample, value: Any, goal: Goal) -> Iterator[Guess]:
    target, scope = Target(value, goal, sample.document), sample.scope
    if isinstance(scope, HtmlNode):
        return in_html.guesses(scope.node, target)
    if isinstance(scope, XmlNode):
        return in_data.xml_guesses(scope, target)
    return in_data.guesses(scope.content(), target)


def _right(spec: dict[str, Any], samples: list[Sample], goal: Goal, needed: int) -> frozenset[int]:
    """The samples that a guess gets right; none, as soon as they cannot be enough."""
    right: list[int] = []
    for index, (scope, document, wanted) in enumerate(samples):
        if len(right) + len(samples) - index < needed:
            break
        if goal.agrees(goal.read(spec, scope, document), wanted):
            right.append(index)
    return frozenset(right if len(right) >= needed else ())


def _ambiguity(
    spec: dict[str, Any], samples: list[Sample], right: frozenset[int], goal: Goal
) -> float:
    """A cost for being right only because the value comes first among other matches."""
    if spec.get("many"):
        return 0.0
    if "following-sibling" in spec.get("xpath", ""):
        # The links beside one label are a list, and its first member is no chance match.
        spec = spec | {"xpath": re.sub(r"(?<=\[1\])//a$", "", spec["xpath"])}
    ambiguities = []
    for index in sorted(right)[:_ORIGINS]:
        found = goal.read(spec, *samples[index][:2], many=True)
        others = len({repr(one) for one in found}) - 1 if isinstance(found, list) else 0
        listed = isinstance(samples[index].wanted, list)
        ambiguities.append(0.0 if listed or others < 1 else min(0.9 + 0.6 * math.log2(others), 3.5))
    # Samples that share one value are no more proof than one sample.
    is_unproven = len({repr(samples[index].wanted) for index in right}) == 1 < len(right)
    return (1 + 0.5 * is_unproven) * sum(ambiguities) / len(ambiguities)
