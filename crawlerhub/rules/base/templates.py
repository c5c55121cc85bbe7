"""Filling in `${name}`, with each value encoded for the place where it lands."""

import json
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from html import escape
from typing import Any
from urllib.parse import quote, quote_plus

from crawlerhub.errors import UsageError
from crawlerhub.rules.base.tokens import replace_all
from crawlerhub.rules.urls.link import Extra, Link
from crawlerhub.rules.urls.parsing import absolute

SECRET_PREFIX = "CRAWLERHUB_SECRET_"
RESERVED = ("task", "url", "value")

Values = Mapping[str, Any]
# An encoder takes a value and the text that precedes it, and gives the text to fill in.
Encoder = Callable[[Any, str], str]
Lookup = Callable[[str], Any]

# A slot may hold braces only in a filter's arguments. Other text with braces is no slot.
_SLOT = re.compile(r"\$\$\{|\$\{([^{}]+|[^{}|]+\|(?!\|)[^{}(]*\([^{}]*(?:\{[^{}]*\}[^{}]*)+)\}")
_ORIGIN = re.compile(r"(?:\w+:)?//[^/]+")
_JSON_START = re.compile(r'\s*(\[|\{\s*["}])')
_QUOTE_OR_ESCAPE = re.compile(r'"|\\.', re.S)
_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_FORM_START = re.compile(r"[\w.%\[\]-]+=")
_URLENCODED = re.compile(r"\|\s*urlencode\s*$")
_DOTS = re.compile(r"(?:\.|%2[eE]){1,2}")
# This random text stands for a secret while a request is encoded, so that no page can forge it.
_MARK = f"s{os.urandom(12).hex()}"
MARKED = re.compile(rf"{_MARK}([0-9a-f]+)x")
_MARKED_AFTER_DOLLARS = re.compile(rf"(?<!\$)(\$*+){MARKED.pattern}")


class _Word(str):
    """A value that is only ever a part of a path."""


class _Encoded(_Word):
    """Such a value that `urlencode` has encoded already."""


def is_empty(value: Any) -> bool:
    """Null, "" and [] are empty; 0 and false are values."""
    return value is None or value == "" or value == []


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False, default=str)


def names_in(template: Any) -> Iterator[str]:
    """The text of each slot of a template, at any depth: a name or an expression."""
    if isinstance(template, str):
        yield from filter(None, _SLOT.findall(template))
    elif isinstance(template, dict | list | tuple):
        for part in template.items() if isinstance(template, dict) else template:
            yield from names_in(part)


def names_in_text(template: Any) -> Iterator[str]:
    """Those of `names_in` that become part of a text, and so cannot be null."""
    if isinstance(template, dict | list | tuple):
        for part in template.items() if isinstance(template, dict) else template:
            yield from names_in_text(part)
    elif not is_one_slot(template):
        yield from names_in(template)


def is_one_slot(template: Any) -> bool:
    whole = _SLOT.fullmatch(template) if isinstance(template, str) else None
    return whole is not None and whole[1] not in (None, "$")


def expand(text: str, values: Values) -> str:
    """Plain text with its values filled in. A missing value, or a secret, gives nothing."""
    return _fill(text, values.get, _plain)


def expand_data(template: Any, values: Values) -> Any:
    """`expand` at any depth. A string that is one `${name}` keeps the value's type."""
    return _fill_data(template, values.get)


def expand_known(text: str, values: Values) -> str:
    """The template with these values filled in. Other names stay, for `reveal_text`."""
    if "${" not in text:
        return text
    filled = _fill(text, lambda name: values[name] if name in values else mark(name), _plain)
    return str(as_template(filled))


