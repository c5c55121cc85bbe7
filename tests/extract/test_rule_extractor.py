from pathlib import Path

import pytest
from ruamel.yaml import YAML

from crawlerhub.extract import rule_extractor
from tests.extract.helpers import items_of, links_of, run

CASES = [
    pytest.param(case, id=f"{path.stem}: {case['name']}")
    for path in sorted(Path(__file__).with_name("cases").glob("*.yaml"))
    for case in YAML(typ="safe").load(path)
]


@pytest.mark.parametrize("case", CASES)
def test_a_page_gives_its_right_result(case):
    body = case["page"].encode(case.get("charset", "utf-8"))
    extraction = run(case["rule"], body, case.get("type", "text/html"), **case.get("top", {}))
    if "failure" in case:
        assert (extraction.failure or "").startswith(case["failure"])
        return
    assert items_of(extraction) == case.get("items", [])
    assert links_of(extraction) == case.get("links", [])
    assert extraction.notes == case.get("notes", {})


def test_a_panic_in_a_library_fails_only_its_page(monkeypatch):
    class Panic(BaseException):
        pass

    def panic(*_):
        raise Panic("index out of range")

    monkeypatch.setattr(rule_extractor, "Document", panic)
    assert "index out of range" in run({"fields": {"x": "p"}}, "<p>a").failure
