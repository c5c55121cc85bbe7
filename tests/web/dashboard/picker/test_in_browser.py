"""The picker in Chromium, on pages that have no classes and whose neighbouring text varies."""

from contextlib import closing
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from crawlerhub import probe
from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.extract import Page, RuleExtractor
from crawlerhub.rules import RuleFolder, load
from tests.learn.draft.helpers import table
from tests.sites import Site
from tests.web.dashboard.conftest import client_of, watched_tab
from tests.web.dashboard.helpers import button, framed
from tests.web.servers import served

TOWNS = [(f"Town {chr(65 + n % 26)}{'a' * (n % 3)}", f"Shire {n % 4}", 100 + n) for n in range(30)]
TABLE = "<h1>Towns</h1>" + table(("Town", "Shire", "People"), *TOWNS)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """One hub and one site serve all these tests, since starting them takes longer than a test."""
    rules = tmp_path_factory.mktemp("rules")
    with (
        closing(open_local_hub(Config(db=f"sqlite:///{rules}/hub.db"))) as hub,
        served(hub, rules=str(rules)) as address,
        closing(Site()) as site,
    ):
        yield SimpleNamespace(hub=hub, address=address, site=site, rules=rules)


@pytest.fixture(scope="module")
def tab(browser):
    """One tab serves them too, since a new one starts a process and has nothing cached."""
    with watched_tab(browser) as page:
        page.emulate_media(reduced_motion="reduce")  # A spinner would be drawn without a GPU.
        yield page


class Picker:
    def __init__(self, tab, world, task):
        self.tab, self.site, self.task, self._world = tab, world.site, task, world
        self.file = world.rules / f"{task}.yaml"
        self.name = tab.get_by_label("Name", exact=True)
        self.count = tab.locator("#outcome h2").first

    def serve(self, *pages):
        for number, html in enumerate(pages):
            self.site[f"/{self.task}/{number}"] = html
        return f"{self.site.url}/{self.task}/"

    def publish(self, *pages, rule="pages:\n  page:\n"):
        """Saves a task that starts at these pages. By default it reads nothing yet."""
        start = f"{self.serve(*pages)}{{0..{len(pages) - 1}}}"
        self.file.write_text(f"start: '{start}'\nfetch: {{delay: 0}}\n{rule}")
        self._world.hub.publish(RuleFolder(self._world.rules).read(self.task))
        return f"{self._world.address}/tasks/{self.task}"

    def reopen(self, *pages, **rule):
        with client_of(self._world.address) as web:
            opened = web.post(f"{self.publish(*pages, **rule)}/picker", follow_redirects=False)
        self.tab.goto(self._world.address + opened.headers["Location"], wait_until="commit")
        return framed(self.tab, "page")

    def begin(self, *pages):
        self.tab.goto(f"{self._world.address}/new")
        self.tab.get_by_label("Start URL").fill(f"{self.serve(*pages)}0")
        button(self.tab, "Open the page").click()
        self.tab.locator("#window[data-ready]").wait_for()
        self.tab.get_by_label("Task name").fill(self.task)
        return self.tab.frame_locator("iframe")

    def click(self, *elements):
        for element in elements:
            element.click()
            expect(element).to_have_attribute("data-crawlerhub-mark", "picked")

    def press(self, label, name=None):
        if name:
            self.name.fill(name)
        button(self.tab, label).click()
        expect(self.tab.locator(".choices")).to_have_count(0)

    def rename(self, old, new):
        self.tab.get_by_label(f"Rename {old}", exact=True).fill(new)
        self.tab.keyboard.press("Enter")
        expect(self.tab.get_by_label(f"Rename {new}", exact=True)).to_be_visible()

    def save(self):
        button(self.tab, "Save").click()
        self.tab.wait_for_url(f"**/tasks/{self.task}/rules", wait_until="commit")
        self.rule = load(RuleFolder(self._world.rules).read(self.task))

    def extract(self, html):
        link = next(self.rule.start_links())
        return RuleExtractor(self.rule).extract(Page(link.url, html.encode(), "text/html", link))

    def values(self, html):
        return [tuple(item.data.values())[:-2] for item in self.extract(html).items]


@pytest.fixture
def picker(tab, world, request, monkeypatch):
    def fetch(_rule, link):
        """Spares the child process that each fetch would start. Other tests use the real one."""
        return Page(link.url, httpx.get(link.url, trust_env=False, verify=False).content, "", link)

    monkeypatch.setattr(probe, "fetch_page", fetch)
    monkeypatch.setattr(probe, "fetch_pages", lambda rule, links: [fetch(rule, k) for k in links])
    return Picker(tab, world, request.node.name[5:40].strip("_"))


