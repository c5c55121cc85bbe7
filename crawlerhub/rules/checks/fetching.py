"""Finds the mistakes in a rule's `fetch` and `login`."""

import codecs
import re

from crawlerhub.rules.base.templates import build_link, expand, names_in
from crawlerhub.rules.checks.names import Problems, unknown_names
from crawlerhub.rules.checks.values import METHODS, ValueChecker
from crawlerhub.rules.rule import Rule
from crawlerhub.rules.schema.base import suggest
from crawlerhub.rules.schema.models import Fetch, Login, Render
from crawlerhub.rules.urls.parsing import PROXY_SCHEMES
from crawlerhub.rules.yaml.reader import KeyPath

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_TOKEN_NAME = re.compile(r"[\w-]+", re.ASCII)
# Keys of a request's meta that would get round a guard or a policy, each with what to do instead.
_REFUSED_META = {
    "crawlerhub(_.*)?|_.*|redirect_(urls|times|ttl)|verbatim_url": "it is the worker's own",
    "proxy": "use `fetch.proxies`",
    "http_(user|pass|auth_domain)": "use `fetch.auth`",
    "download_timeout": "use `fetch.timeout`",
    "download_maxsize": "the worker's setting DOWNLOAD_MAXSIZE decides",
    "dont_obey_robotstxt": "use `fetch.robots`",
    "ftp_.*": "only http and https are fetched",
}


class FetchChecker:
    def __init__(self, rule: Rule, values: ValueChecker) -> None:
        self._rule, self._spec, self._values = rule, rule.spec, values
        self._names = [*rule.values, *rule.carried]

    def _headers(self, fetch: Fetch, path: KeyPath) -> Problems:
        names = [*self._names, *self._rule.tokens]
        for key in ("headers", "cookies"):
            for name, text in getattr(fetch, key).items():
                yield from unknown_names(text, names, (*path, key, name), secrets=True)
                if re.search("[\r\n\0]", name + text):
                    yield (*path, key, name), f"`{name}` holds a line break: write it on one line"
        for name in (name for name in fetch.headers if not _HEADER_NAME.fullmatch(name)):
            yield (*path, "headers", name), f"`{name}` is no header name: use letters, digits and -"

    def _auth(self, fetch: Fetch, path: KeyPath) -> Problems:
        if fetch.auth is None:
            return
        for key in ("user", "password"):
            template = getattr(fetch.auth, key)
            yield from unknown_names(template, self._names, (*path, key), secrets=True)
        if re.search('[:"\r\n\0]', expand(fetch.auth.user, {})):
            yield (
                (*path, "user"),
                "`user` holds a colon, a quote or a line break: write the name alone",
            )

    def _meta(self, fetch: Fetch, path: KeyPath) -> Problems:
        for name, template in fetch.meta.items():
            for pattern, instead in _REFUSED_META.items():
                if re.fullmatch(pattern, name, re.DOTALL):
                    yield (*path, name), f"`meta` cannot set `{name}`: {instead}"
            if any(names_in(name)):
                yield (*path, name), "a name in `meta` is no template: write it out"
            yield from unknown_names(template, self._names, (*path, name), secrets=True)

    def fetch(self, fetch: Fetch, path: KeyPath) -> Problems:
        yield from self._headers(fetch, path)
        yield from self._auth(fetch, (*path, "auth"))
        yield from self._meta(fetch, (*path, "meta"))
        if fetch.blocked is not None:
            yield from self._values.spec(fetch.blocked.when, (*path, "blocked", "when"))
        yield from unknown_names(fetch.proxies, self._rule.values, (*path, "proxies"), secrets=True)
        try:
            self._rule.computed(fetch.proxies, self._rule.values)
        except ValueError as error:
            yield (*path, "proxies"), str(error)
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
        rule, values = self._rule, self._rule.values
        yield from self._take(login) if login.take else self._form_login(login)
        for key in ("url", "form", "body"):
            template = getattr(login, key)
            for name in filter(rule.tokens.__contains__, names_in(template)):
                yield ("login", key), f"the login cannot send ${{{name}}}, which its answer gives"
            yield from unknown_names(template, values, ("login", key), secrets=True)
        yield from self._values.spec(login.check, ("login", "check"))
        try:
            build_link(login.url, "", rule.computed(login.url, values))
        except ValueError as error:
            yield ("login", "url"), f"`{login.url}` is no login URL ({error}): write it in full"

    def _form_login(self, login: Login) -> Problems:
        for key in ("method", "body"):
            if getattr(login, key) is not None:
                yield ("login", key), f"`{key}` needs `take`: without it, the page's form is sent"
        if login.check is None:
            yield ("login",), "`check` is missing: add it, or `take` for a login that gives a token"

    def _take(self, login: Login) -> Problems:
        if login.form and login.body is not None:
            yield ("login", "body"), "`form` and `body` contradict each other: send one of them"
        if login.method is not None and login.method.upper() not in METHODS:
            fix = suggest(login.method, METHODS, "methods")
            yield ("login", "method"), f"unknown method `{login.method}`. {fix}"
        for name in login.take:
            path = "login", "take", name
            if not _TOKEN_NAME.fullmatch(name):
                yield path, f"`{name}` cannot name a token: use letters, digits, _ and -"
            if f"login.{name}" in self._names:
                yield path, f"a param or carried value is named `login.{name}` too: rename one"
        yield from self._values.named(login.take, ("login", "take"), ())


def _is_encoding(name: str) -> bool:
    try:
        b"a".decode(codecs.lookup(name).name, "replace")
    except (LookupError, ValueError):
        from w3lib.encoding import resolve_encoding

        return resolve_encoding(name) is not None
    return True
