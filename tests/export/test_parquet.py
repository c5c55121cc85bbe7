import io
import json
import os
import sys
import tracemalloc
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlerhub.errors import UsageError
from crawlerhub.export import columns_of, export, parquet, path_and_format, write
from crawlerhub.rules import Bundle, load

RULE = """\
pages:
  list:
    follow: {css: a, to: product, carry: {rank: {css: b, as: int}}}
  product:
    fields:
      name: h1
      price: {css: .price, as: number}
      sold: [{css: .sold, as: bool}, {css: .gone, as: bool}]
      day: {css: time, as: date}
      at: {css: time, as: datetime, timezone: Europe/Oslo}
      local: {css: time, as: datetime}
      sizes: {css: li, as: int, many: true}
      cents: {css: .price, as: int, helper: true}
      label: {css: .price, as: int, then: "value ~ ' kr'"}
      offers:
        css: .offer
        many: true
        fields: {shop: b, until: {css: time, as: date}, hint: {css: i, helper: true}}
"""
COLUMNS = columns_of(load(Bundle("t", "t.yaml", {"t.yaml": RULE})))
TYPES = {
    "rank": pa.int64(),
    "name": pa.string(),
    "price": pa.float64(),
    "sold": pa.bool_(),
    "day": pa.date32(),
    "at": pa.timestamp("us", "UTC"),
    "local": pa.timestamp("us"),
    "sizes": pa.list_(pa.int64()),
    "label": pa.string(),
    "offers": pa.list_(pa.struct({"shop": pa.string(), "until": pa.date32()})),
    "_url": pa.string(),
    "_page": pa.string(),
}


def written(items, columns=COLUMNS):
    stream = io.BytesIO()
    assert write(iter(items), stream, columns, "parquet") == len(items)
    return pq.ParquetFile(stream).read()


def column(values, name="v"):
    found = written([{name: value} for value in values])[name]
    return found.type, found.to_pylist()


@pytest.mark.parametrize("items", [[], [{"price": 3, "sizes": [], "offers": [{}]}]])
def test_the_rule_gives_the_types_that_no_value_shows(items):
    assert written(items).schema == pa.schema(TYPES)


@pytest.mark.parametrize(
    ("values", "type_", "read"),
    [
        ([1, None, -(2**63)], pa.int64(), None),
        ([1, 2.5], pa.float64(), None),
        ([True, False], pa.bool_(), None),
        (["007", "", "2024-02-30", "2024-03-01"], pa.string(), None),
        (["2024-03-01T10:00:00.123456789Z"], pa.string(), None),
        (["0001-01-01T00:00:00+01:00"], pa.string(), None),
        ([1, 2**63], pa.decimal128(38), [Decimal(1), Decimal(2**63)]),
        (["2024-03-01"], pa.date32(), [date(2024, 3, 1)]),
        (["2024-03-01T10:30:00"], pa.timestamp("us"), [datetime(2024, 3, 1, 10, 30)]),
        (
            ["2024-03-01T10:00:00+01:00", "2024-03-01T09:00Z"],
            pa.timestamp("us", "UTC"),
            [datetime(2024, 3, 1, 9, tzinfo=UTC)] * 2,
        ),
        ([[], [1, None], None, [0.5]], pa.list_(pa.float64()), None),
        (
            [{"a": 1}, None, {"b": ["2024-03-01"]}],
            pa.struct({"a": pa.int64(), "b": pa.list_(pa.date32())}),
            [{"a": 1, "b": None}, None, {"a": None, "b": [date(2024, 3, 1)]}],
        ),
    ],
)
def test_values_give_the_type_where_the_rule_does_not(values, type_, read, caplog):
    assert column(values) == (type_, read or values)
    assert not caplog.messages


@pytest.mark.parametrize(
    ("values", "read"),
    [
        ([1, "n/a", None], ["1", "n/a", None]),
        ([True, 1], ["true", "1"]),
        ([0.5, 2**53 + 1], ["0.5", "9007199254740993"]),
        ([10**38], [str(10**38)]),
        (["a", ["a", "é"]], ["a", '["a","é"]']),
        ([{}], ["{}"]),
        (["\ud83d"], ["\\ud83d"]),
    ],
)
def test_values_that_share_no_type_are_text_with_a_warning(values, read, caplog):
    assert column(values) == (pa.string(), read)
    assert "The column 'v' is written as text" in caplog.text


