import gzip

import pytest

from crawlerhub.extract.base import limits
from crawlerhub.rules import Link
from tests.extract.helpers import ORIGIN, extractor_for, links_of, page_of

A, B = f"{ORIGIN}/a?x=1&reg=2", f"{ORIGIN}/b"
URLSET = f"""
  <?xml version="1.0"?><?xml-stylesheet href="s.xsl"?><urlset xmlns="s" xmlns:image="i">
  <url><loc>\n {A.replace("&", "&amp;")} </loc><image:loc>{ORIGIN}/i.png</image:loc></url>
  <!-- <url><loc>{ORIGIN}/old</loc></url> -->
  <url><loc><![CDATA[{B}]]></loc></url><url><loc>{B}</loc></url></urlset>"""
FORMS = {
    "xml": URLSET,
    "gzip": gzip.compress(URLSET.encode()),
    "utf-16": URLSET.encode("utf-16"),
    "prefixed, with a bare ampersand": f"<s:urlset><s:loc>{A}</s:loc><s:loc>/b</s:loc></s:urlset>",
    "with no loc": f"<urlset><url>{A}</url>\n<url><![CDATA[/b]]></url></urlset>",
    "with one loc missing": f"<urlset><url><loc>{A}</loc></url><url>{B}</url></urlset>",
    "with only the root prefixed": f"<s:urlset><url><loc>{A}</loc></url><url>/b</url></s:urlset>",
    "with Baidu's data": f"""<urlset><url><loc>{A}</loc><data><url>/i.png</url></data></url>
        <url><loc>/b</loc></url></urlset>""",
    "atom with several links": f"""<feed xmlns="http://www.w3.org/2005/Atom"><link href="/"/>
        <entry><link rel="edit" href="/e"/><link type="application/pdf" href="/a.pdf"/>
          <link rel="alternate" type="text/html" href="{A}"/>
          <link hreflang="de" href="/de"/></entry>
        <entry xml:base="{ORIGIN}/x/y/"><source><link href="/s"/></source><link href="../../b"/>
          <link rel="replies" href="/r"/></entry></feed>""",
    "rss with atom links": f"""<rss xmlns:a="http://www.w3.org/2005/Atom"><item><a:link href="/x"/>
        <link>{A}</link></item><item><link/><guid>/b</guid></item></rss>""",
    "text": f"\ufeff{A}\r\n\r\n {B} \r\n",
    "gzipped text": gzip.compress(f"{A}\n".encode()) + gzip.compress(B.encode()),
    "rss": f"<rss><link>/</link><item><link>{A}</link></item><item><guid>/b</guid></item></rss>",
    "atom": f'<feed><entry><link href="{A}"/></entry><entry><link href="/b"/></entry></feed>',
}


def read(body, to="detail", page=None):
    link = Link(f"{ORIGIN}/sitemap.xml", to, {"from": "map"}, extra={"sitemap": True})
    return extractor_for(page or {}).extract(page_of(body, link=link))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_sitemap_gives_its_urls(form):
    assert read(FORMS[form]).links == [Link(u, "detail", {"from": "map"}, 0, False) for u in (A, B)]


@pytest.mark.parametrize(
    "body",
    [
        f"<sitemapindex><sitemap><loc>{B}</loc></sitemap></sitemapindex>",
        f"<sitemapindex xmlns='s'>\n<sitemap>\n {B}\n</sitemap></sitemapindex>",
        f"<urlset><sitemap><loc>{B}</loc></sitemap></urlset>",
        f"Allow: /\nSitemap: {B}",
    ],
)
def test_an_index_leads_to_more_sitemaps(body):
    [link] = read(body, to="").links
    assert (link.url, link.page, link.extra) == (B, "", {"sitemap": True})


def test_urls_with_no_type_get_one():
    assert [link.page for link in read(URLSET, to="").links] == ["page", "page"]


@pytest.mark.parametrize("body", ['<urlset xmlns="s"/>', "", "<rss><channel/></rss>"])
def test_an_empty_sitemap_is_no_failure_but_is_noted(body):
    assert (links_of(read(body)), read(body).notes) == ([], {"sitemap: it lists no URL": 1})


@pytest.mark.parametrize(
    "body",
    [
        "<urlset><url><loc>/b</loc></url><url><loc/></url></urlset>",
        "<feed><entry xml:base='//['><link href='/b'/></entry><entry><link/></entry></feed>",
    ],
)
def test_an_entry_with_no_url_is_noted(body):
    assert (links_of(read(body)), read(body).notes) == (["/b"], {"sitemap: an entry has no URL": 1})


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (URLSET[:-30], "broken sitemap: it is cut short"),
        (f"<urlset><url><link>{B}</link></url></urlset>", "broken sitemap: none of its entries"),
        (FORMS["gzip"][:-20], "broken gzip file: it is cut short"),
        (f"<html><h1>Not found</h1>\n{B}", "not a sitemap"),
        (gzip.compress(b" " * 2_000), "too large"),
    ],
)
def test_a_broken_sitemap_fails_with_its_reason(body, reason, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000)
    assert read(body).failure.startswith(reason)


def test_only_links_to_a_type_that_is_revisited_by_lastmod_get_it():
    body = """<urlset>
      <url><loc>/a</loc><lastmod> 2026-01-02 </lastmod></url>
      <url><loc>/b</loc></url>
      <url><lastmod><![CDATA[2026-03-04T05:06Z]]></lastmod><loc>/c</loc></url></urlset>"""
    page = {"revisit": "lastmod"}
    dated, plain = read(body, "page", page).links, read(body, "detail", page).links
    stamps = [{"lastmod": "2026-01-02"}, None, {"lastmod": "2026-03-04T05:06Z"}]
    assert [link.extra for link in dated] == stamps
    assert [link.extra for link in plain] == [None] * 3
    key = extractor_for(page).rule.key
    assert key(dated[0]) == key(dated[0]._replace(extra=None))


def index(*names):
    entries = "".join(f"<sitemap><loc>/{name}</loc></sitemap>" for name in names)
    return f"<sitemapindex>{entries}</sitemapindex>"


TREE = {
    "robots.txt": "Sitemap: /all",
    "all": index("stores-index", "blog-index"),
    "stores-index": index("stores-1", "stores-2"),
    "blog-index": index("blog-1"),
} | {name: f"<urlset><loc>/{name}/p</loc></urlset>" for name in ("stores-1", "stores-2", "blog-1")}


@pytest.mark.parametrize(
    ("only", "met"),
    [
        ("stores", "all stores-index stores-1 stores-2 stores-1/p stores-2/p"),
        ("all|index|s-2", "all stores-index blog-index stores-2 stores-2/p"),
        ("nothing", "all stores-index blog-index stores-1 stores-2 blog-1"),
    ],
)
def test_only_chooses_among_sitemaps_at_every_level(only, met):
    links = [Link(f"{ORIGIN}/robots.txt", "detail", extra={"sitemap": True, "only": only})]
    for link in links:
        if body := TREE.get(link.url.removeprefix(f"{ORIGIN}/")):
            links += extractor_for({}).extract(page_of(body, link=link)).links
    assert [link.url.removeprefix(f"{ORIGIN}/") for link in links[1:]] == met.split()
