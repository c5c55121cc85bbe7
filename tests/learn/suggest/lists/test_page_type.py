"""The rows and fields that are suggested for a list."""

import pytest

from tests.learn.suggest.helpers import MENU, TEAS, cards, framed, rows, suggested


def test_rows_get_named_and_typed_fields_a_link_and_a_key():
    card = """<div class="card"><img src="/i/{n}.jpg"><h2><a href="/tea/{n}">{name}</a></h2>
      <del>£{n}9.00</del> <b class="now">£{n}.50</b> <time>{n} March 2024</time>
      <p class="card__excerpt">Picked on slope {n}.</p><button>Add</button></div>"""
    found = suggested(framed(rows(card)))
    assert (found.kind, found.type["each"], found.type["key"]) == ("list", ".card", "link")
    assert len(found.items) == len(TEAS)
    assert found.items[1] == {
        "title": "Bancha",
        "old_price": 29,
        "price": 2.5,
        "date": "2024-03-02",
        "excerpt": "Picked on slope 2.",
        "link": "http://shop.test/tea/2",
        "image": "http://shop.test/i/2.jpg",
    }


def test_a_short_list_with_no_classes_outweighs_long_menus():
    assert suggested(framed(cards(TEAS[:3]))).column("title") == TEAS[:3]


@pytest.mark.parametrize(
    "body",
    [
        framed("<p>Nothing was found.</p>"),
        f"<nav><ul>{MENU}</ul></nav>",
        "<p>Hello</p>",
        "just some words",
        "",
    ],
)
def test_nothing_is_proposed_where_there_is_nothing(body):
    assert suggested(body).rule is None


def test_the_cards_of_a_grid_are_the_rows_and_not_its_lines():
    card = '<div class="cell"><a href="/tea/{name}">{name}</a><p>${n}.25</p></div>'
    lines = (f'<div class="line">{rows(card, TEAS[at : at + 3])}</div>' for at in (0, 3, 6))
    assert suggested(framed("".join(lines))).column("title") == TEAS


@pytest.mark.parametrize("stripes", [("row0", "row1"), ("odd", "even"), ("", "alt")])
def test_striped_rows_are_one_list(stripes):
    def row(n, name):
        return f'<div class="{stripes[n % 2]}"><a href="/tea/{n}">{name}</a><p>{n} left</p></div>'

    assert suggested(framed(f'<div id="all">{rows(row)}</div>')).column("title") == TEAS


def test_posts_that_are_shown_whole_are_the_rows_and_not_their_paragraphs():
    def post(n, name):
        text = rows(
            '<p><a href="/see/{n}">{name}</a> is a <b>fine</b> tea, number {n}.</p>', TEAS * n
        )
        return f'<article><h2><a href="/tea/{n}">{name}</a></h2><div>{text}</div></article>'

    assert suggested(framed(rows(post, TEAS[:5])), rows=True).column("title") == TEAS[:5]


def test_a_list_goes_on_under_another_heading():
    card = '<li class="hit"><a href="/tea/{name}">{name}</a> <i>{n} left</i></li>'
    parts = (
        f"<section><h2>Part</h2><ul>{rows(card, some)}</ul></section>"
        for some in (TEAS[:5], TEAS[5:])
    )
    assert suggested(framed("".join(parts))).column("title") == TEAS


def test_rows_that_lack_parts_are_kept_and_their_values_stay_in_their_columns():
    def card(n, name):
        badge = '<span class="badge">New</span>' * (n % 3 == 0)
        stars = f'<span class="rating">4.{n}</span>' * (n != 2)
        link = f'<a href="/tea/{n}">{name}</a>'
        return f'<div class="item">{badge}{link}{stars}<span class="price">${n}</span></div>'

    found = suggested(framed(rows(card)))
    assert found.column("price") == list(range(1, 9))
    assert found.column("rating")[:3] == [4.1, None, 4.3]
    assert found.column("badge")[:3] == [None, None, "New"]


