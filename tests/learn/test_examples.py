import json

import pytest

from crawlerhub.learn.examples import Example, learn
from tests.learn.helpers import SITE, items, page, rule_of
from tests.programs import need_folder

NAMES = ["Ada Lovelace", "Bo", "Jean-Luc de la Tour", "Åsa Ødegård"]
FRAME = (
    "<html><head><title>Shop</title>{head}</head><body><ul class=nav><li><a href=/>Home</a>"
    "<li><b>Hot:</b> deals</ul><table><tr><td>Ships</td><td>today</td></tr></table>"
    "<div id=main>{extra}{body}</div><p>Footer <span>2024</span></p></body></html>"
)


def framed(body, number):
    """Later pages have more before the value, so a position leads astray."""
    extra = "<p><span>New</span> <a href=/new>in</a></p><div><span>x</span></div>" * (number > 2)
    head, body = (body, "") if body.startswith("<meta") else ("", body)
    return FRAME.format(head=head, body=body, extra=extra)


def learn_from(bodies, wanted):
    pairs = enumerate(zip(bodies, wanted, strict=False))
    return learn([Example(f"p{n}", page(body, n), fields) for n, (body, fields) in pairs], [])


LAYOUTS = {
    "<h1>@</h1>": "author: h1",
    "<div><span class='mt-2 css-1x2y3z author'>@</span></div>": "author: .author",
    "<span itemprop=author>@</span>": "'[itemprop=author]'",
    "<table><tr><th>Year<td>1999<tr><th>Written by:<td>@</table>": "{label: Written by}",
    "<table><tr><td>Year<td>1999<tr><td>Writer<td>@</table>": "{label: Writer}",
    "<table><tr><th>Year<th>Writer<tr><td>1999<td>@</table>": "{label: Writer}",
    "<dl><dt>Year<dd>1999<dt>Writer<dd>@</dl>": "{label: Writer}",
    "<p><b>Year:</b> 1999<br><b>Writer:</b> @<br><b>Pages:</b> 3</p>": "'Writer:'",
    "<ul><li><strong>Year</strong>: 1999<li><strong>Writer</strong>: @</ul>": "'Writer'",
    "<p><i class=k>Year</i><span>1</span><i class=k>Author</i><span>@</span>": "'Author'",
    "<p><u>Year</u><i></i><span>1</span><p><u>Author</u><i></i><span>@</span>": "'Author'",
    "<ul><li>Year: 1999<li>Writer: @<li>Pages: 3</ul>": r"Writer:\s*(.+)",
    "<p>Year: 1999 | Writer: @ | Pages: 3</p>": r"Writer:\s*(.+?) \| ",
    "<p>Year: <a href=/y>1999</a><br>Writer: <a href=/w>@</a></p>": "Writer:",
    "<p class=byline>Posted by @ on Monday</p>": "by",
    "<p>作者：@<br>出版社：人民</p>": "作者：",
    "<h3>Year</h3><p>1999</p><h3>Writer</h3><p>@</p>": "'Writer'",
    "<h2 class=who>@ <small>(editor)</small></h2>": "remove: small",
    "<meta property='book:author' content='@'>": "attr: content",
    "<div class=card data-author='@'>x</div>": "attr: data-author",
    '<div><p>@</p></div><script type="application/ld+json">'
    '{"@graph": [{"@type": "Book", "author": [{"name": "@@"}]}]}</script>': "jsonld: Book",
    '<script id=state>window.S = {book: {writer: "@"}}</script>': "json: book.writer",
}


@pytest.mark.parametrize("examples", [1, 3])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_value_is_found_by_its_name_or_label_and_not_by_its_position(layout, examples):
    template = layout.replace("@graph", "\0graph").replace("@type", "\0type").replace("@@", "@")
    bodies = [
        framed(template.replace("@", name).replace("\0", "@"), n) for n, name in enumerate(NAMES)
    ]
    learned = learn_from(bodies, [{"author": name} for name in NAMES[:examples]])
    assert LAYOUTS[layout] in learned.rule
    assert not learned.misses
    rule = rule_of(learned.rule)
    assert [items(rule, body)[0]["author"] for body in bodies] == NAMES, learned.rule


