"""A rule at a run's clock: its params, its start URLs, and what stays the same from day to day."""

from datetime import datetime
from textwrap import dedent

import pytest

from crawlerhub.rules import Bundle, Clock, load
from crawlerhub.rules.checks.warnings import warnings
from tests.rules.helpers import error, rule

LATE = datetime.fromisoformat("2024-02-29T23:30:00+00:00").timestamp()
DAY = 86_400
GAZETTE = """
params: {since: "${today | shift('-7d')}", label: "from ${since}", size: 5}
start:
  url: "https://a.test/list/${month | format_date('%Y/%m')}?n=${size * 2}"
  for: {month: "${dates(since, today, '1mo')}"}
pages:
  list:
    each: tr
    fields: {day: td, fee: {expr: size + 1}}
    where: {expr: day >= since}
"""


def at(text, now=LATE, last_run=None, **params):
    return load(Bundle("t", "t.yaml", {"t.yaml": dedent(text)}), params, Clock(now, last_run))


def urls(loaded):
    return [link.url.removeprefix("https://a.test") for link in loaded.start_links()]


def test_the_clock_is_read_in_the_rules_zone():
    assert urls(at(GAZETTE)) == ["/list/2024/02?n=10"]
    tokyo = at(GAZETTE + "timezone: Asia/Tokyo", last_run=LATE - DAY)
    assert urls(tokyo) == ["/list/2024/02?n=10", "/list/2024/03?n=10"]
    assert tokyo.values["now"] == "2024-03-01T08:30:00+09:00"
    assert tokyo.values["last_run"] == "2024-02-29T08:30:00+09:00"


def test_a_moving_default_names_no_dataset_and_an_override_always_does():
    assert at(GAZETTE).overridden == at(GAZETTE, LATE + DAY).overridden == {}
    assert at(GAZETTE).moving >= {"since", "label"}
    fixed = at(GAZETTE, since="2024-02-22")
    assert fixed.overridden == {"since": "2024-02-22"}
    assert not fixed.moves("pages")
    assert fixed.moves("start")


def test_a_signature_follows_the_params_of_expressions_but_not_the_clock():
    first = at(GAZETTE)
    assert first.signature("list") == at(GAZETTE, LATE + DAY).signature("list")
    assert first.signature("list") != at(GAZETTE, size="6").signature("list")
    assert first.field_signature("list", "fee") != at(GAZETTE, size="6").field_signature(
        "list", "fee"
    )


def test_a_first_run_has_no_last_run():
    text = "start: https://a.test/?after=${(last_run or '2020-01-01') | as_date}\npages: {p: {}}"
    assert urls(at(text)) == ["/?after=2020-01-01"]
    assert urls(at(text, last_run=LATE)) == ["/?after=2024-02-29"]
    assert "fallback" in error("start: https://a.test/${last_run | shift('-1d')}").problem


def test_names_that_a_rule_gives_itself_hide_the_clock():
    loaded = at(
        "params: {today: x, a-id: 7}\nstart: https://a.test/${today}/${a-id}\npages: {p: {}}"
    )
    assert urls(loaded) == ["/x/7"]
    assert not loaded.uses_clock


def test_expressions_work_wherever_params_do():
    loaded = rule("""
        params: {n: 3, word: a.b}
        start: https://a.test/{1..${n - 1}}/${word | map({'a.b':'c'})}
        scope: {max_pages: '${n * 10}', deny: '/${word | upper}/'}
    """)
    assert urls(loaded) == ["/1/c", "/2/c"]
    assert (loaded.spec.scope.max_pages, loaded.spec.scope.deny) == (30, [r"/A\.B/"])


def test_check_warns_of_a_clock_without_a_word_on_removal():
    [warning] = warnings(at(GAZETTE))
    assert warning.startswith("t.yaml:7: ")
    assert "removal: never" in warning
    assert not [*warnings(at(GAZETTE + "    removal: evidence")), *warnings(rule(""))]


@pytest.mark.parametrize(
    ("text", "line", "told"),
    [
        (
            "pages:\n p:\n  fields:\n   a: h1\n   b: {expr: aa + 1}",
            5,
            "`aa` in `aa + 1` is unknown",
        ),
        ("pages:\n p:\n  fields:\n   a: {expr: b}\n   b: h1", 4, "only those above it"),
        ("pages:\n p:\n  fields:\n   a: {expr: value}", 4, "`value` in `value` is unknown"),
        ("pages:\n p:\n  where: {expr: 1 +}", 3, "not a valid expression"),
        ("params: {a: 1}\npages:\n p:\n  where: {expr: \"'${a}'\"}", 4, "write just a"),
        ("pages:\n p:\n  where: {expr: secret.KEY}", 3, "expressions see none"),
        ("pages:\n p:\n  follow: {url: '/${secret.KEY | upper}'}", 3, "no expression"),
        ("pages:\n p:\n  follow: {url: '/${1 ~ secret.KEY}'}", 3, "expressions see none"),
        ("pages:\n p:\n  fields: {a: {request: '/x/${nope}'}}", 3, "${nope} is unknown"),
        ("pages:\n p:\n  fields: {a: {css: b, expr: url}}", 3, "contradict"),
        ("pages:\n p:\n  next: {click: button}", 3, "needs a browser"),
        ("login: {url: 'http://a.test', check: {request: /x}}", 1, "only in the values of a page"),
        ("params: {a: '${b | upper}', b: x}", 1, "only the params above it"),
        ("params: {a: \"${today | shift('soon')}\"}", 1, "needs a length of time"),
        ("params: {a: '${today | shfit(1)}'}", 1, "Did you mean `shift`?"),
        ("outputs: {jsonl: 'a-${today}.jsonl'}", 1, "leave the clock out"),
        (
            "start:\n url: http://a.test/${d}\n for: {d: \"${dates('0001-01-01', today)}\"}",
            1,
            "more than 100,000 dates",
        ),
        (
            "start:\n url: http://a.test/${d}/${n}\n"
            " for: {d: \"${dates('1900-01-01', today)}\", n: '${range(100000)}'}",
            1,
            "the limit is 10,000,000",
        ),
    ],
)
def test_a_mistake_is_named_with_its_line(text, line, told):
    found = error(text)
    assert (found.line, told in found.problem) == (line, True), found