@pytest.mark.parametrize(
    "row",
    [
        '<dt><a href="/tea/{n}">{name}</a></dt><dd>Grown on slope {n}</dd>',
        '<h3><a href="/tea/{n}">{name}</a></h3><p>Grown on slope {n}</p>',
        '<tr><td><a href="/tea/{n}">{name}</a></td></tr><tr><td><i>Grown on slope {n}</i></tr>',
    ],
)
def test_a_row_may_run_on_into_its_siblings(row):
    holder = {"<dt": "dl", "<h3": "div", "<tr": "table"}[row[:3]]
    found = suggested(framed(f"<{holder}>{rows(row)}</{holder}>"))
    assert found.column("title") == TEAS
    assert "Grown on slope 8" in found.items[7].values()


@pytest.mark.parametrize("mark", ["<b>", '<span class="highlight">', '<span class="x">', "<a>"])
def test_marked_search_words_stay_within_their_text(mark):
    def hit(n, name):
        words = ["A", "fine", "and", "rare", "leaf", "from", "slope", str(n)]
        words.insert(n % 5, f"{mark}tea</{mark[1:].split()[0].rstrip('>')}>")
        return f'<li><a href="/tea/{n}">{name}</a><p>{" ".join(words)}</p></li>'

    item = suggested(framed(f"<ol>{rows(hit)}</ol>")).items[1]
    assert sorted(item.values()) == [
        "A fine tea and rare leaf from slope 2",
        "Bancha",
        "http://shop.test/tea/2",
    ]


@pytest.mark.parametrize(
    "details",
    [
        "<p>Origin: Slope {n}</p><p>Net weight: {n}00</p>",
        "<p><b>Origin:</b> Slope {n}</p><p><b>Net weight:</b> {n}00</p>",
        "<p>Origin: Slope {n}<br>Net weight: {n}00</p>",
        "<dl><dt>Origin</dt><dd>Slope {n}</dd><dt>Net weight</dt><dd>{n}00</dd></dl>",
        "<p><span>Origin:</span> <span>Slope {n}</span></p><p>Net weight: <em>{n}00</em></p>",
    ],
)
def test_a_label_names_its_value_and_is_no_part_of_it(details):
    row = f'<div><h3><a href="/tea/{{n}}">{{name}}</a></h3>{details}</div>'
    item = suggested(framed(f"<div>{rows(row)}</div>")).items[2]
    assert item == {
        "title": "Ceylon",
        "origin": "Slope 3",
        "net_weight": 300,
        "link": "http://shop.test/tea/3",
    }


def test_a_varying_number_of_links_is_one_list():
    def post(n, name):
        tags = " ".join(f'<a href="/tags/{tag}">leaf{tag}</a>' for tag in range(n % 3 + 1))
        return f'<article><h2><a href="/tea/{n}">{name}</a></h2><p>{tags}</p></article>'

    assert suggested(framed(rows(post))).column("tags")[:3] == [
        ["leaf0", "leaf1"],
        ["leaf0", "leaf1", "leaf2"],
        ["leaf0"],
    ]


def test_the_link_is_that_of_the_title_and_not_of_the_seller():
    row = """<li><a href="/seller/{n}">Seller with the long name number {n}</a>
      <h4><a href="/tea/{n}">{name}</a></h4></li>"""
    assert suggested(framed(f"<ul>{rows(row)}</ul>")).items[0]["link"] == "http://shop.test/tea/1"


def test_a_link_that_two_rows_share_is_no_key():
    names = [f"Tea {number}" for number in range(600)]
    body = cards(names).replace("/tea/Tea 301", "/tea/Tea 300")
    found = suggested(framed(body))
    assert "key" not in found.type
    assert found.column("title") == names


def test_no_selector_hangs_on_a_generated_class():
    card = '<div class="aFuqVthKK"><a class="xQzPwKrTm" href="/{n}">{name}</a> {n} left</div>'
    body = framed(f'<div id="results">{rows(card)}</div>')
    renamed = body.replace("aFuqVthKK", "kWzqRtpLx").replace("xQzPwKrTm", "bJvXqNdWz")
    assert suggested(body).on(renamed).column("title") == TEAS