@pytest.mark.parametrize(
    ("template", "texts", "values"),
    [
        ("<p class=price>{}</p>", ["$12", "$7", "$1,250.50"], [12, 7, 1250.5]),
        ("<p class=price>{} €</p>", ["1.250", "12,5", "3.000"], [1250, 12.5, 3000]),
        ("<p class=s>Size 4: {} left</p>", ["22", "3", "1,000"], [22, 3, 1000]),
        ("<p class=p><b>$</b>{}<sup>.99</sup></p>", ["5", "17", "8"], [5.99, 17.99, 8.99]),
        ("<p class=s>In stock ({} available)</p>", ["22", "3", "10"], ["22", "3", "10"]),
        ("<p class=price>£{}</p>", ["51.77", "3.50", "1,200.00"], ["51.77", "3.50", "1,200.00"]),
        ("<p class='stars {}'></p>", ["Three", "One", "Five"], ["Three", "One", "Five"]),
        ("<p class=new>{}</p>", ["Yes", "No", "Yes"], [True, False, True]),
        (
            "<p class=day>{}</p>",
            ["5 March 2021", "1 May 2020", "9 June 1999"],
            ["2021-03-05", "2020-05-01", "1999-06-09"],
        ),
        ("<img class=photo src='../{}.png'>", "abc", [f"{SITE}/{n}.png" for n in "abc"]),
        ("<a class=buy href='/cart?id={}'>Buy</a>", [71, 82, 93], ["71", "82", "93"]),
        (
            "<div class=tags>{}</div>",
            ["<a>red</a> <a>big</a>", "<a>old</a>", "<a>x</a><a>y</a><a>z</a>"],
            [["red", "big"], ["old"], ["x", "y", "z"]],
        ),
        (
            "<dl><dt>Tags<dd>{}</dl>",
            ["<a>red</a>, <a>big</a>", "<a>old</a>", "<a>x</a>, <a>y</a>"],
            [["red", "big"], ["old"], ["x", "y"]],
        ),
        ("<p class=tags>{}</p>", ["red, big", "old", "x,y"], [["red", "big"], ["old"], ["x", "y"]]),
        (
            "<div class=text>{}</div>",
            ["<p>One.<p>Two.", "<p>Three.", "<p>Four.<p>Five.<p>Six."],
            ["One. Two.", "Three.", "Four. Five. Six."],
        ),
        ("<p class=sale>{}</p>", ["half off", "", "free"], ["half off", None, "free"]),
    ],
)
def test_numbers_dates_links_and_lists_come_as_they_were_given(template, texts, values):
    bodies = [framed(template.format(text), n + 1) for n, text in enumerate(texts)]
    learned = learn_from(bodies, [{"value": value} for value in values[:2]])
    assert not learned.misses
    rule = rule_of(learned.rule)
    got = [items(rule, body)[0]["value"] for body in bodies]
    assert [None if one == "" else one for one in got] == values, learned.rule


BOOKS = [
    {"name": f"Book {w}", "price": n + 3.5} for n, w in enumerate(["one", "two", "six", "ten"])
]
ROWS = {
    "cards": (
        "<aside><div class=card><h3>Advert</h3><i>$1</i></div></aside><div class=grid>{}</div>",
        "<div class='card'><h3><a href=/b>{name}</a></h3><div><i>${price}</i></div></div>",
    ),
    "table": (
        "<table id=list><tr><th>Name<th>Price</tr>{}</table>",
        "<tr><td>{name}<td>{price}</tr>",
    ),
    "table with a plain heading": (
        "<table><tr><td><b>Name</b><td><b>Price</b></tr>{}</table>",
        "<tr><td>{name}<td>{price}</tr>",
    ),
    "rows between spacers": (
        "<table id=list>{}</table>",
        "<tr><td>{name}<td>{price}</tr><tr><td colspan=2><hr></tr>",
    ),
    "definitions": ("<dl>{}</dl>", "<dt>{name}</dt><dd>{price} EUR</dd>"),
    "lines": ("<ol>{}</ol>", "<li>{name} - ${price}</li>"),
}


@pytest.mark.parametrize("samples", [1, 2])
@pytest.mark.parametrize("layout", ROWS)
def test_sample_rows_give_every_row_and_no_other(layout, samples):
    frame, row = ROWS[layout]
    body = framed(frame.format("".join(row.format(**book) for book in BOOKS)), 0)
    learned = learn_from([body], [BOOKS[:samples]])
    assert items(rule_of(learned.rule), body) == BOOKS, learned.rule


@pytest.mark.parametrize(
    ("frame", "row"),
    [
        ("<dl>{}</dl>", "<dt>{title}<dd><b>{votes}</b> for <a>{by}</a>"),
        ("<dl>{}</dl>", "<dt>{title}<dd><p><b>{votes}</b> for <a href=/{title}x>{by}</a>"),
        ("<table>{}</table>", "<tr class=q><td>{title}<tr><td><b>{votes}</b> for <a>{by}</a>"),
    ],
)
def test_a_row_runs_on_into_a_sibling_that_says_more_than_it_does(frame, row):
    posts = [{"title": f"Q{n}", "by": name, "votes": 70 + n} for n, name in enumerate(NAMES)]
    body = frame.format("".join(row.format(**post) for post in posts))
    assert items(rule_of(learn_from([body], [posts[2:]]).rule), body) == posts


