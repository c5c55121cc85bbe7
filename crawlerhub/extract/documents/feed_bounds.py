"""Finds where XML starts and ends, among the warnings and adverts that a server prints."""

import re

ROOTS = frozenset({"rss", "feed", "rdf", "urlset", "sitemapindex"})
LONGEST_JUNK = 32_768  # This much may stand before a feed, as a stack trace does.

_START = re.compile(
    r"""<\?xml\s[^<>]*+>\s*+(?:<[?!][^<>]*+>\s*+){0,9}+<(?:[\w.-]++:)?(?P<declared>[\w.-]++)
       |<rss\b[^<>]*+>\s*+<channel\b
       |<(?:feed|rdf:RDF|urlset|sitemapindex)\s[^<>]*?\bxmlns""",
    re.VERBOSE,
)
# After one of these, the XML is quoted in a page, a script or data, and is not the document.
_QUOTING = re.compile(r"""\A\s*+(?:\{|\[\s*+["{])|["'`]\s*+\Z|<!doctype\s+html|<html\b""", re.I)
_HOLDERS = [("<!--", "-->"), ("<![cdata[", "]]>")]
_HOLDERS += [(f"<{tag}", f"</{tag}") for tag in ("body", "code", "pre", "script", "textarea")]
_TAG = re.compile(r"</?([^\W\d][\w:.-]*+)")
_ROOT = re.compile(r"(?:[^<]++|<!--.*?-->|<[?!](?!--))*+<([^\W\d][\w:.-]*+)", re.S)
_JUNK_TAGS = """a b body br center div font h1 h2 h3 head hr html iframe img link meta noscript p
    pre script span strong style table"""


def start_of_xml(source: str, any_root: bool = False) -> int | None:
    """Where a feed starts, if only junk stands before it. With `any_root`, any declared XML."""
    found = _START.search(source, 0, LONGEST_JUNK)
    if found is None or not (any_root or (found["declared"] or "rss").lower() in ROOTS):
        return None
    junk = source[: found.start()].lower()
    if _QUOTING.search(junk) or any(junk.rfind(one) > junk.rfind(end) for one, end in _HOLDERS):
        return None
    return found.start()


def without_junk(source: str) -> str:
    """The text without what stands before its XML, or after its closed root element."""
    source = source[start_of_xml(source, any_root=True) or 0 :]
    root = _ROOT.match(source)
    if root is None or root[1].lower() in _JUNK_TAGS.split():
        return source  # An error message alone is no document.
    closing = source.rfind(f"</{root[1]}")
    end = source.find(">", closing) + 1
    if closing < 0 or not end:
        return source
    # Other tags are more data, which must not be dropped in silence.
    tags = _TAG.findall(source, end)
    is_junk = not tags or (tags[0].lower() in _JUNK_TAGS.split() and root[1] not in tags)
    return source[:end] if is_junk else source
