"""What is in use, or counts failures, is not forgotten however much else is known."""

from dataclasses import dataclass

from crawlerhub.crawl.state import records
from crawlerhub.crawl.state.records import Recent


@dataclass(eq=False)
class Record:
    lasting: bool = False


def test_only_old_records_beyond_the_least_are_dropped_and_no_lasting_one(monkeypatch):
    recent = Recent(Record, least=3, seconds=10)
    monkeypatch.setattr(records, "monotonic", lambda: 0)
    first = [recent[key] for key in range(6)]
    assert [recent[key] for key in range(6)] == first
    first[0].lasting = True
    monkeypatch.setattr(records, "monotonic", lambda: 11)
    assert recent[5] is first[5]
    assert [key for key in (3, 4, 0, 1, 2) if recent[key] is first[key]] == [3, 4, 0]


def test_a_record_goes_once_it_has_stopped_lasting():
    recent = Recent(Record, least=1, seconds=-1)
    (record := recent["dead host"]).lasting = True
    recent["second"].lasting = record.lasting = False
    assert recent["third"] and recent["dead host"] is not record
