"""What the scripts do on every page, in Chromium: sending forms once, and live regions."""

from importlib import resources

import pytest
from playwright.sync_api import expect

from tests.hub.driver import bundle
from tests.programs import free_port
from tests.sites import Reply, redirect
from tests.web.dashboard.helpers import button
from tests.web.servers import served

FRAME = """<!DOCTYPE html><script type="module" src="/static/page.js"></script>
<span id="connection"></span><main id="main">{}</main><div id="notice"></div>"""


@pytest.fixture
def show(site):
    """Serves the dashboard's scripts around a main part that the test writes."""
    static = resources.files("crawlerhub.web.dashboard")
    site["/static/*"] = lambda hit: Reply(
        (static / hit.path[1:]).read_bytes(), type="text/javascript"
    )
    return lambda main: site.routes.update({"/": FRAME.format(main)})


def click_twice(tab, name, between=lambda: None):
    box = button(tab, name).bounding_box()
    tab.mouse.move(box["x"] + 5, box["y"] + 5)
    for count in (1, 2):
        tab.mouse.down(click_count=count)
        tab.mouse.up(click_count=count)
        between()


def test_a_double_click_publishes_once_and_says_so(tab, address, hub):
    hub.publish(bundle(), "push")
    posts = []
    tab.on("request", lambda one: one.url.endswith("/rules") and posts.append(one.method))
    tab.goto(f"{address}/tasks/shop/rules")
    tab.get_by_label("Rule file").fill("pages: {item: {fields: {name: h1}}}")
    button(tab, "Publish").dblclick()
    expect(tab.locator("#notice")).to_contain_text("Published version 2")
    assert posts.count("POST") == 1


@pytest.mark.parametrize(("form", "inside"), [("", ""), ("data-stay", ""), ("", "<textarea>")])
def test_a_form_under_way_is_not_sent_again(tab, site, show, form, inside):
    show(
        f'<form method="post" action="/save" {form}><button>Save</button>{inside}</textarea></form>'
    )
    site["/save"] = (
        Reply("Saved") if form else Reply("", 200 if inside else 303, {"Location": "/2"})
    )
    site["/2"] = "<p>Saved</p>"
    tab.goto(site.url)
    prevented = tab.evaluate("""() => {
        const prevented = [];
        addEventListener("submit", (event) => prevented.push(event.defaultPrevented));
        for (const _ of [1, 2]) document.querySelector("button").click();
        return prevented;
    }""")
    expect(tab.get_by_text("Saved")).to_be_visible()
    assert (prevented[1], len(site.hits("/save"))) == (True, 1)


def test_the_second_click_does_not_press_the_button_that_took_the_firsts_place(tab, site, show):
    form = (
        '<form id="f" data-live data-stay method="post" action="/{0}"><button>{0}</button></form>'
    )
    show(form.format("Pause"))
    site["/Pause"] = lambda hit: show(form.format("Resume")) or ""
    tab.goto(site.url)
    click_twice(tab, "Pause", lambda: expect(button(tab, "Resume")).to_be_visible())
    expect(button(tab, "Resume")).not_to_have_attribute("aria-busy", "true")
    assert site.hits("/Resume") == []


def test_a_form_asks_first_and_can_be_sent_again_after_back(tab, site, show):
    show('<form method="post" action="/save"><button data-confirm="Sure?">Save</button></form>')
    site["/save"], site["/2"] = redirect("/2", 303), "<p>Saved</p>"
    answers = iter(["dismiss", "accept", "accept"])
    tab.on("dialog", lambda dialog: getattr(dialog, next(answers))())
    tab.goto(site.url)
    button(tab, "Save").click()
    for count in (1, 2):
        button(tab, "Save").click()
        expect(tab.get_by_text("Saved")).to_be_visible()
        assert len(site.hits("/save")) == count
        tab.go_back()


@pytest.mark.parametrize("row", ['<tr id="task-{0}">', "<tr>"])
def test_ticks_text_and_focus_follow_their_rows_through_a_refresh(tab, site, show, row):
    def listing(first, second, banner=""):
        cell = row + '<td><input type="checkbox" name="task" value="{0}" aria-label="{0}">'
        tables = "".join(f"<table>{''.join(map(cell.format, t))}</table>" for t in (first, second))
        show(f"""<div id="all" data-live>{banner}<div><form method="post" action="/act" data-stay>
            <input name="note" aria-label="Note"><button data-needs-tick>Act</button>{tables}
            </form></div></div>""")

    listing("ab", "cd")
    site["/act"] = lambda hit: listing("d", "cab") or "Done"
    tab.goto(site.url)
    tab.get_by_label("b", exact=True).check()
    note = tab.get_by_label("Note")
    note.fill("half typed")
    note.press("Home")
    listing("ca", "db", "<div>Trouble</div>")
    expect(tab.get_by_text("Trouble")).to_be_visible()
    tab.keyboard.type("a ")
    expect(note).to_have_value("a half typed")

    tab.get_by_label("c", exact=True).check()
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("Trouble")).to_be_hidden()
    assert site.hits("/act")[0].body == b"note=a+half+typed&task=c&task=b"
    assert tab.locator(":checked").evaluate_all("all => all.map(b => b.value)") == ["c", "b"]
    expect(tab.get_by_label("c", exact=True)).to_be_focused()
    expect(button(tab, "Act")).to_be_enabled()


def test_pasted_urls_stay_while_the_hub_is_down_and_an_upload_is_sent_with_them(tab, hub):
    hub.publish(bundle())
    port, pasted = free_port(), "http://shop.test/a\nftp://shop.test/b"
    with served(hub, port) as address:
        tab.goto(f"{address}/tasks/shop/urls/add")
    tab.get_by_label("Paste them").fill(pasted)
    upload = {"name": "urls.txt", "mimeType": "text/plain", "buffer": b"http://shop.test/c\n"}
    tab.get_by_label("Or upload").set_input_files(upload)
    button(tab, "Add").click()
    expect(tab.get_by_role("alert")).to_contain_text("The hub does not answer")
    with served(hub, port):
        button(tab, "Add").click()
        expect(tab.get_by_role("alert")).to_contain_text("2 URLs added, 0 known, 1 rejected")
        expect(tab.get_by_label("Paste them")).to_have_value(pasted)
