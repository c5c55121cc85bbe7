"""Reads sitemaps in every form: XML, an index, plain text, a feed, or a robots.txt."""

import re
from collections.abc import Iterator
from html import unescape

from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.base_url import Base
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.links.follow import Keyed
from crawlerhub.extract.selectors.query import Query
from crawlerhub.rules import Link, Rule
from crawlerhub.rules.urls.link import Extra

# Sitemaps are often not well-formed, and may hold 50 MB, so they are scanned and not parsed.
_ROOT = re.compile(r"<((?:\w+:)?)(urlset|sitemapindex|rss|feed|RDF)\b[^<>]*?(/?)>")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_ENTITY = re.compile(r"&(?:#\w+|amp|lt|gt|quot|apos);")
_NAMED = re.compile(r"^[ \t]*sitemap[ \t]*:[ \t]*(\S+)", re.I | re.M)
_LISTED = re.compile(r"^[ \t]*(https?://[^\r\n]+)", re.I | re.M)
_FEED_LINKS = (
    "//item/link | //entry/link[not(@rel) or @rel='alternate']/@href"
    " | //item[not(link)]/guid[not(@isPermaLink='false')]"
)


def read_sitemap(document: Document, rule: Rule) -> list[Link]:
    asked = document.page.link
    base = Base(document.url, "utf-8")
    links: Keyed = {}
    for written, is_sitemap in _entries(document):
        url = base.resolve(written)
        if url is None:
            document.note("sitemap: an entry is not a URL")
            continue
        page = asked.page if is_sitemap else asked.page or rule.page_for(url)
        extra = Extra(sitemap=True) if is_sitemap else None
        link = Link(url, page, asked.carry, asked.priority, False, extra)
        links.setdefault(rule.key(link), link)
    return list(links.values())


def _entries(document: Document) -> Iterator[tuple[str, bool]]:
    """Each URL, and whether it is another sitemap."""
    source = _COMMENT.sub("", document.source)
    root = _ROOT.search(source)
    if root is None:
        yield from _lines(source)
    elif root[2] in ("urlset", "sitemapindex"):
        if not root[3] and f"</{root[1]}{root[2]}" not in source:
            raise PageError("broken sitemap: it is cut short", retry=True)
        loc = rf"<{root[1]}loc(?:\s[^<>]*)?>\s*+(?:<!\[CDATA\[([^<>]*?)\]\]>|([^<]*))"
        for raw, escaped in re.findall(loc, source):
            url = raw or _ENTITY.sub(lambda entity: unescape(entity[0]), escaped)
            if url := url.strip():
                yield url, root[2] == "sitemapindex"
    else:
        from crawlerhub.extract.documents.xml import parse_xml

        for match in parse_xml(document.source).select(Query(_FEED_LINKS)):
            yield match if isinstance(match, str) else match.content(), False


def _lines(source: str) -> list[tuple[str, bool]]:
    entries = [(url, True) for url in _NAMED.findall(source)]
    entries += [(url.strip(), False) for url in _LISTED.findall(source)]
    if source.strip() and (not entries or source.lstrip().startswith("<")):
        raise PageError("not a sitemap: it holds no urlset, index, feed or list of URLs")
    return entries
