import json
import zlib
from dataclasses import replace

import pytest

from crawlerhub.extract import Page, RuleExtractor
from crawlerhub.extract.base.result import answer_key
from crawlerhub.extract.base.saved import context_of
from crawlerhub.learn.repair.apply import apply_findings
from crawlerhub.learn.repair.propose import repair
from crawlerhub.rules import Link, load
from tests.learn.helpers import SITE, items, page, rule_of, stored

WORDS = [
    "oak",
    "tin",
    "clay",
    "wool",
    "zinc",
    "jute",
    "reed",
    "lime",
    "fern",
    "moss",
    "iron",
    "pine",
]
THINGS = [
    {"name": f"{word.title()} bowl", "word": word, "price": 10 + 3 * n, "stock": n % 4, "n": n}
    for n, word in enumerate(WORDS)
]
CHANGED = [thing | {"price": 99} if thing["n"] == 5 else thing for thing in THINGS]


def pages(template, things=THINGS):
    return [template.format(**thing) for thing in things]


def fields(**specs):
    return rule_of({"pages": {"page": {"fields": specs}}})


def repaired(rule, old, new):
    findings = repair(rule, stored(rule, old, new))
    return {one.name: one.new for one in findings}, load(apply_findings(rule.bundle, findings))


@pytest.mark.parametrize(
    ("spec", "old", "new", "new_spec"),
    [
        ("h1", "<h1>{name}</h1>", "<p>Hi</p><h2 class=title>{name}</h2>", ".title"),
        (
            {"css": ".price", "as": "number", "required": True},
            "<p class=price>${price}</p>",
            "<s class=was>$200</s><b class=now>{price},00 €</b>",
            {"css": ".now", "as": "number", "required": True},
        ),
        (
            {"css": ".s", "regex": r"(\d+) in stock", "as": "int", "default": 0},
            "<p class=s>Size 2, {stock} in stock</p>",
            "<p class=supply>Size 2, {stock} in stock</p>",
            {"css": ".supply", "regex": r"(\d+) in stock", "as": "int", "default": 0},
        ),
        (
            {"css": ".m", "regex": "Made of (.+)"},
            "<p class=m>Made of {word}</p>",
            "<dl><dt>Size<dd>2<dt>Material<dd>{word}</dl>",
            {"label": "Material"},
        ),
        (
            {"css": ".m", "clean": ["upper", {"prefix": "M-"}]},
            "<p class=m>{word}</p>",
            "<p>x</p><p class=stuff>{word}</p>",
            {"css": ".stuff", "clean": ["upper", {"prefix": "M-"}]},
        ),
        (
            {"css": "img", "attr": "src", "as": "url"},
            "<img src=/{word}.png>",
            "<img class=lazy data-src=/{word}.png>",
            {"css": "[data-src]", "attr": "data-src", "as": "url"},
        ),
        (
            {"css": ".tag", "many": True, "clean": [{"join": ", "}]},
            "<i class=tag>{word}</i><i class=tag>t{n}</i>",
            "<b>New</b><b class=chip>{word}</b><b class=chip>t{n}</b>",
            {"css": ".chip", "many": True, "clean": [{"join": ", "}]},
        ),
        (
            {"css": ".text", "remove": ".ad"},
            "<div class=text><p>{name}<p class=ad>Buy<p>It is {word}.</div>",
            "<div class=story><p>{name}<p class=ad>Buy<p>It is {word}.</div>",
            {"css": ".story", "remove": ".ad"},
        ),
        (
            {"css": ".text", "html": True},
            "<div class=text><p>{name}</p><p>More</p></div>",
            "<h1>x</h1><div class=story><p>{name}</p><p>More</p></div>",
            {"css": ".story", "html": True},
        ),
        (
            {"css": ".day", "as": "date"},
            "<p class=day>2021-03-{price}</p>",
            "<p class=when>{price} March 2021</p>",
            {"css": ".when", "as": "date"},
        ),
        ("title", '{{"title": "{name}"}}', '{{"data": {{"label": "{name}"}}}}', "data.label"),
        ("h1", "<h1>{name}</h1>", "<h1>The shop</h1><h2 class=name>{name}</h2>", ".name"),
    ],
)
def test_a_broken_field_gets_a_new_selector_and_keeps_its_other_steps(spec, old, new, new_spec):
    proposed, _ = repaired(fields(value=spec), pages(old), pages(new, CHANGED))
    assert proposed == {"page.value": new_spec}


