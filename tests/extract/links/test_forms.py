import pytest

from crawlerhub.rules.base.templates import reveal
from tests.extract.helpers import ORIGIN, URL, extractor_for, links_of, page_of, run

ASPNET = """<form method=post action="./list.aspx">
  <input type=hidden name=__EVENTTARGET><input type=hidden name=__VIEWSTATE value="a+b/=">
  <input name=q><input type=submit name=search value=Search><li>row</li>
  <a id=next href="javascript:__doPostBack('grid','Page$2')">2</a><a id=end disabled>3</a></form>"""
POSTBACK = {"__EVENTTARGET": "grid", "__VIEWSTATE": "a+b/=", "q": "", "__EVENTARGUMENT": "Page$2"}
LOGIN = {"url": f"{ORIGIN}/login", "form": {"pw": "${secret.PW}"}, "check": "a.logout"}


@pytest.mark.parametrize(
    "page",
    [
        {"next": "#next"},
        {"follow": "a"},
        {"next": {"submit": "#next"}},
        {
            "next": {
                "submit": "form",
                "form": {"__EVENTTARGET": "grid", "__EVENTARGUMENT": "Page$2"},
            }
        },
    ],
)
def test_a_postback_sends_the_hidden_fields_and_no_button(page):
    [link] = run(page, ASPNET).links
    assert (link.url, link.extra["method"]) == (f"{ORIGIN}/cat/list.aspx", "POST")
    assert dict(link.extra["form"]) == POSTBACK


def test_a_disabled_pager_is_the_end():
    assert links_of(run({"next": {"submit": "#end"}}, ASPNET)) == []


def test_a_form_sends_what_a_browser_would():
    body = """<form id=f method=POST enctype=multipart/form-data>
      <input type=checkbox name=on checked><input type=checkbox name=off>
      <input type=radio name=r value=1><input type=RADIO name=r value=2 checked>
      <select name=s><option>a<option selected value=b>B</select>
      <select name=m multiple><option selected>x<option selected>y</select>
      <textarea name=t>é ${x}</textarea><input name=no disabled><input type=button name=nor>
      <input name=dropped><button name=first value=1></button><button name=b value=2></button>
      </form><input form=f name=outside value=o>"""
    [link] = run({"follow": {"submit": "[name=b]", "form": {"dropped": None}}}, body).links
    assert link.url == URL
    assert ["=".join(pair) for pair in link.extra["form"]] == [
        *("on=on", "r=2", "s=b", "m=x", "m=y", "t=é ${x}", "b=2", "outside=o")
    ]


def test_a_form_is_sent_once_for_each_match():
    body = "<form action=/s><select name=c><option value=1>a<option value=2>b</select></form>"
    follow = {"css": "option", "submit": "form", "form": {"c": "${value}"}}
    assert links_of(run({"follow": follow}, body)) == ["/s?c=1", "/s?c=2"]


def test_a_counter_can_go_into_the_pages_form():
    body = "<form action=/s><input name=k value=v><input name=p value=1></form>x"
    assert links_of(run({"next": {"submit": "form", "param": "p"}}, body)) == ["/s?k=v&p=2"]


def test_a_form_opened_inside_a_table_keeps_its_fields_and_the_pages_encoding():
    body = "<table><form method=post><tr><td><input name=a value=中></td></tr></form></table>"
    [link] = run({"follow": {"submit": "form"}}, body.encode("gbk"), "text/html; charset=gbk").links
    assert (link.extra["form"], link.extra["charset"]) == ([["a", "中"]], "gbk")


def test_login_fills_in_the_right_form_and_leaves_secrets_for_the_worker(monkeypatch):
    monkeypatch.setenv("CRAWLERHUB_SECRET_PW", "hush")
    body = """<form><input name=q></form><form method=post action=/in>
      <input type=hidden name=csrf value="${secret.PW}"><input type=password name=pw></form>"""
    link = extractor_for({}, {"login": LOGIN}).login_link(page_of(body))
    assert "hush" not in repr(link)
    assert reveal(link).extra["form"] == [["csrf", "${secret.PW}"], ["pw", "hush"]]


def test_login_says_when_the_page_has_no_form_for_it():
    with pytest.raises(ValueError, match="has no form with a password or with pw"):
        extractor_for({}, {"login": LOGIN}).login_link(page_of("<form><input name=q></form>"))


@pytest.mark.parametrize(
    ("check", "body", "logged_in"),
    [
        ("a.logout", "<a class=logout></a>", True),
        ("a.logout", "<form></form>", False),
        ("a.logout", '{"orders": []}', True),
        ("a.logout", "%PDF-1.4", True),
        ("user.known", '{"user": {"known": true}}', True),
        ("user.known", '{"user": {"known": false}}', False),
    ],
)
def test_the_check_judges_the_pages_that_it_can_speak_of(check, body, logged_in):
    extractor = extractor_for({}, {"login": LOGIN | {"check": check}})
    assert extractor.logged_in(page_of(body)) is logged_in


def test_a_secret_joins_a_query_in_the_forms_encoding(monkeypatch):
    monkeypatch.setenv("CRAWLERHUB_SECRET_KEY", "a&b")
    body = '<form action=/s accept-charset=gbk><input name=q value="中${secret.KEY}"></form>'
    [link] = run({"follow": {"submit": "form", "form": {"k": "$${${secret.KEY}"}}}, body).links
    assert reveal(link).url == f"{ORIGIN}/s?q=%D6%D0%24%7Bsecret.KEY%7D&k=%24%7Ba%26b"


def test_a_disabled_button_is_pressed_only_to_log_in():
    body = "<form method=post><input type=password name=pw><button name=go disabled></form>"
    assert run({"follow": {"submit": "form"}}, body).links[0].extra["form"] == [["pw", ""]]
    assert ["go", ""] in extractor_for({}, {"login": LOGIN}).login_link(page_of(body)).extra["form"]
