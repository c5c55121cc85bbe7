"""Converts links and other structured values to and from columns."""

import hashlib
import re
import zlib
from typing import Any

import orjson

from crawlerhub.errors import UsageError
from crawlerhub.hub.db.rows import LinkColumns
from crawlerhub.rules import Link, Rule

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def _bytes(value: Any) -> bytes:
    try:
        return orjson.dumps(value, default=tuple)
    except TypeError as error:
        raise UsageError(f"This value cannot be stored as JSON: {error}.") from error


def dump(value: Any) -> str:
    return _bytes(value).decode()


def dump_some(value: Any) -> str | None:
    return dump(value) if value else None


def parse(text: str | None) -> Any:
    return None if text is None else orjson.loads(text)


def pack_links(links: list[Link]) -> bytes | None:
    return zlib.compress(_bytes(links), 1) if links else None


def unpack_links(packed: bytes | None) -> list[Link]:
    return [Link(*link) for link in orjson.loads(zlib.decompress(packed))] if packed else []


def link_of(row: LinkColumns) -> Link:
    return Link(
        row["url"], row["page"], parse(row["carry"]), row["priority"], True, parse(row["extra"])
    )


def line(text: str, limit: int = 500) -> str:
    """A site's or worker's text as one line that every database and terminal can hold."""
    text = _UNPRINTABLE.sub(" ", text)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def short_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def signature(rule: Rule, row: LinkColumns) -> str:
    """A hash of the rules, carried values and `lastmod` that a page's items depend on.

    A URL whose stored signature differs, or is NULL, is due: it is fetched and extracted afresh.
    """
    page = rule.pages.get(row["page"])
    # Every page type counts for a watched page, which decides whether the pages below it are
    # fetched, and for a sitemap, which may list any type.
    names = [row["page"]] if page and page.watch is None else rule.pages
    parts = [rule.signature(name) for name in names]
    if row["extra"] and (dated := [n for n, one in rule.pages.items() if one.revisit == "lastmod"]):
        extra = parse(row["extra"])
        if extra.get("sitemap"):
            # Its stored links have a `lastmod` only if they lead to these types.
            parts += dated
        elif row["page"] in dated and "lastmod" in extra:
            parts.append(extra["lastmod"])
    return short_hash(f"{parts}{row['carry']}{rule.spec.archive == 'all'}")
