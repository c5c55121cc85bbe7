"""The `xslt` extractor. A stylesheet can read no file and no address."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from crawlerhub.extract.base.result import PageError
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.documents.xml import XmlNode
from crawlerhub.extract.selectors.query import UNBOUNDED, Cost
from crawlerhub.extract.values.context import Context
from crawlerhub.plugins import extractor
from crawlerhub.rules.schema.models import PageType

_XSL = "{http://www.w3.org/1999/XSL/Transform}"
_DOCUMENT = re.compile(r"(?<![\w.:-])document\s*\(")


class _Refuser(etree.Resolver):  # type: ignore[misc]
    """Stops the parser from loading any file or URL that a stylesheet names."""

    def resolve(self, url: str, *_: Any) -> None:
        raise ValueError(f"A stylesheet may not read {url}.")


def _compile(spec: PageType, context: Context) -> Any:
    context.costs.add(Cost(UNBOUNDED))
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    parser.resolvers.add(_Refuser())
    try:
        sheet = etree.fromstring((spec.xslt or "").strip().encode(), parser)
        if sheet.getroottree().docinfo.doctype:
            raise ValueError("A stylesheet may not have a DOCTYPE or entities. Remove it.")
        if next(sheet.iter(f"{_XSL}include", f"{_XSL}import"), None) is not None:
            raise ValueError("A stylesheet may not include or import another. Paste it in.")
        if any(_DOCUMENT.search(text) for text in sheet.xpath("//@*")):
            raise ValueError("A stylesheet may not call document(). Follow the link instead.")
        return etree.XSLT(sheet, access_control=etree.XSLTAccessControl.DENY_ALL)
    except (etree.XMLSyntaxError, etree.XSLTError) as error:
        raise ValueError(f"The stylesheet is not valid XSLT 1.0: {error}") from None


@extractor("xslt", prepare=_compile)
def transform(document: Document, stylesheet: Any) -> Iterator[dict[str, Any]]:
    root = document.root
    if not isinstance(root, HtmlNode | XmlNode):
        raise PageError(f"XSLT failed: it needs HTML or XML, and the page is {document.kind}")
    try:
        result = stylesheet(
            root.tree.xpath.lxml_tree.root if isinstance(root, HtmlNode) else root.element
        )
    except etree.XSLTError as error:
        raise PageError(f"XSLT failed: {str(error).splitlines()[0][:300]}") from None
    items = [] if result.getroot() is None else _children(result.getroot())
    document.rows = len(items)
    for item in items:
        data = _data(item)
        yield data if isinstance(data, dict) else {_name(item): data}


def _data(element: Any) -> Any:
    children = _children(element)
    attributes = {etree.QName(name).localname: text.strip() for name, text in element.items()}
    if not children:
        text = "".join(element.xpath("text()")).strip()
        return attributes | ({"text": text} if text else {}) if attributes else text
    if all(_name(child) == "item" for child in children):
        return [_data(child) for child in children]
    named: dict[str, list[Any]] = {}
    for child in children:
        named.setdefault(_name(child), []).append(_data(child))
    return attributes | {name: all_[0] if len(all_) == 1 else all_ for name, all_ in named.items()}


def _children(element: Any) -> list[Any]:
    return list(element.iterchildren(etree.Element))


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
