"""Objects by schema.org type, from JSON-LD, microdata and RDFa."""

import json

import pytest

from crawlerhub.extract.base import limits
from crawlerhub.extract.documents.data.node import DataNode
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.structured.jsonld import find_objects
from crawlerhub.extract.documents.structured.objects import find_structured
from crawlerhub.extract.selectors.query import css
from tests.extract.helpers import ORIGIN, URL, page_of

CAFE = {
    "@type": "CafeOrCoffeeShop",
    "@id": f"{URL}#cafe",
    "name": "Leaf",
    "url": f"{ORIGIN}/leaf",
    "openingHours": ["Mo 9-5", "Tu 9-1"],
    "address": {"@type": "PostalAddress", "postalCode": "0150"},
}


def script(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def item(type_, inner, more=""):
    return f'<div itemscope itemtype="https://schema.org/{type_}" {more}>{inner}</div>'


def find(body, type_):
    document = Document(page_of(body))
    return find_structured(document.root, type_, document)


@pytest.mark.parametrize(
    "body",
    [
        script({"@context": "https://schema.org", **CAFE}),
        script({f"schema:{k}" if k[0] != "@" else k: v for k, v in CAFE.items()}),
        script(
            CAFE | {"@type": ["http://schema.org/CafeOrCoffeeShop"], "name": {"@value": "Leaf"}}
        ),
        json.dumps({"results": [CAFE]}),
        item(
            "CafeOrCoffeeShop",
            """<a itemprop=url href=/leaf><b itemprop=name> Leaf </b></a>
            <meta itemprop=openingHours content="Mo 9-5"><i itemprop=openingHours>Tu 9-1</i>"""
            + item("PostalAddress", "<p itemprop=postalCode>0150</p>", "itemprop=address"),
            "itemid=#cafe",
        ),
        """<body vocab="https://schema.org/" prefix="s: http://schema.org/">
        <div typeof=CafeOrCoffeeShop resource=#cafe>
          <a property=url href=/leaf><b property=s:name>Leaf</b></a>
          <meta property=schema:openingHours content="Mo 9-5">
          <p property=address typeof=s:PostalAddress><i property=postalCode>0150</i></p>
        </div>
        <p resource=#cafe><i property="http://schema.org/openingHours">Tu 9-1</i></p>""",
    ],
    ids=["JSON-LD", "prefixes", "long forms", "data", "microdata", "RDFa"],
)
def test_every_syntax_gives_one_shape(body):
    assert find(body, "LocalBusiness") == [CAFE]
    assert find(body, "PostalAddress") == [CAFE["address"]]


@pytest.mark.parametrize(
    ("written", "wanted", "matches"),
    [
        ("Restaurant", "Place", True),
        ("Restaurant", "https://schema.org/Organization", True),
        ("NewsArticle", "thing", True),
        ("LocalBusiness", "Restaurant", False),
        ("Teapot", "Teapot", True),
        ("Teapot", "Thing", False),
        ("Book https://schema.org/Product", "Product", True),
    ],
)
def test_a_type_matches_itself_and_its_subtypes(written, wanted, matches):
    assert bool(find(item(written, ""), wanted)) == matches


def test_the_outermost_come_first_and_json_ld_before_the_others():
    body = item("Product", "<b itemprop=name>b</b>" + item("Product", "<b itemprop=name>d</b>"))
    inner = {"@type": "Product", "name": "c"}
    body += script({"@graph": [{"@type": "Product", "name": "a", "isSimilarTo": inner}]})
    assert [product["name"] for product in find(body, "Product")] == list("abcd")


@pytest.mark.parametrize(
    ("element", "value"),
    [
        ("<span itemprop=x content=4.50>$4½</span>", "4.50"),
        ("<img itemprop=x src=a.jpg>", f"{ORIGIN}/cat/a.jpg"),
        ("<base href=/b/><link itemprop=x href=a>", f"{ORIGIN}/b/a"),
        ("<a itemprop=x href=tel:+47123>Call</a>", "tel:+47123"),
        ("<a itemprop=x>Tea</a>", "Tea"),
        ("<time itemprop=x datetime=2024-03-04>Monday</time>", "2024-03-04"),
        ("<time itemprop=x>2024</time>", "2024"),
        ("<data itemprop='y x x' value=7>seven</data>", "7"),
        ("<p itemprop=x>a<br>b<script>c</script></p>", "a\nb"),
    ],
)
def test_a_property_is_read_as_its_element_holds_it(element, value):
    assert find(item("Thing", element), "Thing")[0]["x"] == value


def test_itemref_borrows_properties_from_elsewhere():
    brand = item("Brand", "<b itemprop=name>Acme</b>", "itemprop=brand")
    body = item("Product", "<b id=n itemprop=name>Tea</b>", "itemref='more n gone more'")
    body += f"<div id=more><i itemprop=sku>7</i>{brand}</div>"
    assert find(body, "Product") == [
        {"@type": "Product", "name": "Tea", "sku": "7", "brand": {"@type": "Brand", "name": "Acme"}}
    ]


def test_items_that_borrow_each_other_end():
    body = item("Person", "<b itemprop=name>A</b>", "id=a itemprop=knows itemref='a b'")
    body += item("Person", "<b itemprop=name>B</b>", "id=b itemprop=knows itemref=a")
    assert find(body, "Person")[0]["knows"] == {"@type": "Person", "name": "B", "knows": {}}


def test_rdfa_keeps_other_vocabularies_apart_and_follows_resources():
    body = """<div typeof=schema:Article><meta property=og:name content=Site>
        <b property=schema:name>News</b><link property=schema:author resource=/ann></div>
        <span about=/ann typeof=foaf:Person property=foaf:name>Ann</span>"""
    author = {"@type": "Person", "@id": f"{ORIGIN}/ann", "name": "Ann"}
    assert find(body, "Article") == [
        {"@type": "Article", "og:name": "Site", "name": "News", "author": author}
    ]


def test_references_are_filled_in_but_never_in_a_circle():
    post = {"@type": "Article", "@id": "#post", "author": {"@type": "Person", "@id": "#ann"}}
    ann = {"@type": "Person", "@id": f"{URL}#ann", "wrote": {"@id": "#post"}, "x": {"@id": "#no"}}
    document = Document(page_of(script({"@graph": [post]}) + script(ann)))
    assert find_structured(document.root, "Article", document) == [post | {"author": ann}]
    assert len(find_structured(document.root, "Person", document)) == 1
    assert find_objects(document.root, "Article", document) == [post]


def test_references_that_multiply_are_cut_off_and_counted(monkeypatch):
    monkeypatch.setattr(limits, "REFERRED_VALUES", 5000)
    everyone = [{"@id": f"#{number}"} for number in range(30)]
    document = Document(
        page_of(script([o | {"@type": "Person", "knows": everyone} for o in everyone]))
    )
    people = find_structured(document.root, "Person", document)
    assert len(people) == 30
    assert len(json.dumps(people)) < 100_000
    assert "structured: too many references to fill in" in document.notes


def test_a_row_gives_its_own_objects_with_what_they_borrow():
    rows = (item("Product", f"<b itemprop=name>{name}</b>", "itemref=s") for name in "ab")
    document = Document(page_of("<i id=s itemprop=seller>Acme</i>" + "".join(rows)))
    second = document.root.select(css("div"))[1]
    assert find_structured(second, "Product", document) == [
        {"@type": "Product", "seller": "Acme", "name": "b"}
    ]


def test_html_within_data_is_read():
    document = Document(page_of("{}", "application/json"))
    row = DataNode(item("Product", "<a itemprop=url href=/tea></a>"))
    assert find_structured(row, "Product", document)[0]["url"] == f"{ORIGIN}/tea"


def test_odd_json_ld_does_not_hide_the_rest():
    odd = script([None, 3, {"@type": {"a": 1}, "@id": 4}, {"@type": [None]}])
    body = f'<script type="application/ld+json">{{broken</script>{odd}{script(CAFE)}'
    assert find(body, "Place") == [CAFE]
