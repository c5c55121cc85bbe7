import math

import pytest

from crawlerhub.errors import UsageError
from tests.rules.helpers import error, rule


def page(line: str) -> str:
    return f"params: {{base: x}}\npages:\n  list:\n    {line}\n  book:\n    fields: {{upc: b}}\n"


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("feilds: {a: b}", "unknown key `feilds`. Did you mean `fields`?"),
        ("fields: {a: {css: b, atr: c}}", "Did you mean `attr`?"),
        ("fields: {a: [b, {xpth: //c}]}", "Did you mean `xpath`?"),
        ("fields: {a: {zzz: 1}}", "The keys here are: request, css"),
        ("fields: {a: {css: b, as: integer}}", "Did you mean `int`?"),
        ("fields: {a: {css: b, many: lots}}", "`many` takes true or false, not `lots`"),
        ("fields: {a: }", "`a` has no value"),
        ("fields: [a, b]", "`fields` takes a mapping"),
        ("fields: {a: []}", "an empty list"),
        ("fields: {a: ''}", "not valid CSS"),
        ("fields: {a: 'div..x'}", "`div..x` is not valid CSS"),
        ("fields: {a: 'a[href'}", "not valid CSS"),
        ("fields: {a: 'div >'}", "not valid CSS"),
        ("fields: {a: 'a:frist'}", "not valid CSS"),
        ("fields: {a: 'a::txt'}", "not valid CSS"),
        ("fields: {a: 'a/@href'}", "A bare XPath starts with"),
        ("fields: {a: {css: //a}}", "write `xpath:`"),
        ("fields: {a: '//a['}", "not valid XPath"),
        ("fields: {a: '//a[ends-with(., 1)]'}", "no ends-with()"),
        ("fields: {a: {regex: '(a'}}", "not valid regex"),
        ("fields: {a: {regex: '(a{9999}){9999}'}}", "repeats more than 100,000"),
        ("fields: {a: {json: 'a[?'}}", "not valid JMESPath"),
        ("fields: {a: {json: 'len(a)'}}", "no function len()"),
        ("fields: {a: {fields: {b: {remove: '['}}}}", "not valid CSS"),
        ("fields: {a: {css: b, xpath: //c}}", "`css` and `xpath` contradict"),
        ("fields: {a: {attr: b, html: true}}", "`attr` and `html` contradict"),
        ("fields: {a: {clean: [{split: x, join: y}]}}", "is one cleaner"),
        ("fields: {a: {locale: klingon}}", "unknown locale"),
        ("fields: {a: {value: '${bsae}'}}", "Did you mean `base`?"),
        ("fields: {a: {value: '${secret.KEY}'}}", "would be stored"),
        ("fields: {a: 'h1.${bsae}'}", "is not a param"),
        ("fields: {_url: a}", "`_url` is reserved"),
        ("follow: {css: a, to: boook}", "no page type `boook`. Did you mean `book`?"),
        ("follow: [a, {css: a, carry: {url: b}}]", "`url` is reserved"),
        ("follow: {css: a, distinct: city}", "`city` is not a carried value"),
        ("follow: {css: a, deny: '['}", "not valid regex"),
        ("follow: {url: /a, form: {a: b}, body: c}", "`form` and `body` contradict"),
        ("follow: {url: /a, method: PSOT}", "Did you mean `POST`?"),
        ("follow: {url: '/a/${id}'}", "${id} is unknown"),
        ("follow: {url: '/a/${secret.a-b}'}", "names no variable"),
        ("next: {param: p, step: 0}", "`step` of 0"),
        ("next: {css: a, merge: text}", "has no field `text`"),
        ("key: upc", "`list` has no field `upc`"),
        ("match: '*'", "not valid regex"),
        ("revisit: 7", "`never`, `lastmod` or an age"),
        ("fetch: {delay: -1}", "greater than or equal to 0"),
    ],
)
def test_a_mistake_in_a_page_type_is_named(line, told):
    found = error(page(line))
    assert str(found).startswith("t.yaml:4: ")
    assert told in found.problem


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("strat: http://a.test", "Did you mean `start`?"),
        ("start: a.test/x", "no http:// or https://"),
        ("start: file:///etc/hosts", "not an http(s) URL"),
        ("start: ${base}/x", "${base} is unknown"),
        ("start: {to: p}", "names no page"),
        ("start: {url: 'http://a.test', to: q}", "no page type `q`"),
        ("start: {url: 'http://a.test', sitemap: 'http://a.test'}", "contradict"),
        pytest.param("start: http://a.test/" + "{1..1}" * 1200, "100 ranges", id="ranges"),
        ("start: http://a.test/{1..9..0}", "step"),
        ("start: http://a.test/{1..99999}/{1..99999}", "the limit is 10,000,000"),
        ("start: {url: 'http://a.test', for: {x: []}}", "gives no URL"),
        ("start: {url: 'http://${x}', for: {x: [a.test, 'b c']}}", "not a valid URL"),
        ("start: http://${secret.HOST}/", "must know a URL's host"),
        ("start: {file: gone.csv}", "there is no file `gone.csv`"),
        ("start: {file: 2024}", "there is no file `2024`"),
        ("params: {url: x}", "`url` is reserved"),
        ("params: {a: '${b}', b: x}", "only the params above"),
        ("scope: {hosts: a.test/docs}", "is not a host"),
        ("scope: {max_pages: 1.5}", "a whole number"),
        ("fetch: {concurrency: 0}", "greater than or equal to 1"),
        ("fetch: {delay: soon}", "not a length of time"),
        ("fetch: {delay: .nan}", "`delay`"),
        ("fetch: {timeout: 0}", "fails every page"),
        ("fetch: {encoding: utf-99}", "unknown encoding"),
        ("fetch: {encoding: base64}", "unknown encoding"),
        ("fetch: {headers: {Bad Name: x}}", "no header name"),
        ('fetch: {headers: {A: "x\\r\\nB: y"}}', "line break"),
        ("fetch: {proxies: ['ftp://a.test']}", "no proxy URL"),
        ("fetch: {render: {wait: x}}", "Did you mean `wait_for`?"),
        ("fetch: {render: {scroll: far}}", "`scroll` takes"),
        ("login: {url: 'http://a.test'}", "`check` is missing"),
        ("fetch: {render: {scroll: -1}}", "`scroll` is negative"),
        ("fetch: {headers: {Referer: '${url}'}}", "${url} is unknown"),
        ("login: {url: /login, check: a}", "no login URL"),
        ("locale: xx-YY", "unknown locale"),
        ("timezone: Europe/Berlim", "Did you mean `Europe/Berlin`?"),
        ("timezone: ../../etc/passwd", "unknown time zone"),
        ("schedule: every 5 fortnights", "not a length of time"),
        ("schedule: 61 * * * *", "not a schedule"),
        ("expect: {max_failed: 5}", "with its % sign"),
        ("expect: {fill: {titel: 90%}}", "Did you mean `title`?"),
        ("pages: {}", "`pages` is empty"),
    ],
)
def test_a_mistake_at_the_top_is_named(line, told):
    found = error(f"# A task.\n{line}")
    assert found.line == 2
    assert told in found.problem