@pytest.mark.parametrize(
    ("template", "wanted", "texts"),
    [
        ("<p class=meta>来源：{} 点击：12次</p>", {"点击": 12}, ["新华社", "人民网"]),
        ("<p class=meta>Source: {} Views: 12</p>", {"views": "12"}, ["Reuters", "AP"]),
        ("<p class=info>By {}<br>Price: 12</p>", {"price": 12}, ["Ada", "Blink 182"]),
        (
            "<h1><tt>a</tt> — {}<a>¶</a></h1>",
            {"title": "Big cats"},
            ["Big cats", "Big <i>cats</i>"],
        ),
    ],
)
def test_a_value_does_not_lean_on_what_stands_beside_it_by_chance(template, wanted, texts):
    first, other = map(template.format, texts)
    rule = learn_from([first], [wanted]).rule
    assert items(rule_of(rule), other) == [wanted], rule


def test_objects_lists_of_objects_and_the_start_of_a_list_are_learned():
    cards = "".join("<li class=book><b>{name}</b> <i>${price}</i>".format(**b) for b in BOOKS)
    body = framed(f"<h1>Ada</h1><address>Leeds</address><ul>{cards}</ul>", 0)
    shop, names = {"name": "Ada", "town": "Leeds"}, [book["name"] for book in BOOKS]
    learned = learn_from(
        [body], [{"shop": shop, "books": BOOKS, "names": names[:2], "_page": "old"}]
    )
    assert items(rule_of(learned.rule), body) == [{"shop": shop, "books": BOOKS, "names": names}]
    assert [(miss.field, miss.got) for miss in learned.misses] == [("names", names)]


def test_json_and_xml_give_paths():
    answer = {
        "meta": {"n": 4},
        "data": {"book-list": [{"t": b["name"], "cost": {"eur": b["price"]}} for b in BOOKS]},
    }
    entries = "".join(
        f"<item><title>{b['name']}</title><p v='{b['price']}'/></item>" for b in BOOKS
    )
    for body in (json.dumps(answer), f"<rss><channel><title>All</title>{entries}</channel></rss>"):
        learned = learn_from([body], [BOOKS[:2]])
        assert items(rule_of(learned.rule), body) == BOOKS, learned.rule


def test_pages_in_two_layouts_give_fallbacks():
    bodies = ["<h1>Ada</h1><p>Hi</p>", "<p>1</p><div class=name>Bo</div><p>2</p>"]
    learned = learn_from(bodies, [{"name": "Ada"}, {"name": "Bo"}])
    assert "name: [h1, .name]" in learned.rule or "name: [.name, h1]" in learned.rule


def test_a_value_that_is_not_on_the_page_is_named_and_never_invented():
    learned = learn_from(
        ["<h1>Ada</h1><p>19999</p>"], [{"name": "Ada", "isbn": "978", "year": 1999}]
    )
    assert [(miss.field, miss.wanted) for miss in learned.misses] == [
        ("isbn", "978"),
        ("year", 1999),
    ]
    assert items(rule_of(learned.rule), "<h1>Bo</h1>") == [{"name": "Bo"}]
    hopeless = learn_from(["<h1>Ada</h1>"], [{"isbn": "978", "tags": []}])
    assert (hopeless.rule, hopeless.unshown) == (None, ["tags"])


def test_names_that_need_quoting_still_give_a_rule_that_loads():
    body = """<p class="1st a:b">Ada</p><dl><dt>It's "${x}":<dd>Bo<dt>#yes<dd>Cy</dl>"""
    wanted = {"null": "Ada", "a: b": "Bo", "名": "Cy"}
    assert items(rule_of(learn_from([body], [wanted]).rule), body) == [wanted]


def test_three_pages_of_the_postgresql_manual_teach_the_rest():
    folder = need_folder("postgresql-doc-*/html")
    truth = rule_of(
        """
        pages:
          page:
            fields:
              command: .refentrytitle
              purpose: {css: .refnamediv p, regex: '— (.+)'}
              sections: {css: .refsect1 > h2, many: true}
        """
    )
    bodies = [path.read_text("utf-8") for path in sorted(folder.glob("sql-drop*.html"))]
    rule = rule_of(learn_from(bodies, [items(truth, body)[0] for body in bodies[:3]]).rule)
    assert [items(rule, body) for body in bodies] == [items(truth, body) for body in bodies]


@pytest.mark.parametrize("on_page", ["Caf\u00e9", "Cafe\u0301"])
def test_an_accent_that_is_parted_from_its_letter_is_found(on_page):
    learned = learn_from([f"<h1>{on_page}</h1>"], [{"name": "Cafe\u0301"}])
    assert "name: h1" in learned.rule
    assert not learned.misses