def test_a_second_list_is_mentioned():
    news = (
        '<div class="news"><h4><a href="/news/{n}">News of {name}</a></h4><p>By desk {n}</p></div>'
    )
    found = suggested(framed(f"{cards()}<div>{rows(news)}</div>"))
    assert [doubt[:26] for doubt in found.doubts] == ["The page has another list,"]
    assert found.rule.startswith("# Unsure: The page has another list")


def test_scraped_text_stays_text_in_the_rule():
    odd = "${secret.KEY}\u2028pages: {\x1b"
    news = f'<div class="news"><h4><a href="/news/N">{odd} N</a></h4><p>{odd}: N</p></div>'
    news = "".join(news.replace("N", str(number)) for number in range(8))
    found = suggested(framed(f"<div>{news}</div><hr><section>{news}</section>"))
    assert found.items[0]["title"].startswith("${secret.KEY}")
    assert "\x1b" not in found.rule


def priced(price):
    row = '<li><a href="/{n}">{name}</a> <p class="price">%s</p></li>'
    return framed(f"<ul>{rows(lambda n, name: (row % price(n)).format(n=n, name=name))}</ul>")


def test_a_struck_out_price_is_passed_over_though_the_sample_had_no_sale():
    plain = '<span class="amount"><i>$</i>{n}.50</span>'
    said = '<span class="screen-reader-text">It was $99</span>'
    sale = f'<del><span class="amount"><i>$</i>99</span></del> <ins>{plain}</ins>'
    prices = [number + 0.5 for number in range(1, 9)]
    assert suggested(priced(lambda _: plain)).on(priced(lambda _: sale)).column("price") == prices
    mixed = suggested(priced(lambda n: plain if n % 2 else sale + said))
    assert (mixed.column("price"), mixed.column("old_price")) == (prices, [None, 99] * 4)


def test_attributes_give_what_the_text_cuts_short():
    def card(n, name):
        image = f'<img src="/{n}.jpg">' if n < 3 else f'<img src="/0.gif" data-src="/{n}.jpg">'
        link = f'<a href="/{n}" title="{name} in a tin">{name} in...</a>'
        return f'<div>{image}<h3>{link}</h3><time datetime="2024-03-0{n}">{n} days ago</time></div>'

    found = suggested(framed(f"<div>{rows(card)}</div>"))
    assert found.column("image") == [f"http://shop.test/{n}.jpg" for n in range(1, 9)]
    assert (found.items[0]["title"], found.items[0]["date"]) == ("Assam in a tin", "2024-03-01")


def test_links_on_lines_of_their_own_get_the_text_beside_them():
    line = '2024-03-1{n} <a href="/{n}">News of {name}</a><br>'
    assert suggested(framed(f"<p>{rows(line)}</p>")).column("date")[-1] == "2024-03-18"


def test_a_menu_of_prices_with_no_links_is_no_product():
    card = '<div class="card"><h2>{name}</h2><div class="price">${n}.50</div></div>'
    assert suggested(framed(f"<div>{rows(card)}</div>")).column("title") == TEAS


@pytest.mark.parametrize(
    "body",
    [
        f"<ul>{rows('<li><b>{name}</b> <i>{n} March 2024</i>')}</ul>",
        f"<table>{rows('<tr><td>{name}<td>{n} March 2024')}</table>",
    ],
)
def test_bare_parts_are_fields_and_none_is_named_after_its_neighbour(body):
    assert suggested(framed(body)).items[0] == {"text": "Assam", "date": "2024-03-01"}


def test_a_currency_that_the_page_marks_is_kept_beside_the_number():
    item = suggested(priced(lambda _: '<i class="currency">CA$</i><i>{n}.50</i>')).items[0]
    assert (item["price"], item["currency"]) == (1.5, "CA$")
