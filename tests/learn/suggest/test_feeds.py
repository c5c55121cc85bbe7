"""The rules that are suggested for feeds and other XML."""

from tests.learn.suggest.helpers import rows, suggested


def test_rss():
    item = """<item><title>{name}</title><link>http://shop.test/{n}</link><guid>g{n}</guid>
      <dc:creator>Desk</dc:creator><pubDate>Mon, 04 Mar 2024 10:00:00 GMT</pubDate>
      <description><![CDATA[<p>Tea &amp; cake</p>]]></description>
      <category>Leaf</category></item>"""
    found = suggested(
        '<?xml version="1.0"?><rss xmlns:dc="http://purl.org/dc/elements/1.1/" '
        'xmlns:atom="http://www.w3.org/2005/Atom"><channel><title>Teas</title>'
        f'<atom:link rel="next" href="/feed?page=2"/>{rows(item)}</channel></rss>'
    )
    assert (found.kind, found.type["key"]) == ("feed", "id")
    assert found.next == "http://shop.test/feed?page=2"
    assert found.items[0] == {
        "id": "g1",
        "title": "Assam",
        "link": "http://shop.test/1",
        "author": "Desk",
        "date": "2024-03-04T10:00:00+00:00",
        "summary": "Tea & cake",
        "categories": ["Leaf"],
    }


def test_atom_with_one_entry():
    found = suggested(
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>Assam</title>'
        '<link rel="edit" href="/edit"/><link href="/1"/><author><name>Desk</name></author>'
        "<updated>2024-03-04T10:00:00Z</updated></entry></feed>"
    )
    date = "2024-03-04T10:00:00+00:00"
    assert found.items == [
        {"title": "Assam", "link": "http://shop.test/1", "author": "Desk", "date": date}
    ]


def test_any_xml_that_repeats_a_record():
    tea = """<tea id="t{n}"><name>{name}</name><price><net>{n}.50</net></price>
      <tag>a</tag><tag>b</tag></tea>"""
    found = suggested(
        f'<?xml version="1.0"?><shop><name>Leaf</name><teas>{rows(tea)}</teas></shop>'
    )
    assert found.items[1] == {"id": "t2", "name": "Bancha", "price_net": 2.5, "tag": ["a", "b"]}
