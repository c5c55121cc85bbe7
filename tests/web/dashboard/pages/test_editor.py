import zlib
from dataclasses import replace

import pytest

from crawlerhub.protocol.messages import Snapshot
from crawlerhub.rules import RuleFolder
from tests.hub.driver import bundle, done, product
from tests.web.dashboard.helpers import attribute, notice, texts

RULES = "/tasks/shop/rules"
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
"""


@pytest.fixture
def file(hub, rules):
    (rules / "shop.yaml").write_text(TEXT)
    hub.publish(RuleFolder(rules).read("shop"))
    return rules / "shop.yaml"


def publish(web, text, page=None):
    stamp = attribute(page or web.get(RULES), "[name=stamp]", "value")
    return web.post(RULES, data={"text": text.replace("\n", "\r\n"), "stamp": stamp})


def shown(page):
    return texts(page, "textarea")[0]


def crawl(driver, price_class="price"):
    site = {"/": done(*(f"/{n}" for n in range(8)))}
    for n in range(8):
        html = f'<h1>Thing {n}</h1><b class="old">${n}9</b><p class="{price_class}">${n}5</p>'
        report = product(f"Thing {n}", price=f"${n}5" if price_class == "price" else None)
        report.items[0][1].update(_url=f"http://shop.test/{n}", _page="item")
        site[f"/{n}"] = replace(
            report, snapshot=Snapshot(zlib.compress(html.encode()), "text/html")
        )
    driver.clock.now += 1
    return driver.work(driver.hub.start("shop", {}), site)


def test_publishing_writes_the_file_and_makes_one_version(web, hub, file):
    file.chmod(0o640)
    page = publish(web, TEXT + "      sku: .sku\n")
    assert notice(page) == f"Published version 2, and wrote {file}."
    assert file.read_bytes() == f"{TEXT}      sku: .sku\n".encode()
    assert file.stat().st_mode & 0o777 == 0o640
    assert [version.origin for version in hub.history("shop")] == ["editor", "file"]


def test_an_edit_made_meanwhile_is_never_overwritten(web, file):
    opened = web.get(RULES)
    file.write_text(TEXT + "# theirs\n")
    refused = publish(web, TEXT + "# mine\n", opened)
    assert refused.status_code == 409
    assert file.read_text() == TEXT + "# theirs\n"
    assert texts(refused, ".minus, .plus") == ["-# theirs", "+# mine"]
    assert shown(refused).endswith("# mine")
    assert publish(web, TEXT + "# both\n", refused).status_code == 200


def test_a_version_pushed_meanwhile_is_never_overwritten(web, hub, file):
    opened = web.get(RULES)
    hub.publish(bundle(), "push")
    assert publish(web, TEXT + "# mine\n", opened).status_code == 409


def test_a_bad_rule_is_refused_with_its_line_and_the_text_is_kept(web, hub, file):
    bad = TEXT.replace("name: h1", "name: {css: h1, clean: lowr}")
    assert web.post(RULES + "/check", data={"text": bad}).json()["line"] == 8
    assert web.post(RULES + "/check", data={"text": TEXT}).json() == {"types": ["list", "item"]}
    refused = publish(web, bad)
    assert (refused.status_code, hub.status("shop").version, file.read_text()) == (400, 1, TEXT)
    assert "lowr" in shown(refused)
    outside = web.post(RULES + "/check", data={"text": TEXT + "extends: ../hub.db\n"}).json()
    assert "outside the rules folder" in outside["problem"]


def test_a_file_that_has_never_loaded_can_be_mended(web, hub, rules):
    (rules / "_base.yaml").write_text("fetch: {retries: 1}\n")
    (rules / "shop.yaml").write_bytes(b"pagez: {}\r\n")
    assert shown(web.get(RULES)) == "pagez: {}"
    publish(web, TEXT + "extends: _base\n")
    assert list(hub.bundle("shop").files) == ["shop.yaml", "_base.yaml"]
    assert (rules / "shop.yaml").read_bytes().endswith(b"_base\r\n")


def test_without_a_rules_folder_the_hub_alone_keeps_the_edit(web, hub, rules):
    rules.rmdir()
    hub.publish(bundle(), "push")
    assert notice(publish(web, TEXT)) == "Published version 2, in the hub alone."
    assert hub.bundle("shop").files == {"shop.yaml": TEXT}


def test_a_repeated_save_is_no_conflict(web, hub, file):
    opened = web.get(RULES)
    notices = [notice(publish(web, TEXT + "# mine\n", opened)) for _ in range(2)]
    assert notices == [f"Published version 2, and wrote {file}."] * 2
    assert len(hub.history("shop")) == 2


def test_an_edit_is_previewed_and_compared_on_stored_pages(web, driver, file):
    crawl(driver)
    stored = attribute(web.get(RULES), "optgroup option", "value")
    edit = {"text": TEXT.replace(".price", ".old") + "      sku: p.sku\n"}
    preview = web.post(RULES + "/preview", data=edit | {"stored": stored})
    assert texts(preview, "dd")[1].endswith("9")
    assert "matches nothing" in texts(preview, ".remarks li")[0]
    compared = web.post(RULES + "/compare", data=edit)
    assert texts(compared, "h3") == ["item.price 8 changed"]
    assert texts(compared, "li")[0] == "$05 → $09 http://shop.test/0"


def test_a_live_page_is_fetched_as_a_crawl_would(web, file, site):
    site["/robots.txt"] = "User-agent: *\nDisallow: /private"
    site["/*"] = "<h1>Live</h1>"
    text = TEXT.replace("{delay: 0}", "{delay: 0, headers: {X-Mark: yes}}")
    asked = {"text": text, "page": "item"}
    assert texts(web.post(RULES + "/preview", data=asked | {"url": site.url}), "dd")[0] == "Live"
    refused = web.post(RULES + "/preview", data=asked | {"url": f"{site.url}/private"})
    assert "robots.txt" in refused.text
    assert [(hit.path, hit.headers["X-Mark"]) for hit in site.hits()] == [("/", "yes")]


def test_a_preview_joins_requests_and_says_why_a_value_is_empty(web, file, site):
    site["/mug"] = "<h1>Mug</h1><b>250</b>"
    site["/maker"] = "<h1>Pottery</h1>"
    text = f"""{TEXT}\
      cents: {{css: b, as: int, helper: true}}
      fee: {{expr: cents / 100}}
      maker: {{request: /maker, css: h1}}
      stars: {{request: /stars, json: count}}
      total: {{expr: fee * stars}}
