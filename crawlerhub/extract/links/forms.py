"""Builds the request that a page's form sends in a browser, ASP.NET postbacks included."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from form2request import form2request
from lxml.html import html_parser
from selectolax.lexbor import LexborNode

from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.documents.lxml_tree import LxmlTree
from crawlerhub.rules import Link
from crawlerhub.rules.base.templates import build_link

_POSTBACK = re.compile(
    r"""(?:__doPostBack|WebForm_PostBackOptions)\(\s*\\?["']([^"'\\]*)\\?["']
        \s*,\s*\\?["']([^"'\\]*)""",
    re.VERBOSE,
)
_BUTTONS = (
    'input[type="submit" i], input[type="image" i], button[type="submit" i], button:not([type])'
)
_CONTROLS = "input, select, textarea, button"


class Form(NamedTuple):
    url: str
    method: str
    fields: dict[str, list[str]]

    def link(
        self, page: str, given: Mapping[str, Any], values: Mapping[str, Any], document: Document
    ) -> Link:
        """The form's request. The rule's templates in `given` replace the page's own fields."""
        fields: dict[str, Any] = {
            _literal(name): [_literal(text) for text in texts]
            for name, texts in self.fields.items()
        }
        fields = {
            name: value for name, value in (fields | dict(given)).items() if value is not None
        }
        link = build_link(_literal(self.url), page, values, method="POST", form=fields)
        extra, base = link.extra or {}, document.base
        if self.method == "POST":
            legacy = base.encoding != "utf-8"
            return link._replace(extra=extra | {"charset": base.encoding}) if legacy else link
        url = re.split("[?#]", self.url)[0]
        if extra.get("secrets"):
            return build_link(_literal(url), page, values, method="GET", form=fields)
        query = "&".join(f"{base.quote(name)}={base.quote(text)}" for name, text in extra["form"])
        return build_link(_literal(f"{url}?{query}"), page, {})


def read_form(target: HtmlNode, document: Document, press: bool = True) -> Form | None:
    """What is sent by a form, by a button in it or by a postback link. None if nothing is."""
    node = target.node
    form = _owner(node)
    if form is None or "disabled" in node.attrs:
        return None
    scope = _scope(form)
    postback = _POSTBACK.search(f"{target.attr('href')} {target.attr('onclick')}")
    button = None
    if node.tag == "form":
        button = scope.css_first(_BUTTONS) if press else None
    elif node.tag in ("input", "button") and target.attr("type") not in ("button", "reset"):
        button, postback = node, None
    # ASP.NET shows "Next" on the last page as a link with no postback.
    elif node.tag == "a" and postback is None:
        return None
    fields = _fields(form, scope, document.url) | _pressed(button)
    if postback:
        fields |= {"__EVENTTARGET": [postback[1]], "__EVENTARGUMENT": [postback[2]]}
    action = _setting("action", form, button)
    url = document.base.resolve(action) if action else document.url
    method = "POST" if _setting("method", form, button).upper() == "POST" else "GET"
    return Form(url, method, fields) if url else None


def login_form(document: Document, names: list[str]) -> Form:
    """The form that has the most of the rule's fields. In a tie, one with a password wins."""
    root = document.root
    forms = root.node.css("form") if isinstance(root, HtmlNode) else []

    def score(form: LexborNode) -> tuple[int, bool]:
        scope = _scope(form)
        own = {control.attrs.get("name") for control in scope.css(_CONTROLS)}
        return len(own.intersection(names)), scope.css_first('[type="password" i]') is not None

    best = max(forms, key=score, default=None)
    if best is not None and any(score(best)) and isinstance(root, HtmlNode):
        form = read_form(HtmlNode(best, root.tree), document, not names_postback(names))
        if form is not None:
            return form
    raise ValueError(f"{document.url} has no form with a password or with {', '.join(names)}")


def names_postback(names: Any) -> bool:
    """Whether the rule's own fields make a postback, in which no button takes part."""
    return "__EVENTTARGET" in names


def _owner(node: LexborNode) -> LexborNode | None:
    forms = node.parser.css("form")
    if name := node.attrs.get("form"):
        return next((form for form in forms if form.id == name), None)
    scopes = {_scope(form).mem_id: form for form in forms}
    scopes |= {form.mem_id: form for form in forms}
    above: LexborNode | None = node
    while above is not None and above.mem_id not in scopes:
        above = above.parent
    if above is not None:
        return scopes[above.mem_id]
    return next((form for form in forms if form.css_first('[name="__VIEWSTATE"]')), None)


def _scope(form: LexborNode) -> LexborNode:
    """The element that holds a form's fields.

    That is the form, unless it opens between a table's rows: the parser then leaves it empty.
    """
    scope = form
    while scope.parent is not None and scope.parent.tag in ("tr", "tbody", "table"):
        scope = scope.parent
    return scope


def _fields(form: LexborNode, scope: LexborNode, url: str) -> dict[str, list[str]]:
    copy = html_parser.makeelement("form")
    copy.getroottree().docinfo.URL = url
    outside = [n for n in form.parser.css("[form]") if form.id and n.attrs.get("form") == form.id]
    for control in {n.mem_id: n for n in scope.css("input, select, textarea") + outside}.values():
        kind = (control.attrs.get("type") or "").lower()
        if "disabled" not in control.attrs and kind not in ("button", "file"):
            copy.append(LxmlTree(control, html_parser).root)
    body = form2request(copy, click=False, method="POST").body.decode()
    fields: dict[str, list[str]] = {}
    for name, text in parse_qsl(body, keep_blank_values=True):
        fields.setdefault(name, []).append(text)
    return fields


def _pressed(button: LexborNode | None) -> dict[str, list[str]]:
    name = None if button is None else button.attrs.get("name")
    if button is None or not name:
        return {}
    if (button.attrs.get("type") or "").lower() == "image":
        return {f"{name}.x": ["0"], f"{name}.y": ["0"]}
    return {name: [button.attrs.get("value") or ""]}


def _setting(name: str, form: LexborNode, button: LexborNode | None) -> str:
    own = None if button is None else button.attrs.get(f"form{name}")
    return (own or form.attrs.get(name) or "").strip()


def _literal(text: str) -> str:
    """Scraped text, escaped so that a `${` in it is not filled in as a template."""
    return text.replace("${", "$${")
