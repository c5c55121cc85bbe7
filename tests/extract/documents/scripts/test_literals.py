import json

import pytest

from crawlerhub.extract.documents.data.json_text import find_json
from tests.extract.helpers import run


def same(found, expected):
    return json.dumps(found) == json.dumps(expected)  # It tells 1 from 1.0 and from true.


@pytest.mark.parametrize(
    ("written", "value"),
    [
        (".5", 0.5),
        ("-.5", -0.5),
        ("+2", 2),
        ("1e3", 1000),
        ("15e-1", 1.5),
        ("1.0", 1.0),
        ("0x1f", 31),
        ("0xe", 14),
        ("0b11", 3),
        ("017", 15),
        ("019", 19),
        ("1_000", 1000),
        ("12n", 12),
        ("9007199254740993", 9007199254740993),
        ("!0", True),
        ("!1", False),
        ("True", True),
        ("(3)", 3),
        (r"'\x26\u00e9\u{1F600}\ud83d\ude00\0\101\v\'\/\q'", "&é😀😀\0A\v'/q"),
        ("'a\\\nb'", "ab"),
        (r"'C:\users'", r"C:\users"),
        ("`a, 'b' $ }`", "a, 'b' $ }"),
        ("'<scr' + \"ipt>\" + 1", "<script>1"),
        ("/* ] } ' */ 1 // ] \"\n", 1),
        ("new Date(1709632800000)", "2024-03-05T10:00:00.000Z"),
        ("new Date('2024-03-05 10:00')", "2024-03-05 10:00"),
        (r"""JSON.parse('{\x22a\x22:"it\'s \\"x\\""}')""", {"a": 'it\'s "x"'}),
        ("JSON.parse(decodeURIComponent('%5B%22%E8%8C%B6%22%5D'))", ["茶"]),
        ("[1,,2,]", [1, None, 2]),
        ("{1:1, 0x10:2, 名:3, ['k']:4, [k]:5}", {"1": 1, "16": 2, "名": 3, "k": 4}),
        ("{max-width:1, @type:2}", {"max-width": 1, "@type": 2}),
        ("{a, f(){}, get g(){return 1}, b:1}", {"a": None, "f": None, "g": None, "b": 1}),
        ("{a:1, ...more, b:2}", {"a": None, "b": 2}),
        ("{price:1,299.00, b:2}", {"price": None, "b": 2}),
    ],
)
def test_a_literal_has_its_value(written, value):
    assert same(find_json(f"x={{a:[0,{written},2],z:1}};"), {"a": [0, value, 2], "z": 1})


@pytest.mark.parametrize(
    "written",
    [
        "void 0",
        "undefined",
        "NaN",
        "-Infinity",
        "price",
        "shop.price",
        "f(1, 2)",
        "60*60",
        "1+2",
        "1+2+'a'",
        "'a'+b",
        "'a'+'b'.length",
        "'4'-1",
        "'a'.toUpperCase()",
        "a ? 'x' : 'y'",
        "a/2 + b/3",
        "i++ / 2",
        "[1,2].length",
        "[...more, 1]",
        "(1, 2)",
        "new Date",
        "new Date()",
        "new Date(2024, 2, 5)",
        "new Date(99999999999999999999)",
        "JSON.parse('{')",
        "JSON.parse(text)",
        "decodeURIComponent('%ff')",
        "`a${b}c`",
        "`${[1, `}${c}`]}, ]`",
        r"/[\]/,'}]\//g",
        "function(a, b){ if (a) /[)]/.test(b); return '}' }",
        "(a, b) => ({c: 1})",
        "(function(a){a=2; return a})(1)",
        "(function(a){return\nx; a})(1)",
        "0x" + "f" * 5000,
        "9" * 5000,
    ],
    ids=lambda written: written[:40],
)
def test_code_is_null_and_moves_nothing(written):
    assert find_json(f"x={{a:[0,{written},2],b:{written},z:1}};") == {
        "a": [0, None, 2],
        "b": None,
        "z": 1,
    }


@pytest.mark.parametrize(
    "text",
    [
        "//<![CDATA[\nvar p={a:1};\n//]]>",
        '<![CDATA[{"a":1}]]>',
        "<!-- hide [this]\nvar p={a:1};\n//-->",
        '<!--{"a":1}-->',
        "// var p={a:0}\n/* [old] */ var p={a:1}",
        "var t='[new] {name}', u=\"[1]\", r=/[{]/; p={a:1}",
        'window["state"]={a:1}',
        "rows[0]={a:1}",
        '":{"a":1},"b":2}',
        "JSON.parse('{a:1,}')",
        "var p='{\"a\":1}'",
        r'var p="{\"a\":1}"',
        "var q=JSON.parse(text), p={a:1}",
        "It's {\"a\":1}, isn't it",
        'https://shop.test/?d={"a":1}',
        '/*-secure-{"a":1}*/',
        "x=(function(n){return {a:n}})(1)",
        "x=(function(){let b={};b.a=1;return b}())",
        "x=((n)=>{return {a:n}})(1)",
    ],
)
def test_the_data_is_found_behind_what_is_not_data(text):
    assert find_json(text) == {"a": 1}


@pytest.mark.parametrize(
    "text", ["x={a:1,b:[2", "x={a:'1}", "x={a:[1}]", "/* p={a:1} */", "if(x){a:1}", "x={a:`1}"]
)
def test_a_cut_literal_a_comment_and_a_block_hold_no_data(text):
    assert find_json(text) is None


def test_arguments_are_filled_in_and_a_circle_is_cut():
    text = """window.__NUXT__=(function(a,b,c,d,e){b.id=a;b["x-y"]=c;b.self=b;c[0]=a;c[1]={n:d};
        return {one:b,two:c,none:e}}(7,{},Array(2),"\\u002F"));"""
    listed = [7, {"n": "/"}]
    one = {"id": 7, "x-y": listed, "self": None}
    assert find_json(text) == {"one": one, "two": listed, "none": None}


def doubling_arguments(count):
    names = ",".join(f"a{n}" for n in range(count + 1))
    body = "".join(f"a{n}.x=a{n + 1};a{n}.y=a{n + 1};" for n in range(count))
    return f"(function({names}){{{body}return a0}}({'{},' * count}1))"


@pytest.mark.parametrize(
    ("script", "failure"),
    [
        (doubling_arguments(60), "too large"),
        ("x=[" + "Array(400000)," * 1000 + "]", "too large"),
        (json.dumps([["Reactive", 1], {"a": 2}, *([n, n] for n in range(3, 60))]), "too large"),
        ('x="{a:Array(400000),a:b}";' * 1000, "too large"),
        ("x=" + "{a:" * 5000 + "}" * 5000, "nested too deep"),
    ],
    ids=["arguments", "empty arrays", "table", "strings", "depth"],
)
def test_data_that_multiplies_fails_the_page(script, failure):
    extraction = run(
        {"fields": {"a": {"css": "script", "json": "a"}}}, f"<script>{script}</script>"
    )
    assert extraction.failure.startswith(failure)


def test_json_parse_may_hold_a_plain_value():
    assert [find_json(f"x=JSON.parse('{text}')") for text in ("4.5", "mug", "")] == [
        4.5,
        None,
        None,
    ]
