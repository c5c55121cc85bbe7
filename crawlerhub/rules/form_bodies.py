"""Encodes a form's fields in each of the ways that a browser can."""

from hashlib import blake2b
from urllib.parse import urlencode

from crawlerhub.rules.urls.link import MULTIPART, PLAIN, Extra

URLENCODED = "application/x-www-form-urlencoded"
_IN_NAME = str.maketrans({'"': "%22", "\r": "%0D", "\n": "%0A"})


def form_body(extra: Extra) -> tuple[bytes, str]:
    """The body for a link's `form`, and its content type."""
    pairs = [(name, value) for name, value in extra["form"]]
    charset, enctype = extra.get("charset", "utf-8"), extra.get("enctype")
    if enctype == MULTIPART:
        boundary = f"----FormBoundary{blake2b(repr(pairs).encode(), digest_size=12).hexdigest()}"
        files = extra.get("files", [])
        parts = (_part(name, value, name in files and not value) for name, value in pairs)
        text = "".join(f"--{boundary}\r\n{part}\r\n" for part in parts) + f"--{boundary}--\r\n"
        return text.encode(charset, "xmlcharrefreplace"), f"{MULTIPART}; boundary={boundary}"
    if enctype == PLAIN:
        text = "".join(f"{name}={value}\r\n" for name, value in pairs)
        return text.encode(charset, "xmlcharrefreplace"), PLAIN
    return urlencode(pairs, encoding=charset, errors="xmlcharrefreplace").encode(), URLENCODED


def _part(name: str, value: str, is_empty_file: bool) -> str:
    file = '; filename=""\r\nContent-Type: application/octet-stream' if is_empty_file else ""
    return f'Content-Disposition: form-data; name="{name.translate(_IN_NAME)}"{file}\r\n\r\n{value}'
