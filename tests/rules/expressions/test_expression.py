"""What an expression gives, what it refuses, and where it stops."""

import pytest

from crawlerhub.rules.expressions.expression import Expression
from crawlerhub.rules.expressions.runtime import NoValue, Runaway, Setting

VALUES = {
    "cents": 1250,
    "price": "12",
    "name": "Oak Lamp",
    "none_": None,
    "blank": "",
    "tags": ["b", None, "a"],
    "no_tags": [],
    "row": {"a": {"b": 2}, "gone": None},
    "docs": [{"day": "2024-03-04", "url": "/a"}, {"day": "2024-03-05", "url": "/b"}],
    "code": "{{ 7 * 7 }} ${cents}",
    "名称": "茶",
}


def value(text, **setting):
    expression = Expression(text)
    expression.check_filters()
    return expression.evaluate(VALUES, Setting(**setting))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cents / 100", 12.5),
        ("cents // 100 * 2 - -1", 25),
        ("2 ** 3 + 7 % 4", 11),
        ("(cents / 3) | round(2)", 416.67),
        ("'board' if 'lamp' in name | lower else 'other'", "board"),
        ("'a' if none_ == 'x' else 'b'", "b"),
        ("'only' if cents < 0", None),
        ("1 < cents <= 1250 and 'z' not in name", True),
        ("name ~ ' ' ~ cents ~ ' ' ~ true", "Oak Lamp 1250 true"),
        ("name ~ (none_ or '') ~ (' x' if none_ else '')", "Oak Lamp"),
        ("none_ or blank or 'last'", "last"),
        ("[none_ | default(1), blank | default(2), 0 | default(3)]", [1, 2, 0]),
        ("[none_ is none, row.x is defined, row.a is not none]", [True, False, True]),
        ("row.a.b + row['a']['b']", 4),
        ("row.x.y or row.items or row.gone or 'nothing'", "nothing"),
        ("[tags[-1], tags[9], name[:3], tags[2:]]", ["a", None, "Oak", ["a"]]),
        ("tags | join('+')", "b+a"),
        ("tags | upper", ["B", None, "A"]),
        ("tags | map('upper') | compact | sort", ["A", "B"]),
        ("no_tags | length", 0),
        ("docs | selectattr('day', 'eq', '2024-03-05') | map(attribute='url') | list", ["/b"]),
        ("name | map({'Oak Lamp': {'id': 1}})", {"id": 1}),
        (r"name | sub('\b(\w)\w*', '\1.')", "O. L."),
        (r"name | regex('(\w+)$')", "Lamp"),
        (r"'a\nb' | split('\n')", ["a", "b"]),
        ("name.split(' ')[0].lower().replace('o', '0')", "0ak"),
        ("name is startingwith('Oak') and cents is even", True),
        ("'%05d' | format(cents)", "01250"),
        ("'-' * 3", "---"),
        ("price | as_number * 2", 24),
        ("'1.250,5' | as_number('de')", 1250.5),
        ("name | as_number or 0", 0),
        ("'4 March 2024' | as_date", "2024-03-04"),
        ("'yes' | as_bool", True),
        ("""'{"a": [1, 2]}' | json('a[-1]')""", 2),
        ("name | to_base64 | base64", "Oak Lamp"),
        ("dict(a=range(3))", {"a": [0, 1, 2]}),
        ("code ~ '!'", "{{ 7 * 7 }} ${cents}!"),
        ("名称 ~ '😀'", "茶😀"),
        ("[name + '!', tags[:1] + [1], cents + 0.5]", ["Oak Lamp!", ["b", 1], 1250.5]),
        ("[docs[0].values() | join(','), row.keys() | count]", ["2024-03-04,/a", 2]),
        ("['dict' in row.keys(), row.a.items() | first]", [False, ["b", 2]]),
        ("[{'p': 9}, {'p': 200}, {}] | selectattr('p', '<', 100) | list", [{"p": 9}]),
        ("docs | selectattr('items') | list", []),
        ("[row] | map(attribute='a.clear') | list", [None]),
        ("docs | map(attribute='size', default=0) | list", [0, 0]),
        ("'one two three' | truncate(9, leeway=0)", "one..."),
        ("row.a | tojson(indent=1)", '{\n "b": 2\n}'),
        ("'2024-03-01T12:00:00-08:00' > '2024-03-01T15:00:00+00:00'", True),
        ("'2024-03-01T16:00:00+01:00' == '2024-03-01T15:00:00Z'", True),
    ],
)
def test_an_expression_gives_its_value(text, expected):
    assert repr(value(text)) == repr(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("none_ ~ 'x'", "needs `none_`"),
        ("'x' ~ blank", "needs `blank`"),
        ("'x' ~ blank | upper", "needs `blank`"),
        ("row.gone ~ 'x'", "is empty"),
        ("tags[1] ~ 'x'", "is empty"),
        ("(name | as_number) ~ 'x'", "is empty"),
        ("none_ / 100", "needs `none_`"),
        ("blank / 100", "needs `blank`"),
        ("none_ * 2", "needs `none_`"),
        ("none_ | int", "needs `none_`"),
        ("none_ | string", "needs `none_`"),
        ("none_ | upper", "needs `none_`"),
        ("'%s' | format(none_)", "needs `none_`"),
        ("name | suffix(none_)", "needs `none_`"),
        ("none_ < '2024'", "needs `none_`"),
        ("none_ in 'None'", "needs `none_`"),
        ("price > 100", "compares text with a number"),
        ("price * 2", "needs numbers"),
        ("price + 1", "needs numbers"),
        ("price + price", "needs numbers"),
        ("blank + price", "needs `blank`"),
        ("price is gt(100)", "compares text with a number"),
        ("[{'p': '9'}] | selectattr('p', 'gt', 100) | list", "compares text with a number"),
        ("tags | map('string') | list", "is empty"),
        ("cents / 0", "unable to calculate"),
        ("name | shift('1d')", "needs an ISO 8601 date"),
        ("[tags] | map(attribute='clear') | list", "no data"),
    ],
)
def test_an_expression_that_cannot_be_right_gives_no_value_and_says_why(text, cause):
    with pytest.raises(NoValue, match=cause):
        value(text)


