import pytest

from crawlerhub.errors import RuleError
from tests.extract.helpers import extractor_for


def compile_(expression):
    return extractor_for({"fields": {"a": "b", "c": {"expr": expression}}})


@pytest.mark.parametrize(
    ("expression", "told"),
    [
        ("a | shift('7x')", "`shift` cannot take '7x': needs a length of time"),
        ("a | shift(length=7)", "needs a length of time"),
        ("a | regex('(')", "`regex` cannot take '(': missing )"),
        ("a | sub('(', a)", "missing )"),
        ("a | as_date('xx-nope')", "unknown locale"),
        ("a | as_number(locale='xx')", "unknown locale"),
        ("a | json('b[')", "`json` cannot take 'b['"),
        ("a | format_date('YYYY-MM-DD')", "'%Y-%m-%d'"),
        ("[a] | map('nth', 'x')", "`nth` cannot take 'x'"),
        ("dates(a, a, '1h')", "a step of whole days"),
    ],
)
def test_a_constant_argument_that_could_never_work_is_refused(expression, told):
    with pytest.raises(RuleError) as caught:
        compile_(expression)
    assert told in caught.value.problem


@pytest.mark.parametrize(
    "expression",
    [
        "a | shift(a) | shift('-2000y') | format_date('unix')",
        "a | regex('(b)') | as_date('zh-TW') | as_int(none)",
        "a | split(',') | nth(-1) | map({'b': 1}) | json('b.0')",
        "dates(a, a, step='1mo')",
    ],
)
def test_other_arguments_load(expression):
    assert compile_(expression)
