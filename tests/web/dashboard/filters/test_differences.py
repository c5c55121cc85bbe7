import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlerhub.web.dashboard.filters.differences import ABSENT, differences

PROSE = " ".join(f"word{n}" for n in range(200))
CHINESE = "".join(map(chr, range(0x4E00, 0x5000)))


def changed(before, after):
    (found,) = differences(before, after).shown
    signs = {"removed": "-", "added": "+"}
    return [signs[kind] + text for kind, text in found.pieces if kind in signs]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (f"{PROSE} costs 1,299.50 now", f"{PROSE} costs 1,299.90 now", ["-1,299.50", "+1,299.90"]),
        (f"cat {PROSE} walked", f"cart {PROSE} talked", ["-cat", "+cart", "-walked", "+talked"]),
        (f"{CHINESE}有货{CHINESE}", f"{CHINESE}缺货{CHINESE}", ["-有", "+缺"]),
        (f"{PROSE} end", f"{PROSE} the end", ["+the "]),
        (f"{PROSE} 👍🏻", f"{PROSE} 👍🏿", ["-👍🏻", "+👍🏿"]),
        ("a" * 999 + "b" + "a" * 999, "a" * 999 + "c" + "a" * 999, ["-b", "+c"]),
        ("a b", "a  b", ["+␣"]),
        ("a b", "a\nb", ["-␣", "+↵"]),
        ("5 kg", "5\u00a0kg", ["-␣", "+<U+00A0>"]),
        ("café", "cafe\u0301", ["-café", "+cafe<U+0301>"]),
        ("null", None, ['-"null"', "+null"]),
        ("5", 5, ['-"5"', "+5"]),
        ("http://a.test/é", "http://a.test/%C3%A9", ["-é", "+%C3%A9"]),
    ],
    ids=lambda value: str(value)[-12:],
)
def test_only_the_words_that_differ_are_marked(before, after, expected):
    assert changed(before, after) == expected


def test_lists_and_nested_values_name_the_places_that_differ():
    offers = [{"seller": f"s{n}", "price": n} for n in range(50)]
    later = [*offers[:3], *offers[4:40], {"seller": "s40", "price": None}, *offers[41:], "new"]
    found = differences({"offers": offers, "old": 1}, {"offers": later}).shown
    assert [(one.path, one.before, one.after) for one in found] == [
        (".offers[3]", offers[3], ABSENT),
        (".offers[39].price", 40, None),
        (".offers[49]", ABSENT, "new"),
        (".old", 1, ABSENT),
    ]


def test_huge_values_give_a_short_answer_that_says_what_it_leaves_out():
    huge = PROSE * 2000
    assert changed(f"a {huge} b {huge}", f"x {huge} y {huge}") == ["-a", "+x", "-b", "+y"]
    for other in (huge.replace("word7 ", "seven "), CHINESE * 5000):
        (found,) = differences(huge, other).shown
        assert found.cut
        assert sum(len(piece.text) for piece in found.pieces) < 2000
    assert differences(list(range(100_000)), list(range(0, -100_000, -1))).more


TEXTS = st.lists(st.sampled_from(["a", "b", " ", "\n", "中", "1", ".", "\u0301", "x" * 40, PROSE]))
VALUES = st.recursive(
    st.none() | st.integers(0, 2) | TEXTS.map("".join),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=8,
)


@given(VALUES, VALUES)
def test_values_that_differ_always_show_a_difference(before, after):
    if before != after:
        found = differences(before, after).shown
        assert found
        for one in found:
            assert one.before != one.after
            assert not one.pieces or {piece.kind for piece in one.pieces} != {"same"}
