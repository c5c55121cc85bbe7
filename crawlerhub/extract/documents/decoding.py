"""Decodes a response's bytes into text, and tells its kind whatever the server claims."""

import re
import zlib

from w3lib.encoding import (
    html_body_declared_encoding,
    html_to_unicode,
    http_content_type_encoding,
    read_bom,
    resolve_encoding,
    to_unicode,
)

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import Page, PageError
from crawlerhub.extract.documents.feed_bounds import LONGEST_JUNK, ROOTS, start_of_xml

_SIGNATURES = {
    b"%PDF-": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF87a": "an image",
    b"GIF89a": "an image",
    b"PK\x03\x04": "a ZIP archive or office document",
    b"\xd0\xcf\x11\xe0": "an office document",
}
_CONTROL = re.compile("[\0-\x08\x0e-\x1a\x1c-\x1f]")
_ROOT = re.compile(
    r"\s*+(?:(?:<\?.*?>|<!--.*?-->|<!doctype(?:[^>\[]|\[.*?\])*+>)\s*+)*+<([\w:.-]+)", re.S | re.I
)
_GZIP = b"\x1f\x8b"
# A page is UTF-8 if it has this many valid non-ASCII characters for each invalid one. In other
# encodings, few byte sequences are valid UTF-8 by chance.
_VALID_PER_INVALID = 10


def unpack(body: bytes) -> bytes:
    """The content of a gzipped file; any other body as it is."""
    if not body.startswith(_GZIP):
        return body
    content = bytearray()
    while body.startswith(_GZIP):
        stream = zlib.decompressobj(zlib.MAX_WBITS | 16)
        try:
            content += stream.decompress(body, limits.UNPACKED_BYTES + 1 - len(content))
        except zlib.error as error:
            raise PageError(f"broken gzip file: {error}") from None
        if len(content) > limits.UNPACKED_BYTES:
            raise PageError(f"too large: over {limits.UNPACKED_BYTES >> 20} MB when unpacked")
        if not stream.eof:
            raise PageError("broken gzip file: it is cut short", retry=True)
        body = stream.unused_data
    return bytes(content)


def decode(page: Page, forced: str | None) -> tuple[str, str]:
    """The encoding and the text, as a browser would choose them."""
    body = unpack(page.body)
    # w3lib finds an XML declaration only at the very start.
    if (start := body.find(b"<?xml", 0, LONGEST_JUNK)) > 0 and read_bom(body)[0] is None:
        is_junk = body[:start].isspace() or start_of_xml(body[:LONGEST_JUNK].decode("latin-1"))
        body = body[start:] if is_junk else body
    if body[-5:].lower() == b"<meta":  # w3lib's search for a charset panics on this ending.
        body += b" "
    label = page.encoding or forced
    if label and read_bom(body)[0] is None:
        return resolve_encoding(label) or label, to_unicode(body, label)
    encoding, text = html_to_unicode(page.content_type or None, body, url=page.url)
    if encoding != "utf-8" and _is_mostly_utf8(body, page.content_type):
        return "utf-8", body.decode(errors="replace")
    return encoding, text


def _is_mostly_utf8(body: bytes, content_type: str) -> bool:
    """Whether a page that declares no encoding is UTF-8 but for a few bytes.

    Sites cut summaries in the middle of a character, which must not change how the rest is read.
    """
    if read_bom(body)[0] or http_content_type_encoding(content_type):
        return False
    if html_body_declared_encoding(body):
        return False
    text = body.decode(errors="replace")
    invalid = text.count("\ufffd")
    valid = len(text) - len(text.encode("ascii", "ignore")) - invalid
    return 0 < invalid * _VALID_PER_INVALID <= valid


def refuse_binary(page: Page, source: str) -> None:
    kind = next((name for mark, name in _SIGNATURES.items() if page.body.startswith(mark)), None)
    if kind is None:
        start = source[:512]
        if start.lstrip().startswith("<") or len(_CONTROL.findall(start)) <= len(start) // 20:
            return
        kind = f"binary data ({page.content_type.partition(';')[0] or 'no type'})"
    raise PageError(f"not a page: {kind}; to store such files, give a field `download: true`")


def markup_kind(source: str, media: str) -> str | None:
    """ "html" or "xml" for text that starts with a tag or holds a feed, and None for other text."""
    root = _ROOT.match(source)
    name = root[1].lower().rpartition(":")[2] if root else ""
    if name == "html":
        return "html"
    served = media.endswith("xml") and "xhtml" not in media
    if not media.endswith(("json", "csv")) and start_of_xml(source, any_root=served) is not None:
        return "xml"
    if root is None:
        return None
    declared = root[0].lstrip().startswith("<?xml") and "<!doctype html" not in root[0].lower()
    return "xml" if name in ROOTS or declared or served else "html"
