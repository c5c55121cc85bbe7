"""Settling alarms on the dashboard, in Chromium, after real extraction."""

import zlib

import pytest
from playwright.sync_api import expect

from crawlerhub.extract import Page, RuleExtractor
from crawlerhub.protocol.messages import Report, Snapshot
from crawlerhub.rules import RuleFolder, load
from tests.hub.driver import SITE, link
from tests.web.dashboard.helpers import attribute, notice

TEXT = """\
start: http://shop.test/  # kept
fetch: {delay: 0}
pages:
  list:
    follow: {css: a, to: item}
  item:
    fields:
      name: h1
      price: .price
      stock: .stock
      size: .size
"""
REQUIRED = TEXT.replace(".price", "{css: .price, required: true}").replace(
    ".size", "{css: .size, required: true}"
)
COUNT = 12


class Shop:
    def __init__(self, driver, rules):
        self.driver, self.hub, self.file = driver, driver.hub, rules / "shop.yaml"

    def publish(self, text):
        self.driver.clock.now += 1
        self.file.write_text(text)
        self.hub.publish(RuleFolder(self.file.parent).read("shop"))

    def crawl(self, **classes):
        """A field's class may be another, or None where the site has lost the value."""
        site = {"/": self._report("/", "".join(f"<a href=/{n}>See</a>" for n in range(COUNT)))}
        for n in range(COUNT):
            values = {"price": f"${n}5", "stock": f"{n + 3} left", "size": f"Size {n}X"}
            shown = {classes.get(name, name): value for name, value in values.items()}
            html = "".join(f"<p class={css}>{value}</p>" for css, value in shown.items() if css)
            site[f"/{n}"] = self._report(f"/{n}", f"<h1>Thing {n}</h1>{html}")
        self.driver.clock.now += 1
        return self.driver.work(self.hub.start("shop", {}), site)

    def emptied(self):
        return {k for item in self.hub.items("shop") for k, v in item.data.items() if v is None}

    def _report(self, path, html):
        page = Page(
            SITE + path, html.encode(), "text/html", link(path, "item" if path[1:] else "list")
        )
        found = RuleExtractor(load(self.hub.bundle("shop"))).extract(page)
        return Report(
            *("", "failed" if found.failure else "done", found.failure),
            items=[(item.key, item.data) for item in found.items],
            links=found.links,
            notes=found.notes,
            snapshot=Snapshot(zlib.compress(page.body), "text/html"),
        )


@pytest.fixture
def shop(driver, rules):
    shop = Shop(driver, rules)
    shop.publish(TEXT)
    shop.crawl()
    return shop


@pytest.fixture
def visit(tab, address):
    tab.on("dialog", lambda dialog: dialog.accept())
    return lambda: tab.goto(f"{address}/tasks/shop/repair")


def accept(tab, outcome):
    tab.get_by_role("button", name="Accept the ticked alarms").click()
    expect(tab.locator("#notice")).to_contain_text(outcome)


def test_accept_covers_only_what_the_page_has_listed(shop, tab, visit):
    shop.crawl(price=None)
    visit()
    shop.crawl(price=None, stock=None)
    accept(tab, "Still standing: item.stock")
    assert shop.emptied() == {"price"}
    expect(tab.get_by_role("checkbox")).to_have_count(1)


def test_after_a_repair_of_two_fields_accept_empties_only_the_third(shop, tab, visit):
    broken = {"price": "amount", "size": "fit", "stock": None}
    shop.crawl(**broken)
    visit()
    shop.driver.clock.now += 1
    tab.get_by_role("button", name="Apply the repair").dblclick()
    expect(tab.locator("#notice")).to_contain_text("version 2")
    assert len(shop.hub.history("shop")) == 2
    visit()
    expect(tab.get_by_text("Its rules have been edited since")).to_have_count(2)
    tab.get_by_label("item.price").check()
    accept(tab, "An edit may have repaired item.price")
    assert shop.emptied() == {"stock"}
    assert not shop.crawl(**broken).alarms


def test_a_repeated_apply_saves_once(shop, web):
    shop.crawl(price="amount")
    proposal = web.get("/tasks/shop/repair/proposal")
    form = {name: attribute(proposal, f"[name={name}]", "value") for name in ("stamp", "digest")}
    for _ in range(2):
        assert "version 2" in notice(web.post("/tasks/shop/repair", data=form)).lower()
    assert len(shop.hub.history("shop")) == 2


@pytest.mark.parametrize(
    ("choice", "emptied"), [("Drop required", {"price", "size"}), ("Drop the field", set())]
)
def test_accepting_the_loss_of_required_fields_edits_the_rules(shop, tab, visit, choice, emptied):
    shop.publish(REQUIRED)
    shop.crawl()
    assert shop.crawl(price=None, size=None).urls["failed"] == COUNT
    visit()
    expect(tab.locator("#required b")).to_have_text("item.price, item.size")
    tab.get_by_label(choice).check()
    accept(tab, "Published version 3")
    assert "required" not in shop.file.read_text()
    run = shop.crawl(price=None, size=None)
    assert (run.alarms, run.urls["failed"], run.items) == ([], 0, COUNT)
    assert shop.emptied() == emptied


def test_a_field_that_the_key_needs_is_not_offered_for_dropping(shop, web):
    shop.publish(REQUIRED + "    key: price\n")
    shop.crawl()
    shop.crawl(price=None)
    assert "Drop the field" not in web.get("/tasks/shop/repair").text
    assert "go on failing while item.price is required" in notice(web.post("/tasks/shop/accept"))


def test_a_removal_alarm_shows_what_would_go_and_the_way_back(shop, tab, visit):
    shop.publish(TEXT.replace("css: a", "css: aa"))
    shop.crawl()
    visit()
    expect(tab.locator("#alarms")).to_contain_text("item would go from 12 items to 0")
    expect(tab.locator(".going tbody tr")).to_have_count(COUNT)
    expect(tab.locator("#suspect .plus")).to_contain_text("css: aa")
    expect(tab.get_by_role("button", name="Apply the repair")).to_be_visible()
    shop.driver.clock.now += 1
    tab.get_by_role("button", name="Roll back to version 1").click()
    tab.wait_for_url("**/history*")
    visit()
    expect(tab.get_by_text("Start a run to see whether the alarms end")).to_be_visible()
    run = shop.crawl()
    assert (run.alarms, run.stats.changes) == ([], {})


def test_a_removal_that_was_raised_after_the_page_was_opened_is_not_accepted(shop, tab, visit):
    shop.publish(TEXT.replace("css: a", "css: aa"))
    shop.crawl()
    visit()
    shop.publish(TEXT)
    shop.crawl()
    shop.publish(TEXT.replace("css: a", "css: aaa"))
    shop.crawl()
    accept(tab, "Nothing was accepted")
    accept(tab, "Accepted, with 12 changes")


def test_with_no_archive_the_setting_is_named(driver, rules, tab, visit):
    shop = Shop(driver, rules)
    shop.publish(TEXT + "archive: none\n")
    shop.crawl()
    shop.crawl(price="amount")
    visit()
    expect(tab.locator(".empty code")).to_have_text("archive: none")
