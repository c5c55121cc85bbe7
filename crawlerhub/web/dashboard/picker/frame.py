"""Writes a page out again for the picker's frame: inert, self-contained, each element numbered.

The frame's sandbox and policy stop scripts and requests. This copy holds none to begin with, and
all its text is escaped, so a browser cannot read markup into it that is not written here.
"""

import base64
import re
from collections.abc import Iterator, Mapping
from html import escape

from selectolax.lexbor import LexborNode

from crawlerhub.extract import Document, Page
from crawlerhub.extract.documents.base_url import Base
from crawlerhub.extract.links.resources import IMPORT, image_source, is_stylesheet, stylesheet_text
from crawlerhub.learn.draft.sample import Sample
from crawlerhub.web.dashboard.static_files import files

POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline';"
    " img-src data:; font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)

_NUMBER = "data-crawlerhub"
_LEFT_OUT = frozenset(
    """animate applet audio base embed frame frameset iframe link math meta noembed noframes
    noscript object portal script set source template title track""".split()  # noqa: SIM905
)
_RENAMED = {"xmp": "pre", "plaintext": "pre", "image": "g", "form": "div"}
_VOID = frozenset({"area", "br", "col", "hr", "img", "input", "wbr"})
_NAME = re.compile(r"[a-zA-Z][\w-]*", re.ASCII)
_ACTIVE = re.compile(
    r"on.*|.*(src|srcset|href|action)|srcdoc|ping|poster|background|manifest|name|is|target"
    rf"|autofocus|accesskey|tabindex|contenteditable|draggable|disabled|inert"
    rf"|popover.*|command.*|{_NUMBER}.*",
    re.I,
)
_CSS_URL = re.compile(r"""url\(\s*+(?!["']?(?:data:|#))(?:"[^"]*"|'[^']*'|[^)]*+)\s*\)?""", re.I)
_BLANK = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='48' height='48'/%3E"
_IMPORT_DEPTH = 4
# At most this much of styles and images is inlined, because a page may name one many times.
_INLINED = 30 * 2**20


def framed(sample: Sample, assets: Mapping[str, Page]) -> bytes:
    return _Writer(sample.document, sample.number_by_id, assets).write(sample.root)


class _Writer:
    def __init__(self, document: Document, numbers: Mapping[int, int], assets: Mapping[str, Page]):
        self._base, self._numbers, self._assets = document.base, numbers, assets
        self._room = _INLINED

    def write(self, root: LexborNode) -> bytes:
        parts = ["<!DOCTYPE html>"]
        stack: list[LexborNode | str] = [root]
        while stack:
            node = stack.pop()
            if isinstance(node, str):
                parts.append(node)
            elif node.is_text_node:
                parts.append(escape(node.text_content or "", quote=False))
            elif node.is_element_node:
                stack += reversed(list(self._element(node)))
        return "".join(parts).encode(errors="replace")

    def _element(self, node: LexborNode) -> Iterator[LexborNode | str]:
        tag = (node.tag or "").lower()
        if tag == "style" or is_stylesheet(node):
            yield self._style(node)
        elif tag not in _LEFT_OUT:
            tag = _RENAMED.get(tag, tag) if _NAME.fullmatch(tag) else "span"
            pairs = "".join(f' {name}="{escape(text)}"' for name, text in self._attributes(node))
            yield f"<{tag}{pairs}>"
            if tag == "head":
                yield f"<style>{files()['frame.css'].decode()}</style>"
            if tag not in _VOID:
                yield from node.iter(include_text=True)
                yield f"</{tag}>"

    def _attributes(self, node: LexborNode) -> Iterator[tuple[str, str]]:
        attributes = node.attributes
        yield _NUMBER, str(self._numbers[node.mem_id])
        for name, text in attributes.items():
            if _NAME.fullmatch(name) and not _ACTIVE.fullmatch(name):
                yield name, _CSS_URL.sub("none", text or "")
        if node.tag in ("a", "button", "input", "select", "textarea", "summary"):
            yield "tabindex", "-1"
        if node.tag == "a" and "href" in attributes:
            yield "href", "#"
            yield "draggable", "false"
        if node.tag == "details":
            yield "open", ""
        if node.tag == "img":
            yield "src", self._image(image_source(node))

    def _image(self, source: str) -> str:
        if source.startswith("data:image/"):
            return source
        image = self._asset(self._base, source)
        kind = image and re.match(r"image/[\w.+-]+", image.content_type)
        if image and kind:
            return f"data:{kind[0]};base64,{base64.b64encode(image.body).decode()}"
        return _BLANK

    def _style(self, node: LexborNode) -> str:
        if node.tag == "link":
            css = self._sheet(self._base, node.attributes.get("href") or "", 0)
        else:
            css = self._with_imports(node.text(), self._base, 0)
        css = _CSS_URL.sub("none", css)
        # A "<" that could open a tag is escaped. The operator in a media query stays, as no name
        # follows it directly.
        css = re.sub(r"<(?=[a-zA-Z/!?])", r"\\3c ", css)
        return f'<style media="{escape(node.attributes.get("media") or "all")}">{css}</style>'

    def _sheet(self, base: Base, address: str, depth: int) -> str:
        sheet = self._asset(base, address) if depth <= _IMPORT_DEPTH else None
        if sheet is None:
            return ""
        return self._with_imports(stylesheet_text(sheet), Base(sheet.url, "utf-8"), depth + 1)

    def _with_imports(self, css: str, base: Base, depth: int) -> str:
        def imported(found: re.Match[str]) -> str:
            return f"@media {found[2].strip() or 'all'}{{{self._sheet(base, found[1], depth)}}}"

        return IMPORT.sub(imported, css)

    def _asset(self, base: Base, address: str) -> Page | None:
        asset = self._assets.get(base.resolve(address) or "")
        self._room -= len(asset.body) + 1000 if asset else 0
        return asset if self._room > 0 else None
