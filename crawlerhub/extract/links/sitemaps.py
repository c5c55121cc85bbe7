"""Reads sitemaps in every form: XML, an index, plain text, a feed, or a robots.txt."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any, NamedTuple

from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.base_url import Base
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.links.follow import Keyed
from crawlerhub.rules import Link, Rule
from crawlerhub.rules.base.patterns import Patterns
from crawlerhub.rules.urls.link import Extra

# Sitemaps are often not well-formed, and may hold 50 MB, so they are scanned and not parsed.
_ROOT = re.compile(r"<((?:\w+:)?)(urlset|sitemapindex|rss|feed|RDF)\b[^<>]*?(/?)>")
_FIRST_ENTRY = re.compile(r"<(\w+:)?(url|sitemap|loc)[\s>]")
_BARE_URL = r"\s*+(?:<!\[CDATA\[\s*+)?(?:https?:|/)"
_NO_URL = "sitemap: an entry has no URL"
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_ENTITY = re.compile(r"&(?:#\w+|amp|lt|gt|quot|apos);")
_NAMED = re.compile(r"^[ \t]*sitemap[ \t]*:[ \t]*(\S+)", re.I | re.M)
_LISTED = re.compile(r"^[ \t]*(https?://[^\r\n]+)", re.I | re.M)
_ALTERNATE = ("", "alternate", "http://www.iana.org/assignments/relation/alternate")
_LONGEST_LASTMOD = 100


class _Entry(NamedTuple):
    url: str
    is_sitemap: bool
    lastmod: str = ""


def read_sitemap(document: Document, rule: Rule) -> list[Link]:
    asked = document.page.link
    own = asked.extra or Extra()
    dated = {name for name, page in rule.pages.items() if page.revisit == "lastmod"}
    base = Base(document.url, "utf-8")
    links: Keyed = {}
    for written, is_sitemap, lastmod in _entries(document, bool(dated)):
        if own.get("unmatched") and not is_sitemap:
            document.note("sitemap: left out, as `only` matches no sitemap of its index")
            break
        url = base.resolve(written)
        if url is None:
            document.note("sitemap: an entry is not a URL")
            continue
        page = asked.page if is_sitemap else asked.page or rule.page_for(url)
        extra = Extra(sitemap=True) if is_sitemap else None
        if lastmod and page in dated and not is_sitemap:
            extra = Extra(lastmod=lastmod)
        link = Link(url, page, asked.carry, asked.priority, False, extra)
        links.setdefault(rule.key(link), link)
    if not (links or document.notes):
        document.note("sitemap: it lists no URL")
    if "only" not in own:
        return list(links.values())
    try:
        return _chosen(list(links.values()), asked, own["only"])
    except TimeoutError:
        raise PageError("the regex in `only` took too long") from None


def _chosen(links: list[Link], asked: Link, only: str) -> list[Link]:
    """The links, less the sitemaps that `only` leaves out. The others take it a level down."""
    pattern, extra = Patterns([only]), Extra(sitemap=True, only=only)
    pages = [link for link in links if not (link.extra and link.extra.get("sitemap"))]
    sitemaps = [link for link in links if link.extra and link.extra.get("sitemap")]
    chosen = [link for link in sitemaps if pattern.search(link.url)]
    if not chosen and not pattern.search(asked.url):
        # The wanted sitemaps may lie a level deeper, as when robots.txt names only an index.
        chosen, extra["unmatched"] = sitemaps, True
    return pages + [link._replace(extra=extra) for link in chosen]


def _entries(document: Document, with_lastmod: bool) -> Iterator[_Entry]:
    source = _COMMENT.sub("", document.source)
    root = _ROOT.search(source)
    if root is None:
        yield from _lines(source)
    elif root[2] in ("urlset", "sitemapindex"):
        if not root[3] and f"</{root[1]}{root[2]}" not in source:
            raise PageError("broken sitemap: it is cut short", retry=True)
        yield from _listed(source[root.start() :], root[2], with_lastmod, document)
    else:
        from crawlerhub.extract.documents.xml import parse_xml

        for entry in parse_xml(document.source).element.iter("{*}item", "{*}entry"):
            if url := _own_page(entry, document.url):
                yield _Entry(url, False)
            else:
                document.note(_NO_URL)


def _listed(source: str, root: str, with_lastmod: bool, document: Document) -> Iterator[_Entry]:
    """The entries of a urlset or an index, which starts at its root element."""
    # The entries' prefix need not be the root's. Others, such as `image:`, mark no pages.
    first = _FIRST_ENTRY.search(source)
    prefix, name = first.groups("") if first else ("", "url")
    entry = rf"(?:{root}\b[^<>]*|</{prefix}{name}\s*)>\s*<{prefix}{name}(?:\s[^<>]*)?>"
    count = len(re.findall(entry, source))
    if source.count(f"<{prefix}loc") < count:  # Some entries hold their URL with no `loc`.
        source = re.sub(rf"{entry}(?={_BARE_URL})", rf"\g<0><{prefix}loc>", source)
    loc, lastmod = (_element(prefix + tag) for tag in ("loc", "lastmod"))
    is_index, found = root == "sitemapindex" or name == "sitemap", 0
    # A `lastmod` may stand before its `loc` or after it, so each entry is scanned by itself.
    for part in re.split(rf"</{prefix}url\s*>", source) if with_lastmod else [source]:
        urls = _texts(loc, part)
        dates = _texts(lastmod, part) if with_lastmod and len(urls) == 1 else []
        date = dates[0][:_LONGEST_LASTMOD] if dates else ""
        found += len(urls)
        for url in urls:
            yield _Entry(url, is_index, date)
    if count and not found:
        raise PageError("broken sitemap: none of its entries has a URL in a <loc>")
    for _ in range(count - found):
        document.note(_NO_URL)


def _own_page(entry: Any, feed_url: str) -> str | None:
    """The URL of a feed's entry. Its other links lead to comments, files or translations."""
    links = [
        link
        for link in entry.iterfind("{*}link")
        if link.get("rel", "").strip().lower() in _ALTERNATE
        and link.get("href", link.text or "").strip()
    ]
    if links:
        # An item of RSS has its page as text, whatever Atom links stand beside it.
        link = min(
            links, key=lambda one: ("href" in one.attrib, "html" not in one.get("type", "html"))
        )
        written: str = link.get("href", link.text).strip()
        base = link.base and Base(feed_url, "utf-8").resolve(link.base)
        return Base(base, "utf-8").resolve(written) if base else written
    guid = entry.find("{*}guid")
    is_page = guid is not None and guid.get("isPermaLink") != "false"
    return (guid.text or "").strip() if is_page else None


def _element(name: str) -> re.Pattern[str]:
    return re.compile(rf"<{name}(?:\s[^<>]*)?>\s*+(?:<!\[CDATA\[([^<>]*?)\]\]>|([^<]*))")


def _texts(element: re.Pattern[str], source: str) -> list[str]:
    texts = (
        raw or _ENTITY.sub(lambda entity: unescape(entity[0]), escaped)
        for raw, escaped in element.findall(source)
    )
    return [text for text in map(str.strip, texts) if text]


def _lines(source: str) -> list[_Entry]:
    entries = [_Entry(url, True) for url in _NAMED.findall(source)]
    entries += [_Entry(url.strip(), False) for url in _LISTED.findall(source)]
    if source.strip() and (not entries or source.lstrip().startswith("<")):
        raise PageError("not a sitemap: it holds no urlset, index, feed or list of URLs")
    return entries