def test_fields_that_have_swapped_places_are_found_again():
    rule = fields(name="li:nth-child(1)", price={"css": "li:nth-child(2)"})
    old = pages("<ul><li>{name}<li>${price}</ul>")
    new = pages("<ul><li class=cost>${price}<li class=what>{name}</ul>")
    assert repaired(rule, old, new)[0] == {"page.name": ".what", "page.price": ".cost"}


def test_values_that_were_overwritten_with_no_alarm_are_found_from_their_history():
    rule = fields(name="h1")
    copies = stored(rule, pages("<h1>{name}</h1>"), pages("<h1>Shop</h1><p id=name>{name}</p>"))
    [finding] = repair(rule, [replace(one, items=[{"name": "Shop"}]) for one in copies])
    assert finding.new == "#name"


def test_nothing_is_proposed_while_the_rule_works_though_every_value_has_changed():
    rule = fields(price={"css": ".price", "as": "number"})
    new = [f"<p class=price>{t['price'] - 1}</p><s>{t['price']}</s>" for t in THINGS]
    assert repaired(rule, pages("<p class=price>{price}</p>"), new)[0] == {}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<p class=v>{price}</p>", "<p>{name}</p><p>Call 0800 13 16 19</p>"),
        ("<p class=v>{stock}</p>", "<p class=pager><a>1</a><a>2</a><a>3</a></p><b>1</b>"),
        ("<p class=v>Kitchen</p>", "<nav><a>Kitchen</a><a>Garden</a></nav>"),
    ],
)
def test_nothing_is_proposed_for_a_field_that_has_gone(old, new):
    assert repaired(fields(value=".v"), pages(old), pages(new))[0] == {"page.value": None}


def test_a_field_that_has_gone_does_not_get_the_selector_of_one_that_is_often_equal():
    things = [t | {"sale": t["price"] - 2 * (t["n"] % 6 == 0)} for t in THINGS]
    old = pages("<p class=list>{price} USD</p><p class=sale>{sale} USD</p>", things)
    proposed, _ = repaired(
        fields(price=".list", sale=".sale"), old, pages("<p class=x>{price} USD</p>")
    )
    assert proposed == {"page.price": ".x", "page.sale": None}


def test_the_old_selector_stays_as_a_fallback_while_some_pages_have_the_old_layout():
    rule = fields(stock={"css": ".s", "as": "int", "default": 0})
    old = pages("<p class=s>{price}</p>")
    new = old[:5] + pages("<p>1</p><b class=left>{price}</b>")[5:]
    _, edited = repaired(rule, old, new)
    assert [items(edited, body) for body in new] == [items(rule, body) for body in old]


def lists(frame, row, things=THINGS):
    parts = [things[start : start + 4] for start in (0, 4, 8)]
    return [
        frame.format(rows="".join(pages(row, part)), next=f"/list/{n + 2}" if n < 2 else "")
        for n, part in enumerate(parts)
    ]


def test_rows_are_found_again_with_their_fields():
    page_type = {"each": "tr", "fields": {"name": ".n", "price": {"css": ".p", "as": "number"}}}
    rule = rule_of({"pages": {"page": page_type}})
    old = lists("<table>{rows}</table>", "<tr><td class=n>{name}<td class=p>{price}")
    frame = "<ul><li>Home</ul><ul class=all>{rows}</ul>"
    new = lists(frame, "<li class=hit><b>${price}</b><div><h3>{name}</h3></div>", CHANGED)
    proposed, edited = repaired(rule, old, new)
    assert proposed["page.each"] == ".hit"
    got = [item for body in new for item in items(edited, body)]
    assert got == [{"name": thing["name"], "price": thing["price"]} for thing in CHANGED]


