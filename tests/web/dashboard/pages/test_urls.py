from crawlerhub.web.dashboard.pages import urls
from tests.hub.driver import bundle, done
from tests.web.dashboard.helpers import SMALL_SHOP, notice, texts


def test_an_uploaded_list_is_added_and_its_bad_lines_are_named(web, hub):
    hub.publish(bundle())
    listed = "url;shelf\r\nhttp://shop.test/a;é\r\nftp://shop.test/b;2\r\n".encode("utf-16")
    page = web.post(
        "/tasks/shop/urls/add",
        data={"page": "item", "pasted": "http://shop.test/c"},
        files={"file": ("list.csv", listed)},
    )
    assert texts(page, "h2[role=alert]") == ["2 URLs added, 0 known, 1 rejected."]
    assert texts(page, "td")[1].startswith("line 3:")
    assert [(url.url[-2:], url.page) for url in hub.urls("shop")] == [
        ("/a", "item"),
        ("/c", "item"),
    ]
    assert hub.status("shop").run is None


def test_adding_nothing_or_too_long_a_paste_is_refused(web, hub):
    hub.publish(bundle())
    pasted = {"pasted": "http://shop.test/a\n" * 60_000}
    refused = web.post("/tasks/shop/urls/add", data=pasted, files={"file": ("list.txt", b"")})
    assert "1024KB" in texts(refused, "[role=alert]")[0]
    assert web.post("/tasks/shop/urls/add", data={"pasted": " "}).status_code == 400


def test_a_story_tells_who_linked_and_why_it_failed_or_was_kept_out(web, driver):
    driver.crawl(SMALL_SHOP)
    history = web.get("/tasks/shop/urls/story", params={"url": "http://shop.test/gone"})
    assert texts(history, "dd")[:3] == ["failed HTTP 404", "item", "1"]
    assert texts(history, ".trail li") == ["http://shop.test/", "http://shop.test/gone"]
    outside = web.get("/tasks/shop/urls/story", params={"url": "http://other.test/x"})
    assert "host is out of scope" in texts(outside, ".empty p")[0]


def test_a_notice_is_shown_once(web, driver):
    driver.crawl(SMALL_SHOP)
    data = {"action": "remove", "url": ["http://shop.test/a", "http://shop.test/b"]}
    assert notice(web.post("/tasks/shop/urls", data=data)) == "2 URLs removed."
    assert notice(web.get("/tasks/shop/urls")) == ""


def test_rejected_lines_past_the_limit_are_counted(web, hub, monkeypatch):
    monkeypatch.setattr(urls, "MOST_REJECTS", 60)
    hub.publish(bundle(scope={"hosts": "shop.test"}))
    pasted = "\n".join(f"http://other.test/{n}" for n in range(75))
    page = web.post("/tasks/shop/urls/add", data={"pasted": pasted})
    assert texts(page, "td")[-1] == "line 60: its host is not in scope.hosts"
    assert "the first 60, and leaves out 15. crawlerhub add shop" in texts(page, ".further + p")[0]


def test_a_failed_url_that_no_link_leads_to_any_more_is_said_to_be_uncounted(web, driver):
    driver.crawl(SMALL_SHOP)
    assert texts(web.get("/tasks/shop/urls?state=failed"), "#uncounted") == []
    driver.crawl(SMALL_SHOP | {"/": done("/a", "/b")})
    assert len(texts(web.get("/tasks/shop/urls?state=failed"), "#uncounted")) == 1
