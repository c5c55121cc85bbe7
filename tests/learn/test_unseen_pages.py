"""A rule that is learned from the first pages must hold on those that differ from them."""

import pytest

from tests.learn.helpers import items, rule_of
from tests.learn.test_examples import learn_from

PEOPLE = ["Ada Lovelace", "Bo Chen", "Cy Young", "Di Moreno"]
PRESSES = ["Acme Press", "Borealis", "Cold Spring Books", "Dover"]
DATES = ["June 29, 2010", "May 1, 1999", "March 12, 2021", "July 4, 1976"]


def check(name, bodies, values, examples):
    """Learn from the first pages, assert that the rule is right on all, and return it."""
    bodies = [f"<title>Shop</title><h1>Page</h1><div>Menu</div>{body}" for body in bodies]
    learned = learn_from(bodies, [{name: value} for value in values[:examples]])
    assert not learned.misses
    rule = rule_of(learned.rule)
    assert [items(rule, body)[0][name] for body in bodies] == values, learned.rule
    return learned.rule


@pytest.mark.parametrize("examples", [1, 2, 3])
@pytest.mark.parametrize(
    "layout",
    [
        "<div>{press}<br>{date}</div>",
        "<div class=facts>Paperback<br>{press}<br>{date}<br>In stock</div>",
        "<div class=facts><a href=/press>{press}</a><br>{date}</div>",
        "<p class=facts>{press} {date}</p>",
        "<p class=facts>{press} | {date}</p>",
        "<p class=facts>{date} - {press}</p>",
    ],
)
def test_a_rule_never_quotes_a_neighbouring_value(layout, examples):
    bodies = [layout.format(press=p, date=d) for p, d in zip(PRESSES, DATES, strict=True)]
    rule = check("date", bodies, DATES, examples)
    assert not any(word in rule for word in ("Acme", "Press", "Borealis", "Books"))


def test_a_neighbour_that_every_example_shares_is_not_quoted():
    presses = ["Acme Press"] * 3 + ["Dover"]
    bodies = [f"<div>{press}<br>{who}</div>" for press, who in zip(presses, PEOPLE, strict=True)]
    assert "Acme" not in check("author", bodies, PEOPLE, 3)


@pytest.mark.parametrize("examples", [1, 3])
@pytest.mark.parametrize("person", ["{}", "<a href=/who>{}</a>"])
def test_a_director_who_is_also_a_producer_is_found_by_the_right_label(person, examples):
    def film(directors, producers):
        cells = (", ".join(map(person.format, names)) for names in (producers, directors))
        return "<table><tr><td>Produced by:<td>{}<tr><td>Directed by:<td>{}</table>".format(*cells)

    bodies = [
        film([PEOPLE[0], "Eli Rich"], ["Judy Hoff", PEOPLE[0]]),
        film([PEOPLE[1]], ["Max Park", PEOPLE[1]]),
        film([PEOPLE[2]], [PEOPLE[2]]),
        film([PEOPLE[3], "Al Day"], ["Judy Hoff"]),
    ]
    rule = check("director", bodies, PEOPLE, examples)
    assert "Directed by" in rule
    assert "Judy" not in rule


@pytest.mark.parametrize("examples", [1, 2])
@pytest.mark.parametrize("first", ["red-kettle", "kettle", "red_kettle"])
def test_a_number_in_a_slug_is_found_without_the_slug_s_words(first, examples):
    slugs, skus = [first, "mug", "2-litre-jug"], ["1589", "77", "20456"]
    links = (f"/kitchen/{slug}-{sku}.html" for slug, sku in zip(slugs, skus, strict=True))
    rule = check("sku", [f"<link rel=canonical href={link}>" for link in links], skus, examples)
    assert "kettle" not in rule