@pytest.mark.parametrize(
    "follow",
    [
        {"css": ".item a", "to": "thing"},
        {"each": ".item", "css": "a.go", "to": "thing", "carry": {"price": ".p"}},
        {"css": ".item", "attr": "data-id", "url": "/thing/${value}", "to": "thing"},
    ],
)
def test_links_carried_values_and_next_are_found_again(follow):
    rule = rule_of({"pages": {"page": {"follow": follow, "next": "a.next"}, "thing": {}}})
    old = lists(
        "<a href=/>Home</a>{rows}<a class=next href='{next}'>Next</a>",
        "<div class=item data-id={word}><a class=go href=/thing/{word}>{name}</a>"
        "<p class=p>${price}</p></div>",
    )
    new = lists(
        "<a href=/>Home</a><a href=/thing/tin>Top</a>{rows}<a href=/list/2>2</a>"
        "<a rel=next href='{next}'>More</a>",
        "<section class=tile data-ref={word}><h2><a href=/thing/{word}>{name}</a></h2>"
        "<a href=/cart/{word}>Buy</a><b>${price}</b></section>",
    )
    _, edited = repaired(rule, old, new)

    def links(rule, bodies):
        found = (RuleExtractor(rule).extract(page(body, n)).links for n, body in enumerate(bodies))
        return [[(link.url, link.page, link.carry) for link in links] for links in found]

    assert links(edited, new) == links(rule, old), edited.bundle.files


def test_a_next_link_known_from_the_first_page_is_not_taken_for_the_previous_on_the_second():
    rule = rule_of({"pages": {"page": {"next": "a.next"}}})
    link = "<a class={} href=/list/{}>{}</a>".format
    _, edited = repaired(rule, [link("next", 2, "Older")], [link("pager", 2, "Older")])
    second = page(link("pager", 1, "Newer") + link("pager", 3, "Older"))
    assert [one.url for one in RuleExtractor(edited).extract(second).links] == [f"{SITE}/list/3"]


def test_links_that_have_gone_get_no_proposal():
    rule = rule_of({"pages": {"page": {"follow": "a.go"}}})
    old = lists("{rows}", "<a class=go href=/thing/{word}>x</a>")
    new = lists("{rows}", "<a href=/other/{word}>x</a>")
    assert repaired(rule, old, new)[0] == {"page.follow to page": None}


COMPUTED = {
    "fields": {
        "n": {"css": "i", "as": "int", "helper": True},
        "twice": {"expr": "n * 2"},
        "name": {"css": "h1", "then": "value | trim"},
        "label": {"css": "h1", "then": "value ~ n"},
    },
    "follow": {"url": "/more/${n}"},
    "next": {"css": "a.next", "while": {"expr": "n < 99"}},
}


def test_computed_values_are_not_taken_for_broken_and_paging_keeps_its_condition():
    old = pages("<h1>{name}</h1><i>{n}</i><a class=next href='/after/{n}'>Next</a>")
    rule = rule_of({"pages": {"page": COMPUTED}})
    assert repaired(rule, old, old)[0] == {}
    new = [body.replace("class=next", "class=onward") for body in old]
    found, mended = repaired(rule, old, new)
    assert [*found] == ["page.next"]
    assert mended.pages["page"].next.while_ == rule.pages["page"].next.while_
    assert RuleExtractor(mended).extract(page(new[3])).links[-1].url == f"{SITE}/after/3"


def test_a_requested_value_is_repaired_on_its_stored_answers():
    rule = fields(id="i", name={"request": "/api/${id}", "css": "h1"})
    copies = []
    for copy, thing in zip(stored(rule, *[pages("<i>{n}</i>")] * 2), THINGS, strict=True):
        link = Link(f"{SITE}/api/{thing['n']}", "")
        body = f"<p>Hi</p><h2 class=title>{thing['name']}</h2>".encode()
        holder = replace(page(""), answers={answer_key(link): Page(link.url, body, "", link)})
        copy.snapshot.context = zlib.compress(json.dumps(context_of(holder)).encode())
        good = [copy.items[0] | {"name": thing["name"]}]
        copies.append(replace(copy, items=good, earlier=good))
    [finding] = repair(rule, copies)
    assert finding.new == {"request": "/api/${id}", "css": ".title"}
