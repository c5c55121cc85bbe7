"""Writes an element as Markdown."""

import re

from selectolax.lexbor import LexborNode

from crawlerhub.extract.base import limits
from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.data.node import as_html
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.nodes import Node

_UNSEEN = frozenset({"script", "style", "noscript", "noframes", "template", "iframe", "svg"})
_INDENTED = frozenset({"blockquote", "dd", "li", "ol", "ul"})
_CODE = frozenset({"pre", "code", "kbd", "samp"})
_TABLE_PARTS = frozenset({"thead", "tbody", "tfoot", "tr"})
_TAG_START = re.compile(r"<(?=[A-Za-z/!?])")


def to_markdown(node: Node, document: Document) -> str:
    """The element, or the HTML that the node holds, with absolute links and images."""
    from html_to_markdown import ConversionOptions, PreprocessingOptions, convert

    element = as_html(node)
    if element.node.tag in _UNSEEN:
        return ""
    # The converter drops what lies too deep for it.
    if element.deeper_than(64) and element.deeper_than(limits.MARKDOWN_DEPTH):
        raise PageError(f"nested too deep: more than {limits.MARKDOWN_DEPTH} levels for Markdown")
    copy = element.copy().node
    _prepare(copy, document)
    options = ConversionOptions(
        base_url=document.base.within(node.bases()).url,
        compact_tables=True,
        escape_asterisks=True,
        extract_metadata=False,
        # The rule decides what is left out, by `remove` and `visible`.
        hidden_content="reachable",
        preprocessing=PreprocessingOptions(enabled=False),
        inline_data_media="alt_text_only",
    )
    source = f"<table>{copy.html}</table>" if copy.tag in _TABLE_PARTS else copy.html or ""
    return (convert(source, options).content or "").strip()


def _prepare(element: LexborNode, document: Document) -> None:
    """Drop the scripts and tidy the text, or refuse what the converter could not hold in memory."""
    waiting, work = [(element, 0, 0, False)], 0
    while waiting:
        node, depth, indent, in_code = waiting.pop()
        text, tag = node.text_content, node.tag
        # The converter copies text for each element around it, and each line's indent for each
        # list or quote.
        work += indent**2 + (depth * len(text) + indent**2 * text.count("\n") if text else 0)
        if work > limits.MARKDOWN_COPIES:
            raise PageError("nested too deep: too much text at too many levels for Markdown")
        if text is not None:
            if not in_code and not text.isspace() and (tidied := _tidy(text)) != text:
                node.replace_with(tidied)
        elif tag in _UNSEEN:
            node.decompose()
        else:
            document.check_time()
            # In code, a link would show as its brackets and its URL.
            href = node.attrs.get("href") if tag == "a" else None
            if href and (in_code or "javascript:" in href.lower()):
                del node.attrs["href"]
            within = depth + 1, indent + (tag in _INDENTED), in_code or tag in _CODE
            waiting += [(child, *within) for child in node.iter(include_text=True)]


def _tidy(text: str) -> str:
    """The text without the source's line breaks, and with nothing that Markdown takes for a tag.

    The converter's own escaping would also put a backslash before every full stop and hyphen.
    """
    return _TAG_START.sub("&lt;", text.replace("\n", " "))