@pytest.mark.parametrize("examples", [1, 2, 3])
@pytest.mark.parametrize(
    "labels",
    [
        ["Director", "Director", "Director", "Directors"],
        ["Director", "Directors", "Director", "Directors"],
        ["Countries", "Countries", "Countries", "Country"],
    ],
)
@pytest.mark.parametrize(
    ("frame", "row"),
    [
        ("<table>{}</table>", "<tr><th>{}:<td>{}"),
        ("<dl>{}</dl>", "<dt>{}:<dd>{}"),
        ("<p>{}</p>", "<b>{}:</b> {}<br>"),
        ("<div>{}</div>", "<div><h4>{}:</h4> <a href=/x>{}</a></div>"),
        ("<ul>{}</ul>", "<li>{}: {}"),
    ],
)
def test_a_label_is_found_in_the_singular_and_the_plural(frame, row, labels, examples):
    bodies = [
        frame.format(row.format("Year", 1999) * (1 + (n > 2)) + row.format(label, PEOPLE[n]))
        for n, label in enumerate(labels)
    ]
    lacking = frame.format(row.format("Year", 1999) + row.format("Director of music", "Eve"))
    check("who", [*bodies, lacking], [*PEOPLE, None], examples)


def test_labels_that_differ_among_the_examples_go_before_a_position_that_they_share():
    rows = ["<tr><td>Year:<td>1999"] * 3 + ["<tr><td>Year:<td>1999<tr><td>Pages:<td>12"]
    labels = ["Author:", "Written by:", "Author:", "Written by:"]
    parts = zip(rows, labels, PEOPLE, strict=True)
    check("author", ["<table>{}<tr><td>{}<td>{}</table>".format(*one) for one in parts], PEOPLE, 3)


@pytest.mark.parametrize(
    "layout",
    [
        "<table><tr><th>Author<td>{}</table>",
        "<p><b>Author:</b> {} <br><b>Series:</b> <a href=/s>Tales</a></p>",
        "<p class=author>{}</p>",
    ],
)
def test_the_first_of_several_links_is_read_and_so_is_a_value_with_no_link(layout):
    cells = [f"<a href=/a>{name}</a>" for name in PEOPLE[:3]] + [PEOPLE[3]]
    cells[2] += ", <a href=/b>Eve</a>"
    check("author", [layout.format(cell) for cell in cells], PEOPLE, 2)


@pytest.mark.parametrize(
    ("row", "values"),
    [
        ("<li>{}", ["Height: 6-5", "Height: 6-11", "Height: 7-0"]),
        ("<li>{}", ["(505) 266-0550", "(702) 214-3500", "(212) 555-0100"]),
        ("<li>{}", ["16 city / 21 hwy", "30 city / 38 hwy", "9 city / 14 hwy"]),
        ("<li><a href=/genre/7>{}</a>", ["Drama", "Comedy", "Film noir"]),
        ("<li style='color: red'>{}", ["Drama", "Comedy", "Film noir"]),
        ("<li><i><b>Kind:</b></i><li><u></u><p>{}", ["Drama", "Comedy", "Film noir"]),
    ],
)
def test_an_optional_row_does_not_shift_a_value_that_has_no_name(row, values):
    before = ["<li><a href=/>Home</a>"] * 2 + ["<li><a href=/>Home</a><li><a href=/n>New</a>"]
    rows = (start + row.format(value) for start, value in zip(before, values, strict=True))
    check("value", [f"<ul>{one}<li>End</ul>" for one in rows], values, 2)


def test_a_labelled_value_is_found_beside_a_long_text():
    text = "We are looking for someone. " * 100
    bodies = [f"<div><b>Contact:</b> {name}<br><b>About:</b> {text}</div>" for name in PEOPLE]
    check("contact", bodies, PEOPLE, 1)


def test_a_name_in_the_title_may_hold_the_mark_that_ends_it():
    names = ["Alien", "Heat", "Tron - Legacy"]
    bodies = [f"<title>{name} - Film Shop</title>" for name in names]
    rule = rule_of(learn_from(bodies, [{"name": name} for name in names[:2]]).rule)
    assert [items(rule, body)[0]["name"] for body in bodies] == names


