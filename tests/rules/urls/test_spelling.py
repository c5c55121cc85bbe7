from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlerhub.rules.urls.parsing import absolute
from crawlerhub.rules.urls.spelling import readable
from crawlerhub.text import printable


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("http://a.test/%E4%B8%AD%e6%96%87?q=%C3%A9#%F0%9F%98%80", "http://a.test/中文?q=é#😀"),
        ("http://a.test/%E4%B8%AD%2F%20%25%3F%0A", "http://a.test/中%2F%20%25%3F%0A"),
        ("http://a.test/%E4%B8%AD%E2%80%AEgpj.exe", "http://a.test/中%E2%80%AEgpj.exe"),
        ("http://a.test/\u202egpj\x1b.exe", "http://a.test/%E2%80%AEgpj%1B.exe"),
        ("http://a.test/%E4%B8%AD?q=%CD%BC&r=%CA%E9", "http://a.test/中?q=%CD%BC&r=%CA%E9"),
        ("http://xn--fsqu00a.xn--0zwm56d:81/xn--fsqu00a", "http://例子.测试:81/xn--fsqu00a"),
        ("http://www.xn--bcher-kva.test/", "http://www.bücher.test/"),
        ("http://xn--e1afmkfd.xn--p1ai/", "http://пример.рф/"),
        ('["http://a.test/%C3%A9","%C3%A9"]', '["http://a.test/é","%C3%A9"]'),
    ],
)
def test_text_beyond_ascii_is_decoded(url, shown):
    assert readable(url) == shown


@pytest.mark.parametrize(
    "url",
    [
        "http://a.test/" + quote("\u200b\u00a0\u3000\u2066\u200f\x85\u3164／？∕"),
        "http://a.test/%25E4%25B8%25AD%E4%B8%zz%",
        "http://xn--80ak6aa92e.com/",
        "http://xn--a.test/",
        "http://%E4%B8%AD.xn--fsqu00a@a.test/",
    ],
)
def test_what_would_mislead_stays_as_it_is_written(url):
    assert readable(url) == url


@given(st.text(), st.binary())
def test_the_shown_url_names_the_same_page(path, query):
    url = absolute(f"http://a.test/{quote(path)}?{quote(query)}")
    assert absolute(readable(url)) == url
    assert printable(readable(url)) == readable(url)
