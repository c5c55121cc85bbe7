import json

import pytest

from crawlerhub.extract.documents.structured.jsonld import BROKEN
from tests.extract.helpers import items_of, run, value_of

SOUP = {"@type": "Recipe", "name": "汤"}
SCRIPT = {"type": "application/ld+json"}
pytestmark = pytest.mark.parametrize("key", ["jsonld", "structured"])


def script(text):
    return f'<script type="application/ld+json">{text}</script>'


def streamed(stream, size=40):
    pieces = (stream[start : start + size] for start in range(0, len(stream), size))
    return "".join(f"<script>self.__next_f.push({json.dumps([1, p])})</script>" for p in pieces)


@pytest.mark.parametrize(
    ("members", "read"),
    [
        ('"a":"A 12" pan"', {"a": 'A 12" pan'}),
        ('"a":"size 12""', {"a": 'size 12"'}),
        ('"a":"the "best", note: "buy""', {"a": 'the "best", note: "buy"'}),
        ('"a":"the "best", truly"', {"a": 'the "best", truly'}),
        ('"a":"<a href="/x">y</a>"', {"a": '<a href="/x">y</a>'}),
        ('"a":"["new"] pan"', {"a": '["new"] pan'}),
        ('"a":["12" pan", "lid"]', {"a": ['12" pan', "lid"]}),
        ('"a":"x"\n"b":1\n"c":[{"d":"y"}{"d":2}]', {"a": "x", "b": 1, "c": [{"d": "y"}, {"d": 2}]}),
        ('"a":["x",],"b":{"c":"y",},', {"a": ["x"], "b": {"c": "y"}}),
        ('"a":"x", // The price.\n"b":/* ] */1', {"a": "x", "b": 1}),
        ('a:\'x "y"\',b:"z",c:1', {"a": 'x "y"', "b": "z", "c": 1}),
        (r'"a":"it\'s 1\2 \x26 C:\dir"', {"a": r"it's 1\2 & C:\dir"}),
        ('"a":"x" + "y"', {"a": "xy"}),
        ('"gtin":0123456', {"gtin": "0123456"}),
        ('"a":,"b":19,99,"c":InStock,"d":1 299', dict.fromkeys("abcd")),
        ('"a":"no end, "b":"x"', {"a": None}),
        ('"a":["x" "y"]', {"a": [None]}),
    ],
)
def test_slips_are_mended_and_the_rest_is_null(key, members, read):
    found = value_of({key: "Product"}, script(f'{{"@type":"Product",{members},"sku":"A1"}}'))
    assert found == {"@type": "Product", **read, "sku": "A1"}


@pytest.mark.parametrize(
    "text",
    [
        "<!-- {A} {B} -->",
        "//<![CDATA[\n[{A},{B},]\n//]]>",
        "/* [schema] */ {A},{B};",
        "{A}}\n{B}",
    ],
)
def test_several_objects_are_found_among_wrappers(key, text):
    for name in "AB":
        text = text.replace(f"{{{name}}}", json.dumps({"@type": "Product", "name": name}))
    assert value_of({key: "Product", "json": "name", "many": True}, script(text)) == ["A", "B"]


def test_a_script_may_be_escaped_as_html(key):
    assert value_of({key: "Recipe"}, script(json.dumps(SOUP).replace('"', "&quot;"))) == SOUP


def test_a_missing_bracket_is_noted_and_not_guessed(key):
    body = script('{"@type":"Product","name":"Pan","brand":{"name":"Acme","sku":"A1"}')
    extraction = run({"fields": {"a": {key: "Product"}, "b": {key: "Product"}}}, body)
    assert items_of(extraction) == [{"a": None, "b": None}]
    assert extraction.notes == {BROKEN: 1}


def test_what_next_js_pushes_comes_last_and_only_once(key):
    def pushed(data):
        entry = json.dumps([0, SCRIPT | {"children": json.dumps(data)}])
        return f"<script>(self.__next_s=self.__next_s||[]).push({entry})</script>"

    stew = SOUP | {"name": "Stew"}
    body = pushed(stew) + pushed(stew) + pushed(SOUP) + script(json.dumps(SOUP))
    assert value_of({key: "Recipe", "many": True}, body) == [SOUP, stew]


def test_a_react_stream_is_joined_and_its_long_texts_are_filled_in(key):
    long = json.dumps(SOUP | {"name": "茶"}, ensure_ascii=False, indent=1)
    elements = [
        ["$", "$L3", None, SCRIPT | {"dangerouslySetInnerHTML": {"__html": text}}]
        for text in ("$1a", json.dumps(SOUP))
    ]
    stream = f':HL["/a.css"]\n1a:T{len(long.encode()):x},{long}2:{json.dumps(elements)}\n'
    assert value_of({key: "Recipe", "json": "name", "many": True}, streamed(stream)) == ["茶", "汤"]


def test_a_long_run_of_escaped_quotes_is_read_in_one_pass(key):
    assert value_of({key: "Recipe"}, script('\\"' * 200_000 + json.dumps(SOUP))) == SOUP


def test_a_reference_to_a_bare_value_stays_as_it_is(key):
    soup = SOUP | {"image": {"@id": "#i"}}
    assert value_of({key: "Recipe"}, script(json.dumps([soup, {"@id": "#i", "@value": 1}]))) == soup