@pytest.mark.parametrize(
    "selector",
    [
        "> p",
        "a::attr(href), b::text",
        "p ::text",
        "b:contains('Price') + i",
        "li:not(.ad a):nth-child(2 of .x)",
        "a[type=x i]",
        "dc|creator",
        "(//a)[last()]/@href",
        "//p[has-class('x') and (@a or @b)]",
        "//a[re:test(@href, 'x(y')]",
        "数据.product-id",
        "rows[?price > `3`].name | [0]",
        "[*].name",
        "length(@)",
    ],
)
def test_a_string_valid_in_any_selector_language_loads(selector):
    written = selector.replace("'", "''")
    assert rule(f"pages: {{p: {{each: '{written}'}}}}").pages["p"].each == selector


def test_a_declared_format_decides_the_selector_language():
    found = error("fetch: {type: json}\npages: {p: {each: div > p.x a}}")
    assert "not valid JMESPath" in found.problem


def test_short_forms_are_loaded_as_the_long_ones():
    spec = rule("""
        start: http://a.test
        scope: {allow: /a}
        fetch: {delay: 500ms, timeout: 2m, robots: no, headers: {DNT: 1, X-On: true}}
        expect: {max_failed: 5%, fill: {a: 0.5}}
        pages:
          p: {fields: {a: {clean: lower}}, key: a, follow: a, revisit: 1d 12h}
          q: {revisit: never}
          bare:
        """).spec
    first = spec.pages["p"]
    assert (spec.start[0].url, spec.scope.allow) == ("http://a.test", ["/a"])
    assert (spec.fetch.delay, spec.fetch.timeout, spec.fetch.robots) == (0.5, 120, False)
    assert spec.fetch.headers == {"DNT": "1", "X-On": "true"}
    assert (spec.expect.max_failed, spec.expect.fill) == (0.05, {"a": 0.5})
    assert (first.key, first.follow, first.fields["a"].clean) == (["a"], ["a"], ["lower"])
    assert (first.revisit, spec.pages["q"].revisit) == (36 * 3600, math.inf)
    assert spec.pages["bare"].fields == {}


def test_params_fill_in_selectors_numbers_and_regexes():
    loaded = rule(
        """
        params: {base: 'http://a.test', docs: '${base}/docs', cap: 10, kind: book}
        scope: {allow: '^${docs}/', max_pages: '${cap}'}
        pages: {p: {fields: {url: '.${kind} a', value: {css: b, default: '${cap}'}}}}
        """,
        {"base": "http://b.test", "cap": "3"},
    )
    fields = loaded.pages["p"].fields
    assert (loaded.spec.scope.allow, loaded.spec.scope.max_pages) == ([r"^http://b\.test/docs/"], 3)
    assert (fields["url"], fields["value"].default) == (".book a", 3)


def test_only_overrides_that_differ_from_the_default_count():
    loaded = rule("params: {a: 1, b: x, c: [p], d: true}", {"a": "1", "b": "y", "c": "q, r"})
    assert loaded.params == {"a": 1, "b": "y", "c": ["q", "r"], "d": True}
    assert loaded.overridden == {"b": "y", "c": "q, r"}


def test_params_cannot_multiply_each_other_without_end():
    lines = [f"  p{n}: {f'${{p{n - 1}}}' * 9}" for n in range(1, 30)]
    assert "100,000 characters" in error("\n".join(["params:", "  p0: x", *lines])).problem


def test_an_unknown_param_is_refused_with_the_nearest():
    with pytest.raises(UsageError, match=r"no param `cty`\. Did you mean `city`"):
        rule("params: {city: a}", {"cty": "b"})


def test_keys_may_name_carried_values_groups_and_fields_of_plugins():
    loaded = rule("""
        start: {url: 'http://a.test', carry: {city: x}}
        pages:
          p: {each: {regex: '(?P<id>.)(?P<name>.)'}, fields: {n: b}, key: [city, id, _url]}
          q: {extractor: article, key: title}
        """)
    assert loaded.columns == ["city", "id", "name", "n", "_url", "_page"]