def test_a_misfit_makes_text_of_its_own_field_only(caplog):
    _, read = column([[{"a": 1, "b": 1}], [{"a": 2, "b": "x"}]])
    assert read == [[{"a": 1, "b": "1"}], [{"a": 2, "b": "x"}]]
    assert caplog.messages == [
        "The column 'v[].b' is written as text, because it holds: numbers, text."
    ]


@pytest.mark.parametrize(
    ("name", "values", "read", "warned"),
    [
        ("price", ["£5", 6], ["£5", "6"], True),
        ("price", [2**53 + 1], None, False),
        ("rank", [1.5], None, False),
        ("day", ["1 March", "2024-03-01"], None, True),
        ("at", ["2024-03-01T10:00:00", "2024-03-01T10:00:00+01:00"], None, True),
        ("local", ["2024-03-01T10:00:00Z"], [datetime(2024, 3, 1, 10, tzinfo=UTC)], False),
        ("sizes", [3], None, False),
    ],
)
def test_values_that_the_rule_does_not_declare_are_kept(name, values, read, warned, caplog):
    assert column(values, name)[1] == (read or values)
    assert bool(caplog.messages) == warned


def test_a_type_and_a_key_may_come_after_many_row_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "BATCH_BYTES", 100)
    monkeypatch.setattr(parquet, "GROUP_BYTES", 200)
    export([*[{"n": 1}] * 100, {"n": 0.5, "late": True}], tmp_path / "a.parquet", ["_url"])
    with pq.ParquetFile(tmp_path / "a.parquet") as file:
        assert file.num_row_groups > 1
        assert file.read().to_pydict() == {
            "n": [1] * 100 + [0.5],
            "late": [None] * 100 + [True],
            "_url": [None] * 101,
        }


def test_objects_keyed_by_data_are_json():
    values = [{str(n): n} for n in range(201)]
    assert [json.loads(text) for text in column(values)[1]] == values


def test_deep_values_can_be_read_back():
    [read] = column([json.loads("[" * 150 + "]" * 150)])[1]
    while isinstance(read, list):
        [read] = read
    assert read == "[" * 134 + "]" * 134


def test_too_many_columns_are_refused_and_the_old_file_stays(tmp_path):
    (path := tmp_path / "a.parquet").write_text("old")
    with pytest.raises(UsageError, match="at most 2,000 columns"):
        export(({str(n): n} for n in range(2001)), path, [])
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | st.text("a1\0é"),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["", "a", "A", "a.b"]), inner),
    max_leaves=6,
)


def same(read, value):
    if isinstance(read, dict):
        return value.keys() <= read.keys() and all(same(read[key], value.get(key)) for key in read)
    if isinstance(read, list):
        return all(same(*pair) for pair in zip(read, value, strict=True))
    if isinstance(read, str) and not isinstance(value, str):
        read = json.loads(read)
    return read == value and isinstance(read, bool) == isinstance(value, bool)


@given(st.lists(JSON, min_size=1, max_size=4))
def test_any_values_can_be_read_back(values):
    assert same(column(values)[1], values)


def test_a_pipe_can_be_written_to():
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as stream:
        write([{"n": 1}], stream, [], "parquet")
    with os.fdopen(reading, "rb") as stream:
        assert pq.ParquetFile(io.BytesIO(stream.read())).read().to_pylist() == [{"n": 1}]


def test_one_batch_is_in_memory_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "BATCH_BYTES", 100_000)
    written([{"text": "warm"}])
    tracemalloc.start()
    try:
        export(({"text": f"{n:20000}"} for n in range(300)), tmp_path / "a.parquet", [])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 300 * 20_000 / 3


def test_a_missing_extra_is_named_before_any_work(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(UsageError, match=r"pip install 'crawlerhub\[parquet\]'"):
        path_and_format("a.parquet")
