"""Tells what a response is from its headers."""

from typing import Any

from scrapy.http import Headers, HtmlResponse, JsonResponse, Response, TextResponse, XmlResponse

_BY_TYPE = [
    (b"html", HtmlResponse),
    (b"/xml", XmlResponse),
    (b"+xml", XmlResponse),
    (b"json", JsonResponse),
    (b"text/", TextResponse),
    (b"javascript", TextResponse),
]
_BY_START = [(b"<html", HtmlResponse), (b"<!doctype html", HtmlResponse), (b"<?xml", XmlResponse)]


def header(headers: Headers, name: bytes) -> bytes:
    """Its last value, or nothing. Quicker than `Headers.get`, given a name in title case."""
    values = dict.get(headers, name)
    return values[-1] if values else b""


def headers_of(response: Response) -> dict[str, str]:
    """The headers by their names in lower case, with repeated ones joined."""
    return {
        name.decode("latin-1").lower(): b", ".join(values).decode(errors="replace")
        for name, values in response.headers.items()
    }


def response_class(content_type: bytes, body: bytes) -> type[Response]:
    """Scrapy's class for a response, on which `css`, `json` and rendering depend."""
    kind = content_type.partition(b";")[0].lower()
    for word, cls in _BY_TYPE:
        if word in kind:
            return cls
    start = body[:5000].lower()
    if b"\0" in start:
        return Response
    return next((cls for word, cls in _BY_START if word in start), TextResponse)


def changed(response: Response, cls: type[Response] | None = None, **changes: Any) -> Response:
    """`Response.replace`, which would decode the body to find its encoding, and may panic at it."""
    kept = {name: getattr(response, name) for name in Response.attributes}
    return (cls or type(response))(**kept | changes)