def test_two_cells_of_a_plain_table_give_its_rows_without_the_heading(picker):
    cells = picker.reopen(TABLE).locator("td")
    picker.click(cells.nth(3), cells.nth(6))
    picker.press("An item for each")
    expect(picker.count).to_have_text("30 items, 0 links")
    picker.click(cells.nth(11))
    picker.press("Add field")
    picker.save()
    assert picker.values(TABLE) == [(town, people) for town, _, people in TOWNS]


def test_all_in_one_field_takes_the_clicked_column_in_place_of_the_rows(picker):
    rule = "pages: {page: {each: tr + tr, fields: {town: td, shire: td + td}}}"
    cells = picker.reopen(TABLE, rule=rule).locator("td")
    picker.click(cells.nth(4), cells.nth(10))
    picker.press("All in one field", "shire")
    picker.save()
    assert picker.values(TABLE) == [([shire for _, shire, _ in TOWNS],)]


def test_a_date_is_found_on_every_sample_page_whatever_stands_beside_it(picker, tab):
    def article(before, day):
        return f"<h1>News</h1><div>{before} <span>Published: {day} 2024</span></div>"

    pages = [
        article("<span>Source: Desk</span>", "1 March"),
        article("<span>Source: Wire</span>", "2 April"),
        article("", "3 May"),
    ]
    picker.click(picker.reopen(*pages).get_by_text("Published"))
    expect(tab.locator(".elsewhere")).to_contain_text("2 April 2024 · 3 May 2024")
    picker.press("Add field")
    expect(tab.locator(".parts .found")).to_contain_text("3 of 3")
    button(tab, "Sample page 3").click()
    marked = tab.frame_locator("iframe").locator("[data-crawlerhub-mark=field]")
    expect(marked).to_have_text("Published: 3 May 2024")
    picker.save()
    unseen = article("<span>By Ann</span> <span>Updated: 9 June 2024</span>", "4 June")
    days = [picker.values(html)[0][0][5:] for html in (*pages, unseen)]
    assert days == ["03-01", "04-02", "05-03", "06-04"]


def test_a_label_is_left_out_and_a_part_of_a_text_can_be_dragged_over(picker, tab):
    def book(isbn, imprint, first=""):
        return f"<ul>{first}<li><strong>ISBN-13</strong>: {isbn}</li></ul><p>{imprint}</p>"

    page = picker.reopen(
        book(9780316125581, "Leeds; Acme Press"),
        book(9780000000002, "New York; Bo", "<li><strong>Pages</strong>: 96</li>"),
    )
    picker.click(page.locator("li"))
    expect(tab.locator(".sample mark")).to_have_text("9780316125581")
    tab.get_by_label("Read as").select_option("Number")
    picker.press("Add field")

    box = page.locator("p").bounding_box()
    width = page.locator("p").evaluate("""p => {
        const range = new Range();
        range.setStart(p.firstChild, 0), range.setEnd(p.firstChild, "Leeds".length);
        return range.getBoundingClientRect().width;
    }""")
    # Playwright's own drag waits for a timer in each frame, and none runs in the sandbox.
    mouse = tab.context.new_cdp_session(tab)
    held = {"y": box["y"] + box["height"] / 2, "button": "left", "clickCount": 1}
    for kind, x in [("mousePressed", 1), ("mouseMoved", width), ("mouseReleased", width)]:
        mouse.send("Input.dispatchMouseEvent", {"type": kind, "x": box["x"] + x, **held})
    expect(tab.locator(".sample mark")).to_have_text("Leeds")
    picker.press("Add field", "town")
    picker.save()
    unseen = book(9781111111113, "San Jose; Cato", "<li><strong>ISBN-10</strong>: 1111</li>")
    assert picker.values(unseen) == [(9781111111113, "San Jose")]


def test_dates_get_one_order_that_is_shown_and_can_be_changed(picker, tab):
    early = table(("Fair", "03/01/2024"), ("Market day", "04/02/2024"))
    cells = picker.reopen(early, table(("Ball", "25/01/2024"), ("Race", "05/01/2024"))).locator(
        "td"
    )
    picker.click(cells.nth(0), cells.nth(2))
    picker.press("An item for each")
    picker.click(cells.nth(1))
    expect(tab.get_by_label("Read as").locator(":checked")).to_have_text("Date, day first")
    picker.press("Add field", "day")
    days, order = tab.locator("#outcome td:last-child"), tab.get_by_label("Read day as")
    expect(days).to_have_text(["2024-01-03", "2024-02-04"])
    order.select_option("Date, month first")
    expect(days).to_have_text(["2024-03-01", "2024-04-02"])
    expect(order.locator(":checked")).to_have_text("Date, month first")