"""
    asked = {"text": text, "page": "item", "url": f"{site.url}/mug"}
    preview = web.post(RULES + "/preview", data=asked)
    values = dict(zip(texts(preview, "dt"), texts(preview, "dd"), strict=True))
    assert (values["fee"], values["maker"], "cents" in values) == ("2.5", "Pottery", False)
    remarks = texts(preview, ".remarks li")
    assert f"stars: {site.url}/stars gave nothing: HTTP 404" in remarks
    assert any(remark.startswith("total: fee * stars needs stars") for remark in remarks)


def test_drift_leads_to_a_repair_that_keeps_the_comments(web, driver, file):
    crawl(driver)
    crawl(driver, "amount")
    assert texts(web.get("/"), "td .health") == ["Drift"]
    proposal = web.get("/tasks/shop/repair/proposal")
    form = {name: attribute(proposal, f"[name={name}]", "value") for name in ("stamp", "digest")}
    assert web.post("/tasks/shop/repair", data=form | {"digest": "other"}).status_code == 400
    driver.clock.now += 1
    page = web.post("/tasks/shop/repair", data=form)
    assert texts(page, ".banner span")[0].endswith("Start a run to see whether that fixes it.")
    assert notice(web.post("/tasks/shop/repair", data=form)) == notice(page)
    assert file.read_text() == TEXT.replace(".price", ".amount")


def test_drift_can_be_accepted_instead(web, hub, driver, file):
    crawl(driver)
    crawl(driver, "amount")
    assert notice(web.post("/tasks/shop/accept")).startswith("Accepted, with 8 changes")
    assert {item.data["price"] for item in hub.items("shop")} == {None}
