"""Decides whether low counts are a collapse, or only chance or ordinary change."""

import math

from crawlerhub.hub.drift.measures import Counts

# Counts are low when the share of pages or items that give anything falls to this part of the
# usual.
SHARE = 1 / 2
# They are also low when the items or links on a page fall to this part of the usual.
AMOUNT = 1 / 3
_FEWEST_LOST = 5
_FEWEST_SAMPLED = 3
# Low counts are a collapse if chance would give them less often than this. The bound for samples is
# stricter, because runs that read only a few pages come often and would raise false alarms.
_CHANCE, _CHANCE_IN_SAMPLE = 0.01, 0.0001


def is_low(usual: Counts, now: Counts) -> bool:
    return _few_give(usual, now) or (usual.amount > 0 and now.rate <= AMOUNT * usual.rate)


def in_whole_run(usual: Counts, now: Counts, always_there: bool) -> bool:
    """Whether the counts of a run that has read every page are a collapse.

    With `always_there`, what has never been missing counts as lost even on a single page.
    """
    if not is_low(usual, now):
        return False
    if not now.some and always_there and usual.some >= usual.base:
        return True
    return _few_give(usual, now) and _chance(usual, now) < _CHANCE


def of_amount(usual: Counts, now: Counts) -> bool:
    """Whether a whole run gave far fewer items or links.

    Spreading them over more pages is no loss.
    """
    lost = usual.amount - now.amount
    return now.rate <= AMOUNT * usual.rate and lost >= (_FEWEST_LOST if now.amount else 2)


def in_sample(usual: Counts, now: Counts) -> bool:
    enough = now.base >= _FEWEST_SAMPLED and _few_give(usual, now)
    return enough and _chance(usual, now) < _CHANCE_IN_SAMPLE


def _few_give(usual: Counts, now: Counts) -> bool:
    return usual.some > 0 and now.some * usual.base <= SHARE * usual.some * now.base


def _chance(usual: Counts, now: Counts) -> float:
    """Chernoff's bound on the chance that so few give anything. It is exact when none does."""
    # The share is smoothed, because a small baseline proves less.
    share = (usual.some + 0.5) / (usual.base + 1)
    seen = now.some / now.base
    if seen >= share:
        return 1.0
    gap = sum(a * math.log(a / b) for a, b in ((seen, share), (1 - seen, 1 - share)) if a)
    return math.exp(-now.base * gap)