ROWS = """<h1>Tools</h1><ul>%s</ul><p><button>More</button></p><script>
    const list = document.querySelector("ul"), more = document.querySelector("button");
    more.onclick = () => {
        for (let left = 4; left--; ) {
            const n = list.children.length;
            list.insertAdjacentHTML("beforeend", `<li><b>Tool ${n}</b> <i>${n} left</i></li>`);
        }
        if (list.children.length === 12) more.remove();
    };
    %s</script>"""


def test_a_more_button_is_pointed_out_and_can_be_marked(picker, tab):
    first = "".join(f"<li><b>Tool {n}</b> <i>{n} left</i></li>" for n in range(4))
    page = picker.reopen(ROWS % (first, ""))
    picker.click(page.locator("b").nth(0), page.locator("b").nth(1))
    picker.press("An item for each", "name")
    expect(tab.locator("#more")).to_contain_text("“More” follows the rows")
    picker.click(page.get_by_text("More"))
    picker.press("This loads more")
    picker.save()
    assert picker.rule.fetch_for("page").render
    tab.goto(next(picker.rule.start_links()).url)
    for _ in range(2):
        tab.locator(picker.rule.pages["page"].next.click).click()
    assert picker.values(tab.content()) == [(f"Tool {n}",) for n in range(12)]


def test_a_list_that_scripts_draw_is_rendered_unasked(picker, tab):
    page = picker.begin(ROWS % ("", "more.click(), more.click(), more.click();"))
    expect(page.locator("li")).to_have_count(12)
    expect(tab.locator("#rule-text")).to_contain_text("render: true")


def test_a_value_from_the_list_of_two_followed_links_is_carried(picker, tab):
    rows = [(f"<a href=/town/{n}>{town}</a>", *rest) for n, (town, *rest) in enumerate(TOWNS)]
    html = "<a href=/>Home</a>" + table(*((*row, "<a href=/map>Map</a>") for row in rows))
    picker.site["/town/*"] = lambda hit: f"<h1>{hit.path}</h1>"
    page = picker.reopen(html)
    picker.click(page.get_by_text("Town A", exact=True), page.get_by_text("Town Ba", exact=True))
    picker.press("Follow 30 links")
    picker.click(framed(tab, "town").locator("h1"))
    picker.press("Add field")
    button(tab, "page").click()
    picker.click(framed(tab, "page").get_by_text("102"))
    picker.press("Add field", "people")
    picker.save()
    links = [(link.url.partition("/town/")[2], link.carry) for link in picker.extract(html).links]
    assert links == [(str(n), {"people": 100 + n}) for n in range(30)]


def test_a_reserved_name_is_refused_as_it_is_typed(picker, tab):
    page = picker.reopen("<p>See <a href=/town/1>Leeds</a></p>")
    picker.click(page.locator("a"))
    picker.name.fill("url")
    expect(tab.locator(".naming .refusal")).to_contain_text("The name url is reserved")
    picker.name.press("Enter")
    picker.press("Add field", "urls")
    expect(tab.locator(".parts [data-name]")).to_have_value("urls")


def test_a_saved_task_is_renamed_and_added_to_and_keeps_its_comments(picker, tab):
    rule = """\
# Counted each spring.
tags: [census]
pages:
  page:
    each: tr + tr  # below the heading
    key: name
    fields:
      name: td  # the first cell
"""
    tab.goto(f"{picker.publish(TABLE, rule=rule)}/logs")
    button(tab, "Open in the picker").click()
    page = framed(tab, "page")
    picker.rename("name", "town")
    picker.click(page.get_by_text("105"))
    picker.name.fill("people")
    tab.reload()
    expect(picker.name).to_have_value("people")
    picker.press("Add field")
    picker.save()
    assert picker.values(TABLE)[0] == ("Town A", 100)
    assert rule.replace("name", "town") + "      people: " in picker.file.read_text()


def test_a_proposal_is_unticked_ticked_again_renamed_and_added_to(picker, tab):
    head = "<h1>Towns</h1><table><tr><th>Town<th>Shire<th>People"
    html = table(*TOWNS).replace("<table>", head)
    page = picker.begin(html)
    expect(picker.count).to_have_text("30 items, 0 links")
    columns = tab.locator("#outcome th")
    for name in ("town", "shire"):
        tab.get_by_label(f"Keep {name}").uncheck()
    expect(columns).to_have_text(["people"])
    tab.get_by_label("Keep town").check()
    expect(columns).to_have_text(["town", "people"])
    picker.rename("people", "size")
    picker.click(page.locator("h1"))
    picker.press("Add field", "list")
    tab.reload()
    picker.save()
    assert picker.values(html) == [(town, size, "Towns") for town, _, size in TOWNS]
    assert picker.rule.columns[:3] == ["town", "size", "list"]
