"""Proposes a new selector for a field, by finding its last good values on the new pages."""

import json
from typing import Any, NamedTuple

from crawlerhub.learn.repair.findings import EXAMPLES, FINDING_KEYS
from crawlerhub.learn.search import candidates
from crawlerhub.learn.search.candidates import Candidate, Sample, is_absence
from crawlerhub.learn.search.costs import words
from crawlerhub.learn.search.rows import Record
from crawlerhub.learn.search.targets import Goal, bare, equal
from crawlerhub.rules import Rule, is_empty
from crawlerhub.rules.yaml.writer import short

_BROKEN = 1 / 4  # A field is broken if it has lost this share of its last good values.
# A new selector must give this share of the lost values, and not all: the site may have changed
# some. Fewer will do if the values are long, since only short ones match by chance, as a price may
# match its list price.
_AGREEING, _AGREEING_IF_LONG = 2 / 3, 0.4
_LONG = 20  # A value of this many characters is long.
# A new selector may miss this share of the lost values although their pages still show them.
_OVERLOOKED = 0.12
_UNEXPLAINED = 0.04  # It may miss this share in a way that no change of the value explains.
_WORTH = 8.0  # A selector may cost this much more in return for being right on all samples.
_PLAIN = 3.2  # A selector may cost at most this if only one distinct value supports it.


class Case(NamedTuple):
    """One page or row on which a field is judged."""

    sample: Sample  # The sample wants the last good value.
    got: Any  # The rule gives this now.
    others: Record  # These are the last good values of the item's other fields.


class Proposal(NamedTuple):
    """A new value for a broken part of a rule, and the evidence for it or against any."""

    new: Any  # It is None if no replacement is safe to propose.
    evidence: str
    examples: list[tuple[str, Any]]


def choices(spec: Any) -> list[Any]:
    return spec if isinstance(spec, list) else [spec]


def goal_for(name: str, spec: Any, rule: Rule) -> Goal:
    """The goal of repairing a field: keep all its steps but those that say where the value is."""
    steps: dict[str, Any] = {}
    for choice in reversed(choices(spec)):
        steps |= choice if isinstance(choice, dict) else {"css": choice}
    kept = {key: step for key, step in steps.items() if key not in FINDING_KEYS}
    places = [steps.get(key, "") for key in ("css", "xpath", "label", "json")]
    # The last word of a selector names the value, and the others its surroundings.
    hints = words(" ".join([name, *(place.rpartition(" ")[2] for place in places)]))
    old = {"regex": steps["regex"]} if "regex" in steps else {}
    return Goal(hints, kept, old, rule, frozenset({"attr", "regex", "remove"} - steps.keys()))


def is_emptied(cases: list[Case], goal: Goal) -> bool:
    had = [case for case in cases if not is_absence(case.sample.wanted, goal)]
    lost = sum(_is_blank(case.got, goal) for case in had)
    return lost > 0 and lost >= _BROKEN * len(had)


def is_misread(cases: list[Case], goal: Goal) -> bool:
    """Whether the field reads another part of the page, and not values that have changed."""
    had = [case for case in cases if not is_absence(case.sample.wanted, goal)]
    wrong = [case for case in had if not goal.agrees(case.got, case.sample.wanted)]
    if len(wrong) < max(2, len(had) / 2):
        return False
    if _variety(case.got for case in wrong) == 1 < _variety(case.sample.wanted for case in wrong):
        return True
    strange = [
        case
        for case in wrong
        if any(equal(case.got, other) for other in case.others.values())
        or not _akin(case.got, case.sample.wanted)
    ]
    return len(strange) >= max(3, 0.8 * len(wrong))


def _akin(one: Any, other: Any) -> bool:
    """Whether two values may be one field's before and after a change.

    A changed price is still a number, and a text that an item pipeline has trimmed is still a part.
    """
    texts = [bare(str(value)) for value in (one, other)]
    if all(sum(map(str.isdigit, text)) >= len(text) / 2 for text in texts):
        return True
    return texts[0] in texts[1] or texts[1] in texts[0]


def _is_blank(value: Any, goal: Goal) -> bool:
    parts = (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    )
    return is_absence(value, goal) or (parts is not None and all(map(is_empty, parts)))


def _variety(values: Any) -> int:
    return len({json.dumps(value, sort_keys=True) for value in values})


def propose(spec: Any, cases: list[Case], goal: Goal) -> Proposal:
    working = [one for one in cases if _works(one, goal)]
    # A value that the old selector still gives says nothing of the new layout.
    open_cases = [one for one in cases if not _works(one, goal)]
    lost = sum(not is_absence(case.sample.wanted, goal) for case in open_cases)
    if len(working) > 1 and any(is_absence(one.sample.wanted, goal) for one in open_cases):
        open_cases = [one for one in open_cases if not is_absence(one.sample.wanted, goal)]
    candidate = _search(spec, [case.sample for case in open_cases], goal)
    if candidate is None:
        return Proposal(None, f"none of its {_values(lost)} is on the new pages", [])
    right = [
        open_cases[index]
        for index in sorted(candidate.right)
        if not is_absence(open_cases[index].sample.wanted, goal)
    ]
    if objection := _objection(candidate, right, open_cases, goal):
        return Proposal(None, objection, [])
    new = _with_old(candidate.spec, spec, [case.sample for case in working + right], goal)
    evidence = f"gives {len(right)} of the {_values(lost)} that the rule has lost"
    evidence += "; the others have changed or gone" * (len(right) < lost)
    examples = [(case.sample.document.url, case.sample.wanted) for case in right[:EXAMPLES]]
    return Proposal(short(new), evidence, examples)


