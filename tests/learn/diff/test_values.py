from crawlerhub.learn.diff import diff
from crawlerhub.learn.diff.values import MOST_LISTED
from tests.learn.helpers import SITE, rule_of, stored

BODIES = [
    "<li><b>a</b><i>1</i><u>1</u><li><b>b</b><i>2</i><u>3</u><a href=/x>x</a>",
    "<li><b>c</b><i>4</i><li><b>d</b><u>5</u>",
]
PAGE = {"each": "li", "fields": {"name": "b", "size": "i"}}


def counts(**edit):
    old, new = (rule_of({"pages": {"page": page}}) for page in (PAGE, PAGE | edit))
    found = diff(old, new, stored(old, BODIES, BODIES))
    assert found.pages == 2
    return {one.name: (one.changed, one.appeared, one.vanished) for one in found.fields}, found


def test_each_field_counts_what_changes_appears_and_vanishes_with_an_example_of_each():
    numbers, found = counts(fields={"name": "b", "size": "u"})
    assert numbers == {"size": (1, 1, 1)}
    assert set(found.fields[0].examples) == {
        (f"{SITE}/p/0", "2", "3"),
        (f"{SITE}/p/1", "4", None),
        (f"{SITE}/p/1", None, "5"),
    }


def test_the_same_rule_or_another_key_changes_nothing():
    assert counts()[0] == counts(key="name")[0] == {}


def test_rows_links_and_failures_are_counted_too():
    assert counts(where="i")[0] == {"name": (0, 0, 1), "(items)": (0, 0, 1)}
    assert counts(follow="a")[0] == {"(links)": (0, 1, 0)}
    assert counts(fail_if="a")[0]["(failures)"] == (0, 1, 0)


def test_a_default_stands_for_a_missing_value():
    def numbers(old, new):
        old, new = (rule_of({"pages": {"page": PAGE | {"fields": {"n": n}}}}) for n in (old, new))
        [found] = diff(old, new, stored(old, BODIES, BODIES)).fields
        return found.changed, found.appeared, found.vanished

    good, mistyped = ({"css": css, "default": "none"} for css in ("b", "bb"))
    assert numbers(good, mistyped) == numbers("b", ["bbb", mistyped]) == (0, 0, 4)
    assert numbers(mistyped, good) == numbers("bb", mistyped) == (0, 4, 0)
    assert numbers(mistyped, mistyped | {"default": "?"}) == (4, 0, 0)


def test_values_are_listed_up_to_a_limit_and_counted_beyond_it():
    old, new = (rule_of({"pages": {"page": PAGE | edit}}) for edit in ({}, {"where": "u"}))
    bodies = ["".join(f"<li><b>{n}</b>" for n in range(MOST_LISTED + 5))]
    found = diff(old, new, stored(old, bodies, bodies)).fields[0]
    assert (found.vanished, len(found.listed["vanished"])) == (MOST_LISTED + 5, MOST_LISTED)
