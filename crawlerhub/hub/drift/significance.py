"""Tells a collapse from chance and from ordinary change."""

import math

from crawlerhub.hub.drift.measures import Counts

SHARE = 1 / 2  # of the usual share of items that fill a field, or of pages that give anything
AMOUNT = 1 / 3  # of the usual items or links on a page
_FEWEST_LOST = 5
_FEWEST_SAMPLED = 3
# How seldom chance alone may give such counts. Runs that read only a few pages come often.
_CHANCE, _CHANCE_IN_SAMPLE = 0.01, 0.0001


def is_low(usual: Counts, now: Counts) -> bool:
    return _few_give(usual, now) or (usual.amount > 0 and now.rate <= AMOUNT * usual.rate)


def in_whole_run(usual: Counts, now: Counts, always_there: bool) -> bool:
    """`always_there`: what has never been missing counts as lost even on a single page."""
    if not is_low(usual, now):
        return False
    if not now.some and always_there and usual.some >= usual.base:
        return True
    return _few_give(usual, now) and _chance(usual, now) < _CHANCE


def of_amount(usual: Counts, now: Counts) -> bool:
    """For items and links in a whole run. Smaller pages that hold as much in all are no loss."""
    lost = usual.amount - now.amount
    return now.rate <= AMOUNT * usual.rate and lost >= (_FEWEST_LOST if now.amount else 2)


def in_sample(usual: Counts, now: Counts) -> bool:
    enough = now.base >= _FEWEST_SAMPLED and _few_give(usual, now)
    return enough and _chance(usual, now) < _CHANCE_IN_SAMPLE


def _few_give(usual: Counts, now: Counts) -> bool:
    return usual.some > 0 and now.some * usual.base <= SHARE * usual.some * now.base


def _chance(usual: Counts, now: Counts) -> float:
    """Chernoff's bound on so few giving anything, which is exact when none does."""
    share = (usual.some + 0.5) / (usual.base + 1)  # a small baseline proves less
    seen = now.some / now.base
    if seen >= share:
        return 1.0
    gap = sum(a * math.log(a / b) for a, b in ((seen, share), (1 - seen, 1 - share)) if a)
    return math.exp(-now.base * gap)
