import pytest

from crawlerhub.demo.catalogue import PRODUCTS
from crawlerhub.demo.shop import Request, Shop
from tests.learn.suggest.single.pages import BUY, cards, html, linked, meta, suggested


def product(inner, head="", name="Blue Teapot"):
    body = f'<header><a href="/cart">Cart $0.00</a></header><div><h1>{name}</h1>{inner}{BUY}</div>'
    return html(f"{body}<h2>Others</h2>{cards()}", name, head)


def marked(name="Blue Teapot", price="24.50", **properties):
    return linked("Product", name=name, offers={"price": price}, **properties)


@pytest.mark.parametrize("redesign", [False, True])
def test_the_practice_shop_gives_all_its_values(redesign):
    shop = Shop(redesign)
    pages = [shop.get(Request("", f"/product/{one.slug}", {}, None)).text for one in PRODUCTS[:3]]
    suggestion, item, *_ = suggested(*pages)
    first = PRODUCTS[0]
    assert (suggestion.kind, suggestion.page["key"], suggestion.doubts) == ("product", "sku", [])
    assert item.pop("description").startswith("Made of")
    assert item == {
        "name": first.name,
        "price": first.price,
        "currency": "$",
        "sku": first.sku,
        "availability": f"{first.stock} in stock",
        "image": f"http://shop.test/images/{first.slug}.svg",
        "material": first.material,
        "weight": f"{first.grams} g",
    }


@pytest.mark.parametrize(
    ("shown", "price"),
    [
        ('<p class="price"><del>$30.00</del> <ins>$24.50</ins></p>', 24.5),
        ('<p class="price"><s>$30.00</s> $24.50</p>', 24.5),
        ('<p class="price">Was $30.00 Now $24.50</p>', 24.5),
        ('<span class="old-price">$30.00</span><span class="price">$24.50</span>', 24.5),
        ('<span class="a">$30.00</span> <span class="b">$24.50</span>', 24.5),
        ('<p class="price"><span>$</span><span>24</span><sup>50</sup></p>', 24.5),
        ('<p class="price">24<sup>€50</sup></p>', 24.5),
        ('<p class="price">$8.17 a month</p><p class="price">$24.50</p>', 24.5),
        ('<p class="price">3x de R$ 8,17</p><p class="price">R$ 24,50</p>', 24.5),
        ('<p class="price">Save $5.50</p><p class="price">$24.50</p>', 24.5),
        ("<p>Free shipping over $50</p><p><b>$24.50</b></p>", 24.5),
        (
            "<table><tr><td>List price:</td><td>$30.00</td></tr>"
            "<tr><td>Our price:</td><td>$24.50</td></tr></table>",
            24.5,
        ),
        ('<p class="preis">1.299,00 €</p>', 1299),
        ('<p class="precio">$ 1.299</p>', 1299),
        ('<p class="price">$ 1.299.000</p>', 1299000),
        ('<p class="price">₹1,29,900</p>', 129900),
        ('<p class="price">1,299円（税込）</p>', 1299),
        ('<p class="cost">12&nbsp;990 руб.</p>', 12990),
        ('<p class="pris">1 299:-</p>', 1299),
        ('<p class="price" itemprop="price" content="1299.5">1 299,50</p>', 1299.5),
    ],
)
def test_the_price_is_the_current_one(shown, price):
    assert suggested(product(shown))[1]["price"] == price