@pytest.mark.parametrize(
    "text",
    [
        "'x' * 10**9",
        "[[1] * 10000] * 10000",
        "[[[1] * 1000] * 1000] * 1000 ~ ''",
        "range(10**9) | list",
        "[range(100000)] * 1000",
        "'%1000000000d' | format(1)",
        "[1] | batch(10**10, 0)",
        "('x' * 10**6) | replace('x', 'x' * 10**6)",
        "('x' * 10**6).replace('x', 'x' * 10**6)",
        "range(100000) | join('x' * 10**6)",
        "range(100000) | prefix('x' * 10**6)",
        "range(100000) | select('in', range(100000)) | list",
        "[1] | batch(10000, fill_with=range(100000)) | string",
        "[[1]] | tojson(indent=9 * 10**9)",
        "([{'x' * 10**7: 1}] * 100000) | tojson",
        "[{'a': range(100000)}.values()] * 100000",
        "dates('0001-01-01', '9999-12-31')",
        "dates('2000-01-01', '2040-01-01', '1s')",
    ],
)
def test_a_runaway_expression_is_stopped(text):
    with pytest.raises(Runaway):
        value(text)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("cents +", "unexpected the end"),
        ("1 }} {{ 2", "more than one expression"),
        ("tags.append(1)", r"no method \.append"),
        ("row.clear()", r"no method \.clear"),
        ("row['clear']()", "can be called"),
        ("open('/etc/passwd')", "no function open"),
        ("debug()", "no function debug"),
        ("name | lowr", "no filter `lowr`. Did you mean `lower`"),
        ("row | attr('clear')", "no filter `attr`"),
        ("tags | map('nope')", "no filter `nope`"),
        ("name | replace('a')", r"written replace\(old, new\)"),
        ("tags | map('zip', range(9))", "passes no arguments"),
        ("name is nice", "no test `nice`"),
        ("(" * 900 + "1" + ")" * 900, "nested too deeply"),
        ("1 + " * 600 + "1", "longer than 2,000"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_refused_before_anything_runs(text, problem):
    with pytest.raises(ValueError, match=problem):
        Expression(text).check_filters()


def test_python_attributes_are_out_of_reach():
    assert value("[row.__class__, name.__class__, tags.__len__]") == [None, None, None]


def test_a_result_shares_nothing_with_the_input():
    value("row")["a"]["b"] = 0
    assert VALUES["row"]["a"] == {"b": 2}


BERLIN = {"timezone": "Europe/Berlin"}


@pytest.mark.parametrize(
    ("text", "setting", "expected"),
    [
        ("'2024-03-01' | shift('-7d')", {}, "2024-02-23"),
        ("'2024-01-31' | shift('1mo')", {}, "2024-02-29"),
        ("'2024-02-29' | shift('-1y2mo')", {}, "2022-12-29"),
        ("'2024-03-01' | shift('+1h30m')", {}, "2024-03-01T01:30:00"),
        ("'2024-03-30T12:00:00+01:00' | shift('1d')", BERLIN, "2024-03-31T12:00:00+02:00"),
        ("'2024-03-30T12:00:00+01:00' | shift('24h')", BERLIN, "2024-03-31T13:00:00+02:00"),
        ("'2024-03-30T12:00:00+09:00' | shift('1d')", BERLIN, "2024-03-31T12:00:00+09:00"),
        ("'2024-03-04' | format_date('%d/%m/%Y')", {}, "04/03/2024"),
        ("'1970-01-02' | format_date('unix')", {}, 86_400),
        ("'1970-01-02' | format_date('unix')", BERLIN, 82_800),
        ("dates('2023-12-30', '2024-01-01')", {}, ["2023-12-30", "2023-12-31", "2024-01-01"]),
        (
            "dates('2023-12-31', '2024-02-01', '1mo')",
            {},
            ["2023-12-01", "2024-01-01", "2024-02-01"],
        ),
        ("dates('2023-12-31', '2024-01-01T08:00:00', '1y')", {}, ["2023-01-01", "2024-01-01"]),
        ("dates('2024-01-03', '2024-01-16', '1w')", {}, ["2024-01-03", "2024-01-10"]),
        ("dates('2024-02-10', '2024-01-20', '1mo')", {}, ["2024-02-01", "2024-01-01"]),
        ("dates('2024-01-05', '2024-01-05', '1mo') | format_date('%Y/%m')", {}, ["2024/01"]),
        ("'4.3.2024 18:30' | as_datetime", BERLIN, "2024-03-04T18:30:00+01:00"),
    ],
)
def test_dates_follow_the_calendar_and_the_zone(text, setting, expected):
    assert value(text, **setting) == expected
