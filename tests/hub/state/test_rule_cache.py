"""The hub loads a rule once, however many tasks it has, and keeps a bounded amount of them."""

import pytest

from crawlerhub.hub.state import rule_cache
from crawlerhub.rules import Clock, load
from tests.hub.driver import bundle


@pytest.fixture
def loads(monkeypatch):
    """Counts the loads. They all give one rule, to save time."""
    rule, calls = load(bundle(params={"city": "A", "day": "${today}"})), []
    monkeypatch.setattr(rule_cache, "load", lambda *args: calls.append(args) or rule)
    return calls


@pytest.fixture
def get(local_hub):
    local_hub.publish(bundle(params={"city": "A", "day": "${today}"}))
    cache, read = local_hub.context.rules, local_hub.context.database.read
    return lambda datasets, now=0: read(
        lambda tx: [cache.get(tx, "shop", 1, f'{{"city":"{n}"}}', Clock(now)) for n in datasets]
    )


def test_a_thousand_datasets_that_take_turns_are_loaded_once(get, loads):
    get(range(1000))
    get(range(1000))
    assert len(loads) == 1000


def test_the_runs_of_one_dataset_push_out_their_own_past_and_no_other(get, loads):
    get([1])
    for now in [*range(10), 9, 0]:
        get([2], now)
    get([1])
    assert len(loads) == 12


def test_large_rules_push_out_the_one_that_was_used_longest_ago(get, loads, monkeypatch):
    monkeypatch.setattr(rule_cache, "_BYTES", 60 * 2**20)
    get([1, 2, 3, 4, 5, 1])
    assert len(loads) == 6