def build_link(
    url: str,
    page: str,
    values: Values,
    *,
    base: str | None = None,
    method: str | None = None,
    form: Mapping[str, Any] | list[tuple[str, Any]] | None = None,
    body: Any = None,
    carry: dict[str, Any] | None = None,
    priority: int = 0,
    deeper: bool = True,
    extra: Extra | None = None,
    words: Collection[str] = (),
) -> Link:
    """The link that a rule's templates describe. A bad URL raises ValueError.

    `url`, `form` and `body` are the rule's own text: scraped text belongs in `values`. Within a
    path, the values named in `words` can neither start a query nor climb out of their folder.
    """
    secrets = []

    def lookup(name: str) -> Any:
        # A param or a carried value may be named `login.x` too.
        if not (name.startswith("secret.") or (name.startswith("login.") and name not in values)):
            return values.get(name)
        secrets.append(name)
        return mark(name)

    def for_url(name: str) -> Any:
        if _URLENCODED.search(name):
            return _Encoded(as_text(lookup(name)))
        return _Word(as_text(lookup(name))) if name in words else lookup(name)

    address = absolute(_fill(url, for_url, _in_url), base)
    request: Extra = {}
    if form is not None:
        fields = form if isinstance(form, list) else form.items()
        request["form"] = [
            pair for name, value in fields for pair in _pairs(_fill_data({name: value}, lookup))
        ]
    if body is not None:
        request["body"] = _fill_body(body, lookup)
    method = (method or ("POST" if request else "GET")).upper()
    if method != "GET":
        request["method"] = method
    elif "form" in request:
        address = _with_query(address, request.pop("form"))
    if secrets:
        address, request = as_template(address), as_template(request)
        request["secrets"] = True
    return Link(
        address, page, carry or None, priority, deeper, (extra or Extra()) | request or None
    )


def reveal(link: Link, tokens: Values | None = None) -> Link:
    """The link with its secrets and tokens filled in. It may be sent, but not stored or logged."""
    if not link.extra or not link.extra.get("secrets"):
        return link
    extra, lookup = link.extra.copy(), _with_secrets(tokens)
    del extra["secrets"]
    if "form" in extra:
        extra["form"] = _fill_data(extra["form"], lookup)
    if "body" in extra:
        extra["body"] = _fill_body(extra["body"], lookup)
    url = _fill(link.url, lookup, _in_query)
    return link._replace(url=url, extra=extra)


def conceal(link: Link) -> Link:
    """Undoes `reveal`, for a site that repeats a secret in its links, as an API may its key."""
    extra = link.extra or Extra()
    if extra.keys() & {"secrets", "form", "body"}:
        return link
    escaped = link.url.replace("${", "$${")
    hidden = redact(escaped)
    return link if hidden == escaped else link._replace(url=hidden, extra=extra | {"secrets": True})


def reveal_text(text: str, values: Values | None = None) -> str:
    """Text of the rule with its secrets filled in, and other names from `values`."""
    return _fill(text, _with_secrets(values), _plain)


def reveal_data(template: Any, values: Values) -> Any:
    """`reveal_text` at any depth. A string that is one `${name}` keeps the value's type."""
    return _fill_data(template, _with_secrets(values))


def reveal_marks(url: str, tokens: Values) -> str:
    """The URL with each token in the place of its mark."""
    return MARKED.sub(lambda found: _in_query(tokens.get(_marked_name(found[1])), ""), url)


def redact(text: str) -> str:
    """The text with every secret and token of this process hidden, however it is spelled."""
    text = unmarked(replace_all(text, mark))
    hidden = {
        spelling: f"${{secret.{name.removeprefix(SECRET_PREFIX)}}}"
        for name in os.environ
        if name.startswith(SECRET_PREFIX) and (value := os.environ[name])
        for spelling in _spellings(value)
    }
    if not hidden:
        return text
    # A token's placeholder stays whole, even if a secret is a word such as `token`.
    choices = [r"\$\{login\.[\w-]+\}", *map(re.escape, sorted(hidden, key=len, reverse=True))]
    return re.sub("|".join(choices), lambda found: hidden.get(found[0], found[0]), text)


def _spellings(value: str) -> set[str]:
    encoded = {quote(value, safe=""), quote(value), quote_plus(value), escape(value)}
    quoted = (json.dumps(value), json.dumps(value, ensure_ascii=False), repr(value))
    # A header is logged as bytes, and a site may echo it as if it were Latin-1.
    sent = value.encode(errors="replace")
    as_header = {repr(sent)[2:-1], sent.decode("latin-1"), repr(sent.decode("latin-1"))[1:-1]}
    return {value, *encoded, *as_header, *(text[1:-1] for text in quoted)}


def _with_secrets(values: Values | None) -> Lookup:
    known = values or {}
    return lambda name: _secret(name) if name.startswith("secret.") else known.get(name)


def _secret(name: str) -> str:
    variable = SECRET_PREFIX + name.removeprefix("secret.")
    if variable not in os.environ:
        raise UsageError(f"the rule uses ${{{name}}}: set the variable {variable}")
    return os.environ[variable]


def _fill(text: str, lookup: Lookup, encode: Encoder) -> str:
    if "${" not in text:
        return text
    filled, end = "", 0
    for slot in _SLOT.finditer(text):
        filled += text[end : slot.start()]
        end = slot.end()
        if slot[1] in (None, "$"):
            filled += slot[1] or "${"
        else:
            filled += encode(lookup(slot[1]), filled)
    return filled + text[end:]


