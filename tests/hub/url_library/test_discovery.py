from crawlerhub.hub.url_library.discovery import REPEATED_START
from tests.hub.driver import SITE, done, link, product


def test_a_url_is_fetched_once_as_first_written(driver):
    site = {
        "/": done("/a?y=2&x=1", "/a?x=1&y=2&utm_source=s", link("/", "list")),
        "/a?y=2&x=1": done("/a?x=1&y=2#top"),
    }
    driver.crawl(site)
    assert driver.fetched == ["/", "/a?y=2&x=1"]
    assert driver.leases[1].referer == f"{SITE}/"


def test_carried_values_are_not_identity_unless_distinct(driver):
    distinct = {"distinct": ["n"]}
    same = [link("/a", carry={"n": n}) for n in (1, 2)]
    apart = [link("/b", carry={"n": n}, extra=distinct) for n in (1, 2)]
    driver.crawl({"/": done(*same, *apart)})
    assert [lease.link.carry["n"] for lease in driver.leases[1:]] == [1, 1, 2]


def test_links_outside_the_scope_are_counted_with_a_bounded_sample(driver, hub):
    outside = [f"http://other.test/{n}" for n in range(50)]
    run = driver.crawl({"/": done(*outside, "/no")}, scope={"deny": "/no"})
    assert run.stats.outside == {"host is out of scope": 50, "matches scope.deny": 1}
    assert run.stats.samples["host is out of scope"] == outside[:5]
    assert list(driver.urls()) == ["/"]
    assert hub.why("shop", outside[40]).refusal == hub.refusal(run.id, outside[40]) is not None


def test_higher_priority_goes_first(driver):
    driver.crawl({"/": done("/late", link("/soon", priority=5))})
    assert driver.fetched == ["/", "/soon", "/late"]


def test_next_pages_keep_their_depth(driver, hub):
    second = link("/2", "list", deeper=False)
    site = {"/": done(second), "/2": done("/a"), "/a": done("/deep")}
    driver.crawl(site, scope={"max_depth": 1})
    assert driver.fetched == ["/", "/2", "/a"]
    assert hub.why("shop", f"{SITE}/deep").refusal == "deeper than max_depth"
    assert hub.why("shop", f"{SITE}/a").path == [f"{SITE}/", f"{SITE}/2", f"{SITE}/a"]


def test_a_shorter_path_found_later_brings_links_within_max_depth(driver):
    run = driver.start(start=[f"{SITE}/", f"{SITE}/slow"], scope={"max_depth": 2})
    start, slow = driver.lease()
    driver.report((start, done("/a")))
    driver.report((driver.lease()[0], done("/b")))
    driver.report((driver.lease()[0], done("/c")))
    driver.report((slow, done("/b")))
    driver.work(run, {"/c": product("c")})
    assert driver.fetched == ["/c"]


def test_allow_is_not_applied_to_start_urls_or_sitemaps(driver):
    inner = link("/more.xml", "", deeper=False, extra={"sitemap": True})
    site = {"/": done(inner), "/more.xml": done(link("/p/1", ""), link("/x", ""))}
    driver.crawl(site, scope={"allow": "/p/"})
    assert driver.fetched == ["/", "/more.xml", "/p/1"]
    assert driver.leases[2].link.page == "list"


def test_a_link_that_is_denied_for_its_fragment_does_not_hide_its_page(driver):
    driver.crawl({"/": done("/a#reply", "/b"), "/b": done("/a")}, scope={"deny": "#reply"})
    assert driver.fetched == ["/", "/b", "/a"]


def test_links_that_are_dropped_with_other_carried_values_are_counted(driver):
    def quote(author, text):
        return link(f"/{author}", carry={"quote": text, "tags": ("a",)})

    away = [link("http://other.test/", carry={"quote": text}) for text in "ab"]
    site = {
        "/": done(quote("ann", "a"), quote("bob", "b"), link("/2", "list"), link("/3", "list")),
        "/2": done(quote("ann", "c"), quote("bob", "b"), quote("cy", "d"), *away),
        "/3": done(quote("ann", "e"), quote("cy", "f"), link("/bob")),
    } | {f"/{name}": product(name) for name in ("ann", "bob", "cy")}
    for _ in range(2):
        stats = driver.crawl(site).stats
        [(note, count)] = stats.notes.items()
        assert (count, sum(stats.outside.values())) == (3, 1)
        assert note.endswith("`distinct: [quote]` keeps both")


def test_a_start_url_that_is_repeated_with_other_carried_values_is_counted(driver):
    start = {"url": f"{SITE}/", "for": {"city": ["a", "b"]}, "carry": {"town": "${city}"}}
    assert driver.crawl({"/": done()}, start=start).stats.notes == {REPEATED_START: 1}
