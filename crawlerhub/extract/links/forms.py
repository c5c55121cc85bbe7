"""Builds the request that a page's form sends in a browser, ASP.NET postbacks included."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from frostwork import resolve_label
from selectolax.lexbor import LexborNode
from w3lib.encoding import resolve_encoding

from crawlerhub.extract.documents.base_url import Base
from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.documents.html import HtmlNode
from crawlerhub.extract.links.controls import (
    controls_of,
    entries_of,
    is_disabled,
    kind_of,
    owner_of,
    submits,
)
from crawlerhub.rules import Link
from crawlerhub.rules.base.templates import build_link
from crawlerhub.rules.urls.link import MULTIPART, PLAIN, Extra

_POSTBACK = re.compile(
    r"""(?:__doPostBack|WebForm_PostBackOptions)\(\s*\\?["']([^"'\\]*)\\?["']
        \s*,\s*\\?["']([^"'\\]*)""",
    re.VERBOSE,
)
_SECRET = re.compile(r"(\$\$\{|\$\{[^{}]+\})")
_SAYS_GB18030 = re.compile(r"""charset\s*=\s*["']?gb18030""", re.IGNORECASE)


class Form(NamedTuple):
    url: str
    method: str
    fields: list[tuple[str, str]]
    encoding: Extra  # These are those of `charset`, `enctype` and `files` that it needs.

    def link(self, page: str, given: Mapping[str, Any], values: Mapping[str, Any]) -> Link:
        """The form's request. The rule's templates in `given` replace the page's own fields."""
        own = [(_literal(name), _literal(text)) for name, text in self.fields]
        fields = _with_fields(own, given)
        link = build_link(_literal(self.url), page, values, method="POST", form=fields)
        extra = link.extra or Extra()
        if self.method == "POST":
            return link._replace(extra=extra | self.encoding)
        base = Base(self.url, self.encoding.get("charset", "utf-8"))
        quote = partial(_quoted_template, base) if extra.get("secrets") else base.quote
        query = "&".join(f"{quote(name)}={quote(text)}" for name, text in extra["form"])
        return build_link(f"{_literal(re.split('[?#]', self.url)[0])}?{query}", page, {})


def read_form(target: HtmlNode, document: Document, press: bool = True) -> Form | None:
    """What is sent by a form, by a button in it or by a postback link. None if nothing is."""
    node = target.node
    form = owner_of(node) or _postback_form(node)
    # A link works in a disabled fieldset, but ASP.NET disables its own with the attribute.
    if form is None or ("disabled" in node.attrs if node.tag == "a" else is_disabled(node)):
        return None
    postback = _POSTBACK.search(f"{target.attr('href')} {target.attr('onclick')}")
    if submits(node):
        return _sent(form, node, document)
    # ASP.NET shows "Next" on the last page as a link with no postback.
    if node.tag == "a" and postback is None:
        return None
    button = _default_button(form) if press and node.tag == "form" else None
    sent = _sent(form, None if button is None or is_disabled(button) else button, document)
    if sent and postback:
        event = {"__EVENTTARGET": postback[1], "__EVENTARGUMENT": postback[2]}
        return sent._replace(fields=_with_fields(sent.fields, event))
    return sent


def login_form(document: Document, names: list[str]) -> Form:
    """The form that has the most of the rule's fields. In a tie, one with a password wins."""
    root = document.root
    forms = root.node.css("form") if isinstance(root, HtmlNode) else []

    def score(form: LexborNode) -> tuple[int, bool]:
        controls = controls_of(form)
        own = {control.attrs.get("name") for control in controls}
        return len(own.intersection(names)), "password" in map(kind_of, controls)

    best = max(forms, key=score, default=None)
    if best is not None and any(score(best)):
        # A disabled button is pressed too, since a script would enable it once the form is filled.
        button = None if names_postback(names) else _default_button(best)
        if form := _sent(best, button, document):
            return form
    raise ValueError(f"{document.url} has no form with a password or with {', '.join(names)}")


def names_postback(names: Any) -> bool:
    """Whether the rule's own fields make a postback, in which no button takes part."""
    return "__EVENTTARGET" in names


def _postback_form(node: LexborNode) -> LexborNode | None:
    """ASP.NET's one form, for an element that faulty markup has left outside it."""
    forms = [] if "form" in node.attrs else node.parser.css("form")
    return next((form for form in forms if form.css_first('[name="__VIEWSTATE"]')), None)


def _default_button(form: LexborNode) -> LexborNode | None:
    return next(filter(submits, controls_of(form)), None)


def _sent(form: LexborNode, button: LexborNode | None, document: Document) -> Form | None:
    action, method = _setting("action", form, button), _setting("method", form, button).upper()
    url = document.base.resolve(action) if action else document.url
    if url is None or method == "DIALOG":
        return None
    controls, (label, codec) = controls_of(form), _charset(form, document)
    if button is not None and all(button.mem_id != control.mem_id for control in controls):
        controls.append(button)
    encoding = Extra() if codec == "utf-8" else Extra(charset=codec)
    if (enctype := _setting("enctype", form, button).lower()) in (MULTIPART, PLAIN):
        encoding["enctype"] = enctype
        if files := [one.attrs.get("name") or "" for one in controls if kind_of(one) == "file"]:
            encoding["files"] = files
    fields = entries_of(controls, button, label)
    return Form(url, "POST" if method == "POST" else "GET", fields, encoding)


def _charset(form: LexborNode, document: Document) -> tuple[str, str]:
    """The encoding in which the form is sent, by its name in browsers and by Python's."""
    accepted = (form.attrs.get("accept-charset") or "").replace(",", " ").split()
    if label := next(filter(None, map(resolve_label, accepted)), None):
        codec = resolve_encoding(label) or "utf-8"
    else:
        codec = document.base.encoding
        # Pages in GBK are read with the codec of its superset.
        is_gbk = codec == "gb18030" and not _SAYS_GB18030.search(
            document.page.content_type + document.source[:1024]
        )
        label = "GBK" if is_gbk else resolve_label(codec) or resolve_label(codec.replace("_", "-"))
    return ("UTF-8", "utf-8") if codec.startswith("utf") else (label or codec, codec)


def _with_fields(own: list[tuple[str, str]], given: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Each given field takes the place of the first of its name, and None leaves a name out."""
    rest = dict(given)
    fields = [(name, rest.pop(name, None) if name in given else text) for name, text in own]
    return [(name, value) for name, value in (*fields, *rest.items()) if value is not None]


def _quoted_template(base: Base, template: str) -> str:
    """A template for a query, in which the secrets keep their places."""
    parts = _SECRET.split(template)
    return "".join(
        part if number % 2 and part != "$${" else base.quote(part.replace("$${", "${"))
        for number, part in enumerate(parts)
    )


def _setting(name: str, form: LexborNode, button: LexborNode | None) -> str:
    if button is not None and f"form{name}" in button.attrs:
        form, name = button, f"form{name}"
    return (form.attrs.get(name) or "").strip()


def _literal(text: str) -> str:
    """Scraped text, escaped so that a `${` in it is not filled in as a template."""
    return text.replace("${", "$${")
