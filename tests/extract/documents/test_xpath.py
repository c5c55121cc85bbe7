import subprocess
import sys
from pathlib import Path

import pytest

from tests.extract.helpers import run, value_of

BODY = '<{0}><p title=" a  b "> c  d <!-- e  f --><b>g</b> h </p><script> i  j </script></{0}>'
ENGINES = ["lexbor_xpath", "lxml", "parsel"]


@pytest.mark.parametrize("root", ["html", "rss"])
@pytest.mark.parametrize(
    ("xpath", "values"),
    [
        ("//p/@title", ["a  b"]),
        ("//p/text()", ["c d", "h"]),
        ("//script/text()", ["i  j"]),
        ("//comment()", ["e f"]),
        ("concat(' ', //b, '  ')", [" g  "]),
        ("count(//p) * 2", [2]),
        ("count(//p) div 2", [0.5]),
        ("boolean(//b)", [True]),
        ("//*[re:test(text(), '^g')]", ["g"]),
        ("set:difference(//p | //b, //p)", ["g"]),
    ],
)
def test_each_kind_of_result_is_read_in_its_own_way(root, xpath, values):
    assert repr(value_of({"xpath": xpath, "many": True}, BODY.format(root))) == repr(values)


def test_an_error_quotes_the_xpath_as_it_was_written():
    failure = run({"fields": {"x": "//item[count(1)]"}}, "<rss><item/></rss>").failure
    assert failure == "bad XPath: Invalid type in //item[count(1)]"


def test_removing_an_element_from_xml_keeps_the_text_after_it():
    body = "<rss><p>a <b>b <b>c</b></b>d</p></rss>"
    assert value_of({"css": "p", "remove": "b", "html": True}, body) == "<p>a d</p>"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("selector", "imported"),
    [("h1", []), ("//h1", ["lexbor_xpath", "lxml"]), ("//h1[not(@*)]", ENGINES)],
)
def test_a_selector_imports_only_the_engines_that_it_needs(selector, imported):
    script = f"""if True:
        import sys
        from tests.extract.helpers import value_of
        value = value_of({selector!r}, "<h1>a")
        names = {{name.split(".")[-1] for name in sys.modules}}
        print(value, [name for name in {ENGINES} if name in names])
    """
    root = Path(__file__).parents[3]
    said = subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True)
    assert said == f"a {imported}\n"
