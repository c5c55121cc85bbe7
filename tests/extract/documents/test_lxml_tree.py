"""lexbor and lxml give the same values, on markup that is as broken as chance can make it."""

from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from crawlerhub.extract import CompiledValue, Document
from crawlerhub.extract.selectors.query import Query, css
from crawlerhub.rules.schema.models import Value as Spec
from tests.extract.helpers import page_of, value_of

TAGS = ["div", "p", "b", "a", "li", "table", "td", "br"]
ATTRIBUTES = ["", " class=x", " class='y X'", " id=i", " title", " title=' t '"]
PIECES = [
    *(f"<{tag}{attribute}>" for tag, attribute in product(TAGS, ATTRIBUTES)),
    *(f"</{tag}>" for tag in TAGS * 3),
    *["one", " two\n", "&amp;", "中", " ", "<!--c-->", "<script>a<b</script>"] * 4,
]
TESTS = ["", "", "", ".x", "#I", "[title]", ":first-child", ":nth-child(2)", ":not(.y)", ":has(b)"]
COMPOUNDS = [tag + test for tag, test in product(TAGS, TESTS)] + ["*", ".x", "[title]"] * 10
READS = [{}, {"html": True}, {"attr": "title"}, {"remove": "b"}, {"table": True}]

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def document_of(random):
    html = random.choice(["", "<!doctype html>"]) + "".join(random.choices(PIECES, k=60))
    return Document(page_of(html))


def values(document, **spec):
    """A value on the whole page, and in many of its elements as rows."""
    value = CompiledValue(Spec.model_validate(spec))
    return [value(row, document) for row in [document.root, *document.root.select(css("div, b"))]]


@seeded
@given(st.randoms(use_true_random=True))
def test_css_gives_the_same_value_in_either_engine(random):
    document = document_of(random)
    for _ in range(25):
        compounds = random.choices(COMPOUNDS, k=random.randint(1, 2))
        selector = random.choice([" ", " > ", " + ", " ~ "]).join(compounds)
        pseudo = random.choice(["", "", "::attr(title)", "::text"]) if selector != "*" else ""
        quick, slow = f"{selector}{pseudo}", f"{selector}:contains(''){pseudo}"
        assert Query(quick).native and not Query(slow).native
        steps = {"many": random.random() < 0.5, **({} if pseudo else random.choice(READS))}
        expected = values(document, css=quick, **steps)
        assert values(document, css=slow, **steps) == expected, (quick, document.source)


@seeded
@given(st.randoms(use_true_random=True))
def test_xpath_sees_the_tree_that_css_sees(random):
    document = document_of(random)
    for parent, child in product(random.sample(TAGS, 3), ["*", "b", "p"]):
        steps = {"many": True, **random.choice(READS)}
        by_css = values(document, css=f"{parent} > {child}", **steps)[0]
        assert values(document, xpath=f"//{parent}/{child}", **steps)[0] == by_css


def test_the_copy_keeps_the_text_on_both_sides_of_a_processing_instruction():
    spec = {"xpath": "//p[not(@*)]/text()", "many": True}
    assert value_of(spec, "<p>one<?php x ?>two<b></b>three<?x?>four") == [
        *("one", "two", "three", "four")
    ]