def test_a_second_way_that_agrees_on_the_examples_serves_another_layout():
    row = "<dl><dt>{}<dd class={}>{}</dl>"
    ways = [("Maker", "brand"), ("Maker", "brand"), ("Made by", "brand"), ("Maker", "other")]
    bodies = [row.format(*way, press) for way, press in zip(ways, PRESSES, strict=True)]
    check("brand", [*bodies, row.format("Year", "other", 1999)], [*PRESSES, None], 2)


def test_an_id_that_is_made_of_the_value_is_not_relied_on():
    bodies = [f"<h2 id={press.replace(' ', '_')}>{press}</h2>" for press in PRESSES]
    check("publisher", bodies, PRESSES, 1)


@pytest.mark.parametrize("id_", ["author_{}", "list_ctl{}_lblWho"])
def test_an_id_is_used_without_its_number(id_):
    numbers = ["101", "102", "103", "104"] if "author" in id_ else ["01", "02", "03", "04"]
    cells = (
        f"<span id={id_.format(n)}>{name}</span>" for n, name in zip(numbers, PEOPLE, strict=True)
    )
    bodies = ["<span>New</span>" * (1 + (n > 2)) + cell for n, cell in enumerate(cells)]
    check("author", bodies, PEOPLE, 3)


RESULTS = [{"name": f"Thing {word}", "price": f"${n + 3}.50"} for n, word in enumerate("abcdef")]


@pytest.mark.parametrize("examples", [1, 2])
@pytest.mark.parametrize(
    ("first", "other"), [("result ad", "result"), ("ad result", "result"), ("featured", "")]
)
def test_first_rows_with_a_class_of_their_own_give_all_rows(first, other, examples):
    row = "<li class='{}'><h3>{name}</h3><b>{price}</b>"
    rows = (row.format(first if n < 2 else other, **one) for n, one in enumerate(RESULTS))
    body = f"<ul><li>Home<li>Help</ul><main><ul>{''.join(rows)}</ul></main>"
    learned = learn_from([body], [RESULTS[:examples]])
    assert items(rule_of(learned.rule), body) == RESULTS, learned.rule


def test_rows_of_another_class_stay_out():
    row = "<li class={}><h3>{name}</h3><b>{price}</b>"
    rows = [row.format("result", **one) for one in RESULTS]
    rows.insert(3, row.format("advert", name="Buy", price="$1.00"))
    body = f"<ul>{''.join(rows)}</ul>"
    assert items(rule_of(learn_from([body], [RESULTS[:2]]).rule), body) == RESULTS


@pytest.mark.parametrize("examples", [1, 2])
@pytest.mark.parametrize(
    "frame", ["<div id=results>{rows}</div>", "<div class={0}><div class={1}>{rows}</div></div>"]
)
@pytest.mark.parametrize(
    "row",
    [
        "<div class={2}><h3>{name}</h3><b>{price}</b></div>",
        "<div class={2}><span class={3}>{name}</span><span class={4}>{price}</span></div>",
    ],
)
def test_rows_whose_classes_are_renamed_on_each_page_are_found_by_structure(frame, row, examples):
    bodies = []
    for names in (
        "kQzQQm jBIZYo aFuqVthKK xRtWq9 hLPdxO",
        "WvxpUprm fhWVEu zGnKBkPq Qi5iSY tFeaYX",
        "pVrzNP KpxkPp bvbZOZxw cUtmLq dZZIhg",
    ):
        rows = "".join(row.format(*names.split(), **one) for one in RESULTS)
        menu = "<div><div><a href=/>Home</a></div><div><a href=/h>Help</a></div></div>"
        bodies.append(menu + frame.format(*names.split(), rows=rows))
    rule = learn_from(bodies, [RESULTS[:2]] * examples).rule
    assert [items(rule_of(rule), body) for body in bodies] == [RESULTS] * 3, rule


def test_a_css_module_s_name_is_used_without_its_hash():
    ends = ["3xKp9", "3xKp9", "Zq81w", "a1B2c"]
    rows = zip(ends, PEOPLE, strict=True)
    bodies = [f"<div class=Card_author__{end}>{name}</div>" for end, name in rows]
    assert "[class*=Card_author__]" in check("author", bodies, PEOPLE, 2)
