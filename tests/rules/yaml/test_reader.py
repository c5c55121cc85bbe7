import pytest

from crawlerhub.errors import RuleError
from crawlerhub.rules.yaml.reader import parse


def refusal(text: str, file: str = "t.yaml") -> RuleError:
    with pytest.raises(RuleError) as caught:
        parse(text, file)
    return caught.value


@pytest.mark.parametrize(
    "written", ["2024-03-04", "01234", "1.10", "1e3", "0x1F", "1_000", "12:30", "no", "+49", ".inf"]
)
def test_text_that_resembles_a_date_or_number_stays_as_written(written):
    assert parse(f"a: {written}", "t.yaml").data() == {"a": written}


def test_plain_numbers_keep_their_type_and_keys_are_text():
    data = parse("a: [1, -2.5, true, null, '1']\n404: x\ntrue: y\ndefault: 1.50", "t.yaml").data()
    assert data == {"a": [1, -2.5, True, None, "1"], "404": "x", "true": "y", "default": 1.5}


def test_anchors_and_merge_keys_share_values():
    data = parse("a: &base {x: 1, y: 2}\nb: {y: 3, <<: *base}\nc: *base", "t.yaml").data()
    assert (data["b"], data["c"]) == ({"x": 1, "y": 3}, {"x": 1, "y": 2})


def test_json_may_hold_tabs_escapes_and_any_character():
    root = parse('{\n\t"名": "\\ud83d\\ude00\\/\x7f\u2028",\n\t"n":1e3\n}', "t.json")
    assert root.data() == {"名": "😀/\x7f\u2028", "n": 1000}
    assert root.nearest(("n",)).line == 3


@pytest.mark.parametrize(
    ("text", "file", "line", "told"),
    [
        ("a: 1\nb: 2\na: 3", "t.yaml", 3, "duplicate key: `a` is already on line 1"),
        ('{"a": 1,\n"a": 2}', "t.json", 2, "duplicate key"),
        ('{"a": 1,\n}', "t.json", 2, "not valid JSON"),
        ("a: 1\nb: !!python/name:os.getcwd", "t.yaml", 2, "tags"),
        ('{"a": [1,]}', "t.json", 1, "no comma before"),
        ('{"a": 1\n// two\n}', "t.json", 2, "no comments"),
        ('{"a"：1}', "t.json", 1, "JSON has no ："),
        ("\n", "t.json", 2, "empty"),
        ("a: !include other.yaml", "t.yaml", 1, "tags"),
        ("a: &a [*a]", "t.yaml", 1, "no finished anchor"),
        ("a: 1\n---\nb: 2", "t.yaml", 2, "one YAML document"),
        ("a: 1\nb: \x07", "t.yaml", 2, "U+0007"),
        ('a: "\\UFFFFFFFF"', "t.yaml", 1, "cannot be read"),
        ("%YAML 1.9\n---\na: 1", "t.yaml", 1, "cannot be read"),
        ("# nothing", "t.yaml", 1, "empty"),
        ("- a", "t.yaml", 1, "`pages:`"),
        ("a: {{b}}", "t.yaml", 1, "quote"),
        pytest.param("a: " + "[" * 100_000, "t.yaml", 1, "40 levels", id="deep YAML"),
        pytest.param("[" * 100_000, "t.json", 1, "40 levels", id="deep JSON"),
    ],
)
def test_an_unreadable_document_is_refused_at_its_line(text, file, line, told):
    found = refusal(text, file)
    assert (found.file, found.line) == (file, line)
    assert told in found.problem


def test_an_alias_bomb_is_refused_before_it_is_written_out():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    assert "50,000 values" in refusal("\n".join(["a0: &a0 x", *levels])).problem