def test_structured_data_comes_first_where_the_page_agrees():
    offer = {"price": "24.50", "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}
    head = linked(
        "Product",
        name="Blue Teapot",
        sku=5512,
        brand={"name": "Leaf"},
        image=["/a.jpg"],
        offers=offer,
    )
    suggestion, item = suggested(product('<p class="price">24,50 €</p>', head))
    assert all("structured" in spec for spec in suggestion.page["fields"].values())
    assert (suggestion.doubts, suggestion.page["key"]) == ([], "sku")
    assert item == {
        "name": "Blue Teapot",
        "price": 24.5,
        "currency": "EUR",
        "sku": "5512",
        "availability": "InStock",
        "brand": "Leaf",
        "image": "http://shop.test/a.jpg",
    }


@pytest.mark.parametrize("declared", ["30.00", "2450"])
def test_the_page_overrules_structured_data_with_a_doubt(declared):
    shown = '<p class="price"><del>$30.00</del> <ins>$24.50</ins></p>'
    suggestion, item = suggested(product(shown, marked(price=declared)))
    assert item["price"] == 24.5
    assert "data for machines says" in suggestion.doubts[0]


def test_a_price_that_only_meta_tags_give_comes_with_a_doubt():
    suggestion, item = suggested(product("", marked(price="") + meta("product:price:amount", 9)))
    assert item["price"] == 9
    assert "does not confirm" in suggestion.doubts[0]


def test_another_products_price_is_never_taken():
    head = linked("Product", name="Mug number 0", offers={"price": 3.5})
    suggestion, item = suggested(
        product("", head + linked("Product", name="Blue Teapot", sku="T1A"))
    )
    assert "price" not in item
    assert "No price was found" in suggestion.doubts[0]


def test_one_value_reads_pages_with_and_without_a_sale():
    plain = product('<p class="price"><span class="amount">$30.00</span></p>')
    sale = product(
        '<p class="price"><del><span class="amount">$20.00</span></del>'
        '<ins><span class="amount">$15.00</span></ins></p>',
        name="Red Jug",
    )
    _, first, second = suggested(plain, sale)
    assert (first["price"], second["price"]) == (30, 15)


@pytest.mark.parametrize(
    "shown",
    [
        "<p>SKU: 00-5512</p>",
        "<p>Item # 00-5512</p>",
        "<p>Brand: Leaf | Item no. 00-5512 | In stock</p>",
        "<p><b>Артикул:</b> 00-5512</p>",
        "<p><span>Référence</span> <span>00-5512</span></p>",
        "<dl><dt>商品编号</dt><dd>00-5512</dd></dl>",
        '<p class="product-sku">00-5512</p>',
    ],
)
def test_the_sku_is_text_in_any_language(shown):
    assert suggested(product(f'<p class="price">$24.50</p>{shown}'))[1]["sku"] == "00-5512"


@pytest.mark.parametrize(
    ("code", "sku"), [("TP 55 12", "TP 55 12"), ("tea-blue", "tea-blue"), ("N/A", None)]
)
def test_a_sku_is_read_whole_or_not_at_all(code, sku):
    assert suggested(product(f'<p class="price">$24.50</p><p>SKU: {code}</p>'))[1].get("sku") == sku


def test_an_id_from_the_url_is_a_doubted_sku_and_no_key():
    page = product('<p class="price">$24.50</p>')
    suggestion, item = suggested(page, url="http://shop.test/blue-teapot-p551234.html")
    assert item["sku"] == "551234"
    assert "key" not in suggestion.page
    assert "the id in the page's URL" in suggestion.doubts[0]


def test_a_sku_that_two_pages_share_is_no_key():
    shown = '<p class="price">$24.50</p><p>SKU: A-100</p>'
    assert "key" not in suggested(product(shown), product(shown, name="Red Jug"))[0].page


def test_the_description_follows_its_heading_and_the_site_header_gives_no_field():
    top = "<div><b>Basket total:</b> $0.00</div>"
    about = "<div><h2>Description</h2></div><p>It holds {} cups, and pours well to the last</p>"
    notice = "<p>You can get a message when it is back in stock.</p>"
    pages = [
        product(f'<p class="price">$2{cups}.50</p>{notice}{about.format(cups)}').replace(
            "<header>", f"{top}<header>"
        )
        for cups in (4, 6)
    ]
    _, item, *_ = suggested(*pages)
    assert item["description"].startswith("It holds 4 cups")
    assert "basket_total" not in item
