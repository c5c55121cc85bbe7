"""Drift in rules that depend on the clock."""

from dataclasses import replace

import pytest

from tests.hub.driver import PAGES, SITE, done, link, product, with_page

DAY = 86_400
SINCE = {"since": "${last_run or '2020-01-01'}"}
RECENT = {"expr": "day >= since"}
ROWS = {"each": "tr", "removal": "never", "fields": {"name": "td", "day": ".day", "fee": ".fee"}}
FILTERED = {
    "defaults": SINCE,
    "pages": {"list": ROWS | {"where": RECENT, "next": {"css": "a", "while": RECENT}}},
}
BY_MONTH = {
    "defaults": SINCE,
    "start": {
        "url": SITE + "/${month}",
        "for": {"month": "${dates(last_run or '2026-01-01', today, '1mo')}"},
    },
    "pages": {"list": ROWS},
}


def rows(prefix, count, *links, fee=1, **filtered):
    items = [{"name": f"{prefix}{n}", "day": "d", "fee": fee} for n in range(count)]
    return done(*links, items=items, filtered=filtered)


def days(local, sites, **rule):
    """The alarms after each day's run."""
    alarms = []
    for site in sites:
        alarms.append([f"{one.page} {one.kind}" for one in local.crawl(site, **rule).alarms])
        local.clock.now += DAY
    return alarms


def archive():
    def page(number):
        more = [link(f"/{number + 1}", "list", deeper=False)] * (number < 9)
        return rows(f"p{number}-", 20, *more)

    return {f"/{number or ''}": page(number) for number in range(10)}


@pytest.mark.parametrize("counted", [True, False])
def test_conditions_that_move_raise_no_alarm_after_years_nor_in_an_empty_week(local, counted):
    week = [rows("new", count, items=20 - count, next=1) for count in (2, 0, 0, 0, 0, 0, 0, 0, 1)]
    sites = [archive(), *({"/": one if counted else replace(one, filtered=None)} for one in week)]
    assert not any(days(local, sites, **FILTERED))


@pytest.mark.parametrize(
    ("broken", "alarms"),
    [
        (rows("new", 0), ["list items", "list next"]),
        (rows("new", 0, items=20), ["list next"]),
        (rows("new", 4, fee=None, items=16, next=1), ["list field"]),
    ],
)
def test_a_broken_selector_beside_them_raises_one(local, broken, alarms):
    sites = [archive(), {"/": rows("new", 0, items=20, next=1)}, {"/": broken}]
    assert days(local, sites, **FILTERED) == [[], [], alarms]


def test_one_new_item_that_lacks_a_value_is_no_collapse(local):
    sites = [archive(), {"/": rows("new", 1, fee=None, items=19, next=1)}]
    assert not any(days(local, sites, **FILTERED))


def test_a_dated_page_may_be_empty_unless_it_has_given_items(local):
    year = {f"/2026-{month:02}-01": rows(f"m{month}-", 30) for month in range(1, 13)}
    sites = [year | {"/2027-01-01": rows("j", count)} for count in (0, 0, 0, 0, 0, 1, 2, 0, 3)]
    assert days(local, sites, **BY_MONTH) == [[]] * 7 + [["list items"], []]


def test_the_few_pages_below_a_window_are_a_sample(local):
    follow = {"css": "a", "to": "item", "where": {"expr": "value >= since"}}
    rule = {"defaults": SINCE, "pages": PAGES | {"list": {"follow": follow}}}

    def site(names, price):
        products = {f"/{name}": product(name, price=price) for name in names}
        return products | {"/": done(*products, filtered={"links item": 40 - len(names)})}

    sites = [site([f"n{n}" for n in range(40)], 1), site("", 1)]
    sites += [site(name, None) for name in "abc"]
    assert days(local, sites, **rule) == [[], [], [], [], ["item field"]]


def test_a_date_in_one_selector_resets_no_baseline(local):
    follow = {"css": "a", "to": "item", "url": "${value}", "carry": {"new": "[title='${today}']"}}
    pages = with_page("list", follow=follow, fail_if="[data-closed='${today}']", **ROWS)
    healthy = {"/": rows("a", 10, "/a"), "/a": product("a")}
    assert days(local, [healthy, {"/": done()}], pages=pages) == [[], ["list items", "list links"]]


def test_a_run_that_reads_few_pages_by_lastmod_raises_no_alarm(local):
    rule = {"start": {"sitemap": f"{SITE}/map"}, "pages": with_page("item", revisit="lastmod")}

    def site(changed):
        links = [link(f"/{n}", extra={"lastmod": str(n == changed)}) for n in range(20)]
        pages = {f"/{n}": product(str(n), price=None if n == changed else 1) for n in range(20)}
        return pages | {"/map": done(*links)}

    assert not any(days(local, [site(None), site(1), site(1), site(2)], **rule))


def test_turning_next_into_a_click_raises_no_alarm(local):
    local.crawl(archive(), pages={"list": ROWS | {"next": "a"}})
    clicked = ROWS | {"next": {"click": "button"}, "fetch": {"render": True}}
    assert not local.crawl({"/": rows("p", 200)}, pages={"list": clicked}).alarms
