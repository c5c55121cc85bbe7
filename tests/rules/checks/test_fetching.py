"""`check` finds the mistakes in a token login, `auth`, `meta` and `blocked`."""

import pytest

from tests.rules.helpers import error

TAKE = "login: {url: 'http://a.test', take: {t: a}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("login: {url: 'http://a.test', check: a, method: PUT}", "`method` needs `take`"),
        ("login: {url: 'http://a.test', check: a, body: x}", "`body` needs `take`"),
        (TAKE + ", form: {a: b}, body: x}", "contradict each other"),
        (TAKE + ", method: POTS}", "Did you mean `POST`?"),
        (TAKE + ", body: {a: '${login.t}'}}", "which its answer gives"),
        (TAKE + ", body: '${absent}'}", "${absent} is unknown"),
        (TAKE + "}\nfetch: {headers: {A: '${login.u}'}}", "Did you mean `login.t`?"),
        (TAKE + "}\nfetch: {meta: {a: '${login.t}'}}", "${login.t} is unknown"),
        (TAKE + "}\nparams: {login.t: x}", "rename one"),
        ("login: {url: 'http://a.test', take: {'a b': a}}", "cannot name a token"),
        ("login: {url: 'http://a.test', take: {t: {json: 'a['}}}", "not valid JMESPath"),
        ("fetch: {blocked: {when: {css: 'a['}}}", "not valid CSS"),
        ("fetch: {proxies: 'http://${a b.c}'}", "not a valid expression"),
        ("pages: {p: {fetch: {proxies: 'http://${task | nope}'}}}", "no filter `nope`"),
        ("fetch: {auth: {user: 'me:pw'}}", "write the name alone"),
        ("fetch: {auth: {user: me, password: '${pw}'}}", "${pw} is unknown"),
        ("fetch: {meta: {proxy: 'http://a.test'}}", "use `fetch.proxies`"),
        ("fetch: {meta: {download_maxsize: 0}}", "DOWNLOAD_MAXSIZE"),
        ("pages: {p: {fetch: {meta: {crawlerhub_verify: false}}}}", "the worker's own"),
    ],
)
def test_a_mistake_is_named(text, expected):
    assert expected in str(error(text))
