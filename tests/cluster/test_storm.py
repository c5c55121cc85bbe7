"""A small storm of benchmarks/storm.py, and that its checks can fail."""

import re
import sys
from collections import namedtuple
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pytest

from tests.programs import need
from tests.projects import Process

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


@pytest.mark.slow
def test_a_fleet_ends_with_exactly_its_items_through_every_kind_of_fault(project):
    for program in ("nginx", "postgres", "redis-server"):
        need(program)
    # Few hosts keep transactions short, so that a busy machine alone makes no lease expire. With
    # this seed, no fault cuts a long freeze short.
    options = "--pages 2000 --hosts 4 --workers 2 --faults 8 --lease 10 --seed 963"
    command = [sys.executable, str(BENCHMARKS / "storm.py"), *options.split()]
    with closing(Process(command, project.folder, project.env)) as storm:
        ended = storm.wait(timeout=500)
    assert ended.status == 0, ended.out + ended.err
    assert len(set(re.findall(r"fault \d, (.+):", ended.out))) == 8


@pytest.fixture
def checks(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    return import_module("fleet.checks")


@pytest.mark.parametrize(
    ("numbers", "complaints"),
    [
        ([2, 0, 1], []),
        ([0, 1], ["lack 1 pages"]),
        ([0, 1, 1], ["lack 1 pages", "0 wrong and 1 repeated"]),
        ([0, 1, 2, None], ["1 wrong and 0 repeated"]),
    ],
)
def test_a_lost_repeated_or_wrong_item_is_found(checks, numbers, complaints):
    site = namedtuple("Site", "pages number_of")(3, lambda item: item["number"])
    said = checks.each_once(site, "Items", [{"number": number} for number in numbers])
    assert all(words in one for words, one in zip(complaints, said, strict=True))


@pytest.mark.parametrize(
    "change", [{"text": "3 für 5 € 1"}, {"port": "1"}, {"name": "4-1"}, {"name": None}, {"more": 1}]
)
def test_an_item_with_any_other_value_is_no_page_of_the_site(checks, tmp_path, change):
    need("nginx")
    site = checks.Site(tmp_path, pages=50, hosts=1)
    item = site.item(chain=3, step=1)
    assert site.number_of(item) == 31
    assert site.number_of(item | change) is None
    assert site.number_of(site.item(chain=5, step=0)) is None


def test_a_traceback_in_a_log_is_found(checks, tmp_path):
    calm, failed = (checks.Process(name, "hub", [], tmp_path) for name in ("hub-1", "hub-2"))
    calm.log.write_text("ERROR The database does not answer\n")
    failed.log.write_text("Traceback (most recent call last):\n")
    assert list(checks.clean_logs([calm, failed])) == ["hub-2.log has a traceback."]


def test_steady_growth_is_found_but_not_a_cache_that_fills_early(checks):
    member = namedtuple("Member", "name role")
    samples = {
        member("hub-1", "hub"): [min(100 + 5 * percent, 200) for percent in range(100)],
        member("worker-1", "worker"): [100 + percent / 2 for percent in range(100)],
    }
    assert list(checks.flat_memory(samples)) == ["worker-1 has grown from 120 to 150 MB."]
