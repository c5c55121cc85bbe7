import json

import pytest

OUTPUT = {"jsonl": "logs/${task}.jsonl"}


def lines(sender):
    return [
        json.loads(line) for line in (sender.folder / "logs/shop.jsonl").read_bytes().splitlines()
    ]


def test_each_change_is_a_line(sender):
    sender.send(OUTPUT, {"name": "a", "price": 1}, {"name": "b"})
    sender.send(OUTPUT, {"name": "a", "price": 2})
    added, _, changed, removed = lines(sender)
    assert changed == {
        "change": "changed",
        "id": added["id"],
        "seq": 3,
        "task": "shop",
        "params": {},
        "run": 2,
        "page": "item",
        "key": "a",
        "item": {"name": "a", "price": 2},
        "before": {"name": "a", "price": 1},
    }
    assert (removed["change"], removed["item"]) == ("removed", {"name": "b"})


@pytest.mark.parametrize(
    ("tail", "kept"),
    [('{"cha', []), ('{"change":"' + "x" * 100_000, []), ('{"key":"z"}', ["z"])],
    ids=["short", "long", "foreign"],
)
def test_a_line_that_a_crash_has_torn_is_dropped_and_anothers_is_kept(sender, tail, kept):
    sender.send(OUTPUT, {"name": "a"})
    with (sender.folder / "logs/shop.jsonl").open("a") as file:
        file.write(tail)
    sender.send(OUTPUT, {"name": "a"}, {"name": "b"})
    assert [line["key"] for line in lines(sender)] == ["a", *kept, "b"]


@pytest.mark.parametrize("output", [{"jsonl": "link/x"}, {"sql": "sqlite:///link/x"}])
def test_a_link_does_not_lead_out_of_the_folder(sender, tmp_path_factory, output):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (sender.folder / "link").symlink_to(elsewhere)
    assert "lies outside" in sender.send(output, {"name": "a"}).error
    assert list(elsewhere.iterdir()) == []
