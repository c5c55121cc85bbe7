"""A page or rule that would never end fails with a reason, and the next page is read."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from crawlerhub.errors import RuleError
from crawlerhub.extract import load_plugins
from crawlerhub.extract.base import limits
from tests.extract.helpers import extractor_for, items_of, page_of, run, value_of

load_plugins(["tests.extract.sample_plugins"])

RUNAWAY = "//p[count(../p[count(../p[count(../p[count(../p) > 0]) > 0]) > 0]) > 0]"
IN_CHILD = "//p[re:test(., '')]"
SHEET = (
    '<x:stylesheet version="1.0" xmlns:x="http://www.w3.org/1999/XSL/Transform">{}</x:stylesheet>'
)
RESULT = '<x:template match="/"><r><item><a>{}</a></item></r></x:template>'
LOOPS = '<x:for-each select="//p">' * 5 + '<x:if test="b">b</x:if>' + "</x:for-each>" * 5


@pytest.mark.parametrize(
    ("page", "body"),
    [
        ({"fields": {"x": RUNAWAY}}, "<p>" * 300),
        ({"fields": {"x": "i div div div div div"}}, "<div>" * 400),
        ({"xslt": SHEET.format(RESULT.format(LOOPS))}, "<p>" * 300),
        ({"fields": {"x": {"json": " | ".join(["[@, @]"] * 60)}}}, "[1]"),
    ],
    ids=["xpath", "css", "xslt", "jmespath"],
)
def test_a_runaway_selector_fails_its_page(page, body):
    failure = extractor_for(page, seconds=0.3).extract(page_of(body)).failure
    assert failure.startswith("extraction took too long")
    assert items_of(run(page, "<p>"))


@pytest.mark.parametrize("many", [False, True])
def test_a_runaway_regex_fails_its_page(many, monkeypatch):
    monkeypatch.setattr(limits, "REGEX_SECONDS", 0.05)
    spec = {"regex": r"^(a|aa)+\1$", "many": many}
    assert run({"fields": {"x": spec}}, "a" * 99 + "!").failure.startswith("regex took too long")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("<div>" * 100_000 + "</div>" * 100_000, "nested too deep"),
        ("<b>" * 6_000, "nested too deep"),
        ("[" * 100_000 + "]" * 100_000, "nested too deep"),
        ("[" * 200 + "]" * 200, "nested too deep"),
        ("<rss>" * 100_000 + "</rss>" * 100_000, "not well-formed XML: Excessive depth"),
    ],
    ids=["html", "inline", "json", "item", "xml"],
)
def test_a_page_nested_too_deep_fails(body, reason):
    whole = "@" if body.startswith("[") else "."
    assert run({"fields": {"x": whole}}, body).failure.startswith(reason)


@pytest.mark.parametrize("selector", ["body", "//body", "i", "//i"])
def test_nothing_is_cut_short_within_the_limit(selector):
    assert value_of(selector, "<b>" * 4_000 + "<i>end</i>") == "end"


def test_ordinary_rules_stay_in_the_process_and_others_share_one_child():
    def process(selector):
        key = "xpath" if selector.startswith("/") else "css"
        return value_of({key: selector, "clean": ["process_id"]}, "<table><th>a<td><p>b" * 5)

    ordinary = ["body table td p", "//th[.='a']/../td", "//th/following-sibling::td[1]"]
    assert set(map(process, ordinary)) == {os.getpid()}
    assert process(IN_CHILD) == process(IN_CHILD) != os.getpid()


@pytest.mark.parametrize(
    ("start", "here"), [("<p>", True), ("<div>" * 100, False), ("<template>", False)]
)
def test_a_long_page_stays_in_the_process_only_if_its_first_half_is_shallow(start, here):
    process = value_of({"css": "h1", "clean": ["process_id"]}, f"<h1>a</h1>{start}{'<p>' * 40_000}")
    assert (process == os.getpid()) == here


def test_a_child_that_crashes_fails_one_page():
    failure = run({"fields": {"x": {"xpath": IN_CHILD, "clean": ["crash"]}}}, "<p>a").failure
    assert failure == "extraction crashed: its process ended with 7"
    assert value_of(IN_CHILD, "<p>a") == "a"


@pytest.mark.slow
def test_a_busy_child_ends_with_its_parent():
    script = """if True:
        import os, threading
        from tests.extract.base.test_limits import *
        print(value_of(dict(xpath=IN_CHILD, clean=["process_id"]), "<p>a"), flush=True)
        threading.Timer(0.5, os._exit, [0]).start()
        value_of(RUNAWAY, "<p>" * 300)
    """
    root = Path(__file__).parents[3]
    # The child shares the parent's standard error, so this returns only when both have ended.
    ended = subprocess.run(
        [sys.executable, "-c", script], cwd=root, capture_output=True, timeout=45
    )
    assert int(ended.stdout) != os.getpid()


@pytest.mark.parametrize(
    "sheet",
    [
        SHEET.format('<x:include href="FILE"/>'),
        SHEET.format('<x:import href="FILE"/>'),
        SHEET.format(RESULT.format("<x:value-of select=\"document('FILE')\"/>")),
        '<!DOCTYPE x [<!ENTITY e SYSTEM "FILE">]>' + SHEET.format(RESULT.format("&e;")),
    ],
)
def test_a_stylesheet_that_would_read_a_file_is_refused(sheet, tmp_path):
    file = tmp_path / "other.xsl"
    file.write_text(SHEET.format(""))
    with pytest.raises(RuleError):
        extractor_for({"xslt": sheet.replace("FILE", file.as_uri())})


def test_a_stylesheet_cannot_write_a_file(tmp_path):
    write = f'<e:document xmlns:e="http://exslt.org/common" href="{tmp_path}/out">x</e:document>'
    sheet = SHEET.format(RESULT.format(write)).replace(
        "version=", 'xmlns:e="http://exslt.org/common" extension-element-prefixes="e" version='
    )
    assert run({"xslt": sheet}, "<p>").failure.startswith("XSLT failed")
    assert not list(tmp_path.iterdir())


def test_a_feed_can_read_no_file_and_cannot_explode(tmp_path):
    (tmp_path / "private").write_text("hush")
    outside = f'<!ENTITY e9 SYSTEM "{(tmp_path / "private").as_uri()}">'
    bomb = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 12}">' for n in range(9))
    for entities in (outside, bomb):
        extraction = run({"fields": {"x": "rss"}}, f"<!DOCTYPE rss [{entities}]><rss>&e9;</rss>")
        assert extraction.failure.startswith("not well-formed XML")


def test_spans_cannot_make_a_table_of_any_size():
    body = "<table><tr>" + "<td colspan=1000 rowspan=0>" * 10 + "<tr>" * 6_000
    assert run({"each": {"css": "table", "table": True}}, body).failure.startswith("too large")


@pytest.mark.parametrize("selector", ["p", IN_CHILD], ids=["here", "child"])
def test_a_page_that_only_the_clock_has_stopped_gets_one_more_try(selector, monkeypatch):
    monkeypatch.setattr(limits, "CLOCK", 0)
    extractor = extractor_for({"each": "p", "fields": {"x": selector}}, seconds=5)
    tries = [extractor.extract(page_of("<p>x" * 500)) for _ in range(2)]
    assert all("by the clock" in one.failure for one in tries)
    assert [one.retry for one in tries] == [True, False]