def _fill_data(template: Any, lookup: Lookup) -> Any:
    if isinstance(template, str):
        return lookup(template[2:-1]) if is_one_slot(template) else _fill(template, lookup, _plain)
    if isinstance(template, dict):
        return {_fill(k, lookup, _plain): _fill_data(v, lookup) for k, v in template.items()}
    if isinstance(template, list):
        return [_fill_data(part, lookup) for part in template]
    return template


def _fill_body(body: Any, lookup: Lookup) -> Any:
    if not isinstance(body, str):
        return _fill_data(body, lookup)
    if _JSON_START.match(body):
        return _fill(body, lookup, _json_encoder())
    if body.lstrip().startswith("<"):
        return _fill(body, lookup, lambda value, _: escape(as_text(value)))
    return _fill(body, lookup, _in_query if _FORM_START.match(body) else _plain)


def _plain(value: Any, _before: str) -> str:
    return as_text(value)


def _in_query(value: Any, _before: str) -> str:
    return quote(as_text(value), safe="%" * isinstance(value, _Encoded), errors="replace")


def _in_url(value: Any, before: str) -> str:
    if "?" in before:
        return _in_query(value, before)
    text = as_text(value)
    is_whole_path = text.startswith("/") and _ORIGIN.fullmatch(before)
    if isinstance(value, _Word) and before and not is_whole_path:
        return _in_path(text, before)
    if not before or text.startswith("/"):
        return text
    # In a path, `C#` and `why?` are words, while `item?id=3` brings its own query.
    return re.sub(r"#|\?(?![^=]+=)|%(?![0-9a-fA-F]{2})", lambda found: quote(found[0]), text)


def _in_path(text: str, before: str) -> str:
    if _DOTS.fullmatch(text):
        raise ValueError("a value of `.` or `..` cannot stand in a path")
    climbs = before[-1] + text[:1] == "//" or any(map(_DOTS.fullmatch, text.split("/")))
    unsafe = r"[#?\\\x00-\x20]|%(?![0-9a-fA-F]{2})" + "|/" * climbs
    return re.sub(unsafe, lambda found: quote(found[0], safe=""), text)


def _json_encoder() -> Encoder:
    """An encoder for one body, which keeps track of whether a string is open."""
    read = quotes = 0

    def encode(value: Any, before: str) -> str:
        nonlocal read, quotes
        quotes += _QUOTE_OR_ESCAPE.findall(before, read).count('"')
        read = len(before)
        if quotes % 2:
            return json.dumps(as_text(value), ensure_ascii=False)[1:-1]
        if isinstance(value, str) and (_JSON_NUMBER.fullmatch(value) or MARKED.fullmatch(value)):
            return value
        return json.dumps(value, ensure_ascii=False, default=str)

    return encode


def _pairs(form: dict[str, Any]) -> list[list[str]]:
    return [
        [name, as_text(value)]
        for name, given in form.items()
        for value in (given if isinstance(given, list) else [given])
    ]


def _with_query(url: str, pairs: list[list[str]]) -> str:
    url, hash_sign, fragment = url.partition("#")
    query = "&".join(f"{_in_query(name, '')}={_in_query(value, '')}" for name, value in pairs)
    return absolute(f"{url}{'&' if '?' in url else '?'}{query}{hash_sign}{fragment}")


def mark(name: str) -> str:
    """Text that stands for a secret, and that no encoding changes."""
    return f"{_MARK}{name.encode().hex()}x"


def unmarked(text: str) -> str:
    """The text with `${name}` in the place of each mark."""
    return MARKED.sub(lambda found: f"${{{_marked_name(found[1])}}}", text)


def _marked_name(digits: str) -> str:
    return bytes.fromhex(digits).decode()


def as_template(data: Any) -> Any:
    """Turn filled-in data back into a template, in which only the marked names are variables."""
    if isinstance(data, str):
        return _MARKED_AFTER_DOLLARS.sub(_unmark, data.replace("${", "$${"))
    if isinstance(data, dict):
        return {as_template(key): as_template(value) for key, value in data.items()}
    return [as_template(part) for part in data] if isinstance(data, list) else data


def _unmark(marked: re.Match[str]) -> str:
    # A bare `$` before the variable would escape it.
    return "${$}" * len(marked[1]) + f"${{{_marked_name(marked[2])}}}"
