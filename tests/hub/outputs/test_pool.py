import threading

import pytest

from crawlerhub.hub.outputs.pool import Pool


def cursor(dataset, **columns):
    """By default, it has a target of its own, which took its last batch."""
    names = {"dataset": dataset, "id": str(dataset), "label": str(dataset)}
    return names | {"sent": 1.0, "due": 0, "failures": 0} | columns


@pytest.mark.parametrize(
    ("columns", "threads"),
    [
        ({"id": "one target"}, 4),
        ({"label": "one host"}, 16),
        ({"failures": 1}, 8),
        ({"sent": None}, 28),
        ({}, 32),
    ],
)
def test_outputs_that_hang_get_only_their_share_of_the_threads(columns, threads):
    thawed, worked = threading.Event(), []

    def work(one):
        thawed.wait()
        worked.append(one["dataset"])
        return False

    pool, before = Pool(work), set(threading.enumerate())
    pool.offer([cursor(number, **columns) for number in range(100)])
    started = [one for one in set(threading.enumerate()) - before if one.name == "delivery"]
    thawed.set()
    assert len(started) == threads
    assert pool.wait(60)
    assert sorted(worked) == list(range(100))
