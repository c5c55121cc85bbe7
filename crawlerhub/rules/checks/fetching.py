"""Finds the mistakes in a rule's `fetch` and `login`."""

import codecs
import re

from crawlerhub.rules.base.templates import build_link, expand
from crawlerhub.rules.checks.names import Problems, unknown_names
from crawlerhub.rules.checks.values import ValueChecker
from crawlerhub.rules.rule import Rule
from crawlerhub.rules.schema.models import Fetch, Render
from crawlerhub.rules.urls.parsing import PROXY_SCHEMES
from crawlerhub.rules.yaml.reader import KeyPath

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


class FetchChecker:
    def __init__(self, rule: Rule, values: ValueChecker) -> None:
        self._rule, self._spec, self._values = rule, rule.spec, values
        self._names = [*rule.values, *rule.carried, *rule.tokens]

    def _headers(self, fetch: Fetch, path: KeyPath) -> Problems:
        for key in ("headers", "cookies"):
            for name, text in getattr(fetch, key).items():
                yield from unknown_names(text, self._names, (*path, key, name), secrets=True)
                if re.search("[\r\n\0]", name + text):
                    yield (*path, key, name), f"`{name}` holds a line break: write it on one line"
        for name in (name for name in fetch.headers if not _HEADER_NAME.fullmatch(name)):
            yield (*path, "headers", name), f"`{name}` is no header name: use letters, digits and -"

    def fetch(self, fetch: Fetch, path: KeyPath) -> Problems:
        yield from self._headers(fetch, path)
        yield from unknown_names(fetch.proxies, self._rule.values, (*path, "proxies"), secrets=True)
        for index, proxy in enumerate(fetch.proxies):
            scheme, named, _ = expand(proxy, self._rule.values).partition("://")
            if named and scheme.lower() not in PROXY_SCHEMES:
                fix = "write it like http://proxy.example.com:3128"
                yield (*path, "proxies", index), f"{scheme}:// is no proxy URL: {fix}"
        if fetch.timeout == 0:
            yield (*path, "timeout"), "a `timeout` of 0 fails every page: write more seconds"
        if fetch.encoding is not None and not _is_encoding(fetch.encoding):
            fix = "write one such as utf-8, gbk, shift_jis or windows-1252"
            yield (*path, "encoding"), f"unknown encoding `{fetch.encoding}`: {fix}"
        if isinstance(fetch.render, Render):
            if fetch.render.scroll < 0:
                yield (*path, "render", "scroll"), "`scroll` is negative: write true or a count"
            for key in ("wait_for", "click"):
                yield from self._values.spec(getattr(fetch.render, key), (*path, "render", key))

    def login(self) -> Problems:
        if (login := self._spec.login) is None:
            return
        values = self._rule.values
        yield from unknown_names(login.url, values, ("login", "url"), secrets=True)
        yield from unknown_names(login.form, values, ("login", "form"), secrets=True)
        yield from self._values.spec(login.check, ("login", "check"))
        try:
            build_link(login.url, "", values)
        except ValueError as error:
            yield ("login", "url"), f"`{login.url}` is no login URL ({error}): write it in full"


def _is_encoding(name: str) -> bool:
    try:
        b"a".decode(codecs.lookup(name).name, "replace")
    except (LookupError, ValueError):
        from w3lib.encoding import resolve_encoding

        return resolve_encoding(name) is not None
    return True