def _values(count: int) -> str:
    return f"{count} last good value{'s' * (count != 1)}"


def _works(case: Case, goal: Goal) -> bool:
    return not is_absence(case.sample.wanted, goal) and goal.agrees(case.got, case.sample.wanted)


def _search(spec: Any, samples: list[Sample], goal: Goal) -> Candidate | None:
    """The best candidate with the field's `remove` or without, since that may be outdated too."""
    goals = [goal]
    for choice in choices(spec)[:1]:
        if isinstance(choice, dict) and "remove" in choice:
            kept = goal.kept | goal.old | {"remove": choice["remove"]}
            goals.insert(0, Goal(goal.hints, kept, rule=goal.rule))
    found = (candidates.best(samples, one, _WORTH / len(samples)) for one in goals)
    return max(filter(None, found), key=lambda candidate: len(candidate.right), default=None)


def _objection(
    candidate: Candidate, right: list[Case], cases: list[Case], goal: Goal
) -> str | None:
    """Why the best selector may be right only by chance."""
    given = [goal.read(candidate.spec, *case.sample[:2]) for case in cases]
    pairs = list(zip(cases, given, strict=True))
    lost = [(case, got) for case, got in pairs if not is_absence(case.sample.wanted, goal)]
    missed = [(case, got) for case, got in lost if not goal.agrees(got, case.sample.wanted)]
    long = {text for case in right if len(text := str(case.sample.wanted)) >= _LONG}
    if len(right) < (_AGREEING_IF_LONG if len(long) >= 5 else _AGREEING) * len(lost) - 0.01:
        return f"no selector gives more than {len(right)} of its {_values(len(lost))}"
    overlooked = sum(
        _presence(case.sample, goal)
        for case, got in missed
        if not candidates.is_edit(case.sample.wanted, got)
    )
    if overlooked > _OVERLOOKED * len(lost) or candidate.unexplained > _UNEXPLAINED * len(lost):
        overlooked = max(round(overlooked), candidate.unexplained)
        return f"the best selector misses {overlooked} values that are still on their pages"
    extra = [got for case, got in pairs if is_absence(case.sample.wanted, goal)]
    if sum(not _is_blank(got, goal) for got in extra) > max(1, len(extra) / 3):
        return "the best selector also gives values where the field had none"
    if rival := _rival(lost):
        return f"the best selector reads {rival}, which often has the same value"
    if _variety(case.sample.wanted for case in right) == 1:
        is_plain = candidate.cost <= _PLAIN and not candidate.ambiguity and len(missed) < 2
        if not is_plain or (
            len(str(right[0].sample.wanted)) < candidates.DISTINCTIVE and candidate.cost > 1
        ):
            return "only one value speaks for the best selector, and that may be chance"
    return None


def _presence(sample: Sample, goal: Goal) -> float:
    """How surely a value is still on its page in its own right, and not as a mere mention."""
    wanted = sample.wanted
    if len(str(wanted)) < candidates.DISTINCTIVE or (
        isinstance(wanted, list) and not candidates.is_shown(sample)
    ):
        return 0
    if not any(goal.unlike.isdisjoint(guess) for _, guess in candidates.guesses(sample, goal)):
        return 0
    # A number counts for half, since an old price may be shown beside the new one.
    return 0.5 if isinstance(wanted, int | float) else 1


def _rival(pairs: list[tuple[Case, Any]]) -> str | None:
    """The name of another field whose values the selector gives more often than this field's."""
    for name in pairs[0][0].others:
        apart = [
            (equal(got, other), equal(got, case.sample.wanted))
            for case, got in pairs
            if not is_empty(other := case.others.get(name)) and other != case.sample.wanted
        ]
        if sum(theirs for theirs, _ in apart) > sum(ours for _, ours in apart):
            return name
    return None


def _with_old(new: dict[str, Any], old: Any, samples: list[Sample], goal: Goal) -> Any:
    """The new value, with the old one as a fallback if some pages still have the old layout."""

    def count(spec: Any) -> int:
        return sum(goal.agrees(goal.read(spec, *one[:2]), one.wanted) for one in samples)

    def joined(specs: list[Any]) -> list[Any]:
        """The fallbacks with a default only on the last: an earlier one would hide the rest."""
        *first, last = specs
        return [*(_without_default(one) for one in first), last]

    options = [new, joined([*choices(old), new]), joined([new, *choices(old)])]
    counts = [count(option) for option in options]
    # One page proves nothing: the old selector may have met the same value by chance.
    enough = 1 if len(samples) < 10 else 2
    return options[counts.index(max(counts))] if max(counts) - counts[0] >= enough else new


def _without_default(spec: Any) -> Any:
    return (
        {k: step for k, step in spec.items() if k != "default"} if isinstance(spec, dict) else spec
    )
