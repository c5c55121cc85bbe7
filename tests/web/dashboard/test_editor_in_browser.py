"""The editor, Compare and History, in Chromium."""

import pytest
from playwright.sync_api import expect

from crawlerhub.hub.services import sign_ins
from crawlerhub.rules import RuleFolder
from tests.learn.diff import shop
from tests.programs import free_port
from tests.web.dashboard.helpers import button
from tests.web.servers import served

TEXT = "start: http://shop.test/\npages:\n  item:\n    fields: {name: h1}\n"
EDIT = TEXT.replace("h1", "h2")


@pytest.fixture
def file(hub, rules):
    (rules / "shop.yaml").write_text(TEXT)
    hub.publish(RuleFolder(rules).read("shop"))
    return rules / "shop.yaml"


def edit(tab, address, text):
    tab.goto(f"{address}/tasks/shop/rules")
    expect(tab.locator("#verdict")).to_have_text("No errors")
    tab.get_by_label("Rule file").fill(text)


def test_the_text_stays_while_the_hub_is_down(tab, hub, rules, file):
    port = free_port()
    with served(hub, port, rules=str(rules)) as address:
        edit(tab, address, EDIT)
    button(tab, "Publish").click()
    expect(tab.get_by_role("alert")).to_contain_text("still here. The hub does not answer")
    expect(tab.get_by_label("Rule file")).to_have_value(EDIT)
    with served(hub, port, rules=str(rules)):
        button(tab, "Publish").click()
        expect(tab.locator("#notice")).to_contain_text("Published version 2")
    assert file.read_text() == EDIT


def test_the_text_stays_while_the_user_signs_in_again(tab, hub, driver, rules, file):
    def sign_in(page):
        page.get_by_label("Token").fill("a-token")
        button(page, "Sign in").click()
        expect(button(page, "Sign out")).to_be_visible()

    with served(hub, rules=str(rules), token="a-token") as address:
        tab.goto(address)
        sign_in(tab)
        edit(tab, address, EDIT)
        driver.clock.now += sign_ins.SECONDS
        button(tab, "Publish").click()
        with tab.context.expect_page() as opened:
            tab.get_by_role("alert").get_by_role("link", name="Sign in").click()
        sign_in(opened.value)
        button(tab, "Publish").click()
        expect(tab.locator("#notice")).to_contain_text("Published version 2")
    assert file.read_text() == EDIT


def test_a_refused_or_conflicting_text_stays_and_can_be_published_after_all(tab, address, file):
    edit(tab, address, "pagez: {}")
    button(tab, "Publish").click()
    expect(tab.get_by_role("alert")).to_contain_text("pagez")
    file.write_text(TEXT + "# theirs\n")
    tab.get_by_label("Rule file").fill(EDIT)
    button(tab, "Publish").click()
    expect(tab.get_by_role("alert")).to_contain_text("edited meanwhile")
    expect(tab.locator(".lines")).to_contain_text("h2")
    button(tab, "Publish over the other edit").click()
    expect(tab.locator("#notice")).to_contain_text("Published version 2")
    assert file.read_text() == EDIT


def compare(tab, address, **keys):
    edit(tab, address, shop.edited(**keys).files["shop.yaml"])
    button(tab, "Compare on stored pages").click()
    return tab.locator("#result")


def test_compare_leads_to_every_vanished_value_and_goes_out_of_date(tab, address, driver):
    shop.crawl(driver)
    fields = shop.PRODUCT["fields"] | {"price": {"css": "u", "default": "none"}}
    result = compare(tab, address, **shop.with_product(fields=fields))
    expect(result.locator("h3")).to_have_text("product.price 30 vanished")
    expect(result).to_contain_text("Not stored, and so not compared: 18 of 55 pages")
    result.get_by_text("27 more vanished").click()
    expect(result.locator("del:visible")).to_have_count(30)
    expect(tab.get_by_text("Out of date")).to_be_hidden()
    tab.get_by_label("Rule file").press("Space")
    expect(tab.get_by_text("Out of date")).to_be_visible()
    button(tab, "Compare on stored pages").click()
    expect(tab.get_by_text("Out of date")).to_be_hidden()


def test_compare_counts_the_items_that_would_go_even_with_no_page_stored(tab, address, driver):
    shop.crawl(driver, archive="none")
    result = compare(tab, address, scope={"deny": "/p/pots"}, **shop.with_product(key="kind"))
    expect(result).to_contain_text("32 items would become 2")
    expect(result).to_contain_text("16 pages would drop out, and 16 items would go")
    expect(result).to_contain_text("archive: none stores no page")


def test_an_overtaken_rollback_is_shown_and_made_again(tab, address, hub, rules, file):
    for text in (EDIT, EDIT + "# touched\n"):
        file.write_text(text)
        hub.publish(RuleFolder(rules).read("shop"))
        if text == EDIT:
            hub.rollback("shop")
    tab.goto(f"{address}/tasks/shop/history")
    expect(tab.locator(".versions a").first).to_contain_text("undid a rollback")
    expect(tab.locator(".versions time").first).to_have_text("2027-01-15 08:00 UTC")
    button(tab, "Roll back again").click()
    expect(tab.locator("#notice")).to_contain_text("Version 5 has the rules of version 3")
    assert file.read_text() == TEXT


def test_an_unknown_address_leads_back_to_the_tasks(tab, address):
    assert tab.goto(f"{address}/task/shop").status == 404
    expect(tab.get_by_role("alert")).to_have_text("There is no page at /task/shop.")
    tab.get_by_role("link", name="All tasks").click()
    tab.wait_for_url(f"{address}/")
