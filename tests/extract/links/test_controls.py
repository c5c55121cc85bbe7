"""A form is sent as Chromium sends it."""

import re
from urllib.parse import unquote_to_bytes

import pytest
from playwright.sync_api import sync_playwright

from crawlerhub.rules.requests import body_of
from tests.crawl.helpers import rule, titles
from tests.extract.helpers import ORIGIN, URL, run
from tests.programs import need
from tests.sites import Reply, page

CONTROLS = """<input name=a value=1><input name=b value="中 文&+é€😀"><input name=a value=2>
  <input value=nameless><input type=odd name=o value=x><input name=line value="a&#10;b">
  <input type=hidden name='q"&#10;' value="a&#10;b&#13;c"><input type=hidden name=_charset_>
  <textarea name=t>\n\n<b>x\r\ny </textarea><input type=file name=f value=x>
  <input type=checkbox name=c checked><input type=checkbox name=e value checked>
  <input type=checkbox name=off><input type=radio name=r value=1 checked>
  <input type=RADIO name=r value=2 checked><input type=reset name=no><output name=out>1</output>
  <button type=button name=nor></button><button name=other></button>
  <button id=go name=go value=v></button>
  <template><input name=unseen></template><input name=last readonly hidden value=z>"""
GO = "<button id=go></button>"
FORMS = [
    *(
        f"<form action='/s?old#x' method={method} enctype={enctype} {charset}>{CONTROLS}</form>"
        for method, enctype in [
            ("get", "multipart/form-data"),
            ("post", "odd"),
            ("POST", "Multipart/Form-Data"),
            ("post", "text/plain"),
        ]
        for charset in ("", "accept-charset=gb18030", "accept-charset='odd,ISO-8859-1 utf-8'")
    ),
    f"<form accept-charset=utf-16><input name=a value=中><input type=hidden name=_charset_>{GO}",
    f"""<form><fieldset disabled><input name=a><legend><input name=b></legend><legend><input name=c>
      </legend><fieldset><legend><input name=d></legend></fieldset></fieldset>{GO}""",
    f"""<form><select name=a><option disabled>0<optgroup disabled><option>1</optgroup>
      <option> x \n y&nbsp;</select><select name=b><option selected disabled>0<option>1</select>
      <select name=c><option selected>0<option selected value>1</select><select name=d></select>
      <select name=e size=3><option>0</select><select name=f multiple><option>0</select>
      <select name=g multiple><option selected>0<optgroup disabled><option selected>1</optgroup>
      <option selected label=l>2</select>{GO}""",
    """<input form=f name=a><form id=f><input name=b><input form=g name=c><input form name=d>
      <input form=none name=e></form><form id=g><input form=f name=f></form>
      <button id=go form=f name=g></button>""",
    """<form action=/a><input name=a>
      <button id=go formaction=/b formmethod=post formenctype=multipart/form-data>""",
    "<base href=/b/><form action=a method=post><button name=a id=go formaction formmethod=put>",
    "<base href=/b/><form action=' a '><input type=image id=go><input name=a>",
    "<form><input type=image name=i id=go><input type=image name=j>",
    "<form><input type=submit name=s id=go>",
    "<form><button type=odd name=s id=go>",
    f"""<form dir=rtl><input name=a dirname=a.dir>
      <textarea name=b dirname=b.dir dir=auto>x</textarea>
      <input name=c dirname=c.dir dir=auto value="1 א">
      <input type=checkbox checked name=d dirname=e>{GO}""",
    f"<form><input name=a list=l><datalist id=l><select name=b><option>1</select></datalist>{GO}",
    f"""<form novalidate><input type=number name=a value=1,5><input type=number name=b value=-1.5e3>
      <input type=date name=c value=2025/01/02><input type=date name=d value=2025-01-02>
      <input type=email name=e value=" a@b.test "><input type=color name=f>
      <input type=color name=g value=#AABBCC><input type=range name=h>
      <input type=time name=t value=9>
      <input type=range name=i min=1 max=4><input type=range name=j value=500>
      <input type=range name=k min=0 max=1 step=.1 value=.26>
      <input type=datetime-local name=l value="2025-01-02 03:04">{GO}""",
    f"""<table><form action=/a><tr><td><input name=a></td></tr></form><form action=/b>
      <input type=hidden name=h><tr><td><input name=b>{GO}</td></tr></form>
      <tr><form action=/c><td><input name=c></td></form></tr></table>""",
    f"<form method=post enctype=multipart/form-data>{GO}",
]
LEGACY = f"<form><input name=a value=中><input type=hidden name=_charset_>{GO}"
PAGES = [(form, "utf-8") for form in FORMS]
PAGES += [
    (LEGACY, name) for name in ("gbk", "gb2312", "gb18030", "big5", "shift_jis", "euc-jp", "euc-kr")
]


@pytest.fixture(scope="module")
def browser():
    program = need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program).new_page()


def comparable(method, url, content_type, body):
    """Without what is free to differ: the boundary, and which characters are escaped."""

    def unescaped(query):
        return [unquote_to_bytes(part.replace(b"+", b" ")) for part in re.split(b"[&=]", query)]

    kind, _, boundary = (content_type or "").partition("; boundary=")
    body = body.replace(boundary.encode(), b"") if boundary else body
    address, _, query = url.partition("#")[0].partition("?")
    return (
        method,
        address,
        unescaped(query.encode()),
        kind,
        unescaped(body) if "urlenc" in kind else body,
    )


@pytest.mark.parametrize(("form", "charset"), PAGES, ids=range(len(PAGES)))
def test_a_form_is_sent_as_chromium_sends_it(browser, site, form, charset):
    body, kind = f"<!doctype html>{form}".encode(charset), f"text/html; charset={charset}"
    site["/*"] = Reply(body, type=kind)
    browser.goto(site.url + URL.removeprefix(ORIGIN))
    with browser.expect_navigation():
        browser.evaluate("document.getElementById('go').click()")
    hit = [hit for hit in site.hits() if hit.path != "/favicon.ico"][-1]
    [link] = run({"follow": {"submit": "#go"}}, body, kind).links
    extra = link.extra or {}
    sent, content_type = body_of(extra)
    assert comparable(extra.get("method", "GET"), link.url, content_type, sent) == comparable(
        hit.method, ORIGIN + hit.target, hit.headers["Content-Type"], hit.body
    )


def test_a_multipart_form_reaches_the_site_through_the_hub(project, site):
    site["/"] = """<h1>form</h1><form action=/s method=post enctype=multipart/form-data>
      <input name=q value=茶><input type=file name=f></form>"""
    site["/s"] = lambda hit: page(hit.headers.get_content_type())
    pages = {"page": {"fields": {"title": "h1"}, "follow": {"submit": "form"}}}
    project.rule("parts", rule(site.url, pages=pages))
    project.crawl("parts")
    assert titles(project.items("parts")) == ["form", "multipart/form-data"]
    assert 'name="q"\r\n\r\n茶\r\n'.encode() in site.hits("/s")[0].body
    assert b'name="f"; filename=""' in site.hits("/s")[0].body
