"""However a rule is damaged, it either works or is refused with a file and a line."""

import json
import random
from itertools import islice

from crawlerhub.errors import RuleError
from crawlerhub.rules import Bundle, load
from crawlerhub.rules.yaml.reader import parse

ROUNDS = 120
WHOLE = """\
params: {base: 'http://a.test', n: 2}
start:
  - ${base}/{1..${n}}
  - {url: '${base}/?c=${c}', for: {c: [x]}, carry: {c: '${c}'}, form: {a: b}, to: p}
  - file: u.csv
scope: {hosts: a.test, allow: x, ignore_params: s, max_depth: 1}
fetch: {delay: 1, encoding: gbk, headers: {A: b}, proxies: 'http://b.test', render: {scroll: 2}}
login: {url: '${base}/in', form: {a: '${secret.A}'}, check: a}
locale: de
timezone: UTC
schedule: 0 6 * * *
expect: {fill: {a: 5%}}
pages:
  p:
    match: x
    key: a
    revisit: 1d
    fields:
      a: [h1, {xpath: //b, regex: (.), json: a, clean: [lower], as: int}]  # a comment
    follow: {each: li, css: a, carry: {d: b}, distinct: d, url: '/${value}', method: GET}
    next: {param: n, merge: a}
"""
JUNK = [None, "", " ", 0, -1, 1.5, 10**30, True, "${", "${n}", "${x}", "\0", "é/..", "(", "*"]
JUNK += [[], [None], [[]], [1], {}, {"": None}, {"a": {"b": []}}, "9" * 5000, "\ud800"]


def works(name: str, text: str) -> bool:
    try:
        rule = load(Bundle("t", name, {name: text, "u.csv": "http://a.test/"}))
    except RuleError as error:
        assert (error.file, bool(error.line)) == (name, True), text
        return False
    for link in islice(rule.start_links(), 5):
        rule.refusal(link.url)
        assert all((rule.key(link), rule.signature(link.page), rule.columns)), text
    return True


def places(data):
    for key, part in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(part, dict | list):
            yield from places(part)


def test_a_slip_of_the_keyboard_never_gives_a_traceback():
    chance, outcomes = random.Random(1), set()
    for _ in range(ROUNDS):
        at = chance.randrange(len(WHOLE))
        slip = chance.choice(["", *"\n\t :-#'\"[]{},&*!|>%@?\\"])
        outcomes.add(works("t.yaml", WHOLE[:at] + slip + WHOLE[at + chance.randrange(3) :]))
    assert outcomes == {True, False}


def test_a_value_of_the_wrong_kind_never_gives_a_traceback():
    chance, outcomes, whole = random.Random(1), set(), parse(WHOLE, "t.yaml")
    for _ in range(ROUNDS):
        data = whole.data()
        holder, key = chance.choice(list(places(data)))
        holder[key] = chance.choice(JUNK)
        outcomes.add(works("t.json", json.dumps(data)))
    assert outcomes == {True, False}
