"""`scrapy crawl generic` as a user types it."""

import csv
import json

import pytest

from tests.crawl.helpers import rule, shop, titles
from tests.sites import Reply, page


def test_a_crawl_writes_every_item_and_a_summary(project, site):
    expected = shop(site, 5)
    project.rule("shop", rule(site.url))
    result = project.crawl(
        "shop", "-O", "out/all.jsonl", "-O", "table.txt:csv", "-o", "feed.jsonl", "-a", "_job=7"
    )
    assert titles(project.lines("out/all.jsonl")) == titles(project.lines("feed.jsonl")) == expected
    with (project.folder / "table.txt").open(newline="") as table:
        assert next(csv.reader(table)) == ["title", "_url", "_page"]
    assert len(site.hits()) == 6
    assert "finished" in result.err
    assert "Warning" not in result.err
    assert "WARNING" not in result.err


def test_a_run_that_fails_with_no_item_keeps_an_earlier_file(project, site):
    project.rule("shop", rule(site.url + "/missing"))
    kept = project.write("kept.csv", "title\nold\n")
    result = project.crawl("shop", "-O", "kept.csv", "-O", "new.jsonl", status=1)
    assert "kept.csv is left as it was" in result.err
    assert (kept.read_text(), project.lines("new.jsonl")) == ("title\nold\n", [])


def test_params_name_a_dataset_and_the_module_runs_outside_a_project(project, site):
    (project.folder / "scrapy.cfg").unlink()
    site["/*"] = lambda hit: page(hit.path)
    project.rule("towns", rule(site.url + "/${town}") | {"params": {"town": "a"}})
    for options, title in [(["-a", "town=b"], "/b"), ([], "/a")]:
        result = project.start("crawlerhub.crawl", "-a", "task=towns", *options, "-O", "-").wait()
        assert result.status == 0, result.err
        assert titles(map(json.loads, result.out.splitlines())) == [title]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-a", "task=shoop"], "shop"),
        (["-a", "task=broken"], "broken.yaml:2"),
        (["-a", "task=shop", "-O", "items.doc"], ".jsonl"),
        (["-s", "CRAWLERHUB_ALLOW_PRIVATE=maybe"], "1 or 0"),
        (["-s", "CONCURRENT_REQUESTS=many"], "CONCURRENT_REQUESTS must be a whole number"),
        (["-s", "CRAWLERHUB_MEMORY_MB=0"], "CRAWLERHUB_MEMORY_MB must be a whole number from 1"),
        (["-L", "LOUD"], "LOG_LEVEL"),
        (["-s", 'ITEM_PIPELINES={"no.Such": 1}'], "ITEM_PIPELINES names no.Such"),
        (["-a", "town=a"], "-a task=NAME"),
        (["-a", "task=secret"], "CRAWLERHUB_SECRET_KEY"),
    ],
)
def test_a_bad_call_gets_one_message_and_fetches_nothing(project, site, options, message):
    project.rule("shop", rule(site.url))
    project.rule("secret", rule(site.url, headers={"X-Key": "${secret.KEY}"}))
    project.rule("broken", f"start: {site.url}\npagse: {{}}\n")
    result = project.start_crawl(None, "-L", "WARNING", *options).wait()
    assert result.status == 2
    assert message in result.err
    assert "Traceback" not in result.err
    assert not site.log


def test_a_start_url_that_always_fails_gives_status_1_and_the_cause(project, site):
    site["/"] = Reply(status=503)
    project.rule("down", rule(site.url, retries=1))
    assert "HTTP 503" in project.crawl("down", status=1).err
    assert len(site.hits()) == 2


def test_the_environment_beats_a_settings_module_and_gives_way_to_an_option(project, site):
    shop(site, 0)
    project.rule("shop", rule(site.url)).parent.rename(project.folder / "chosen")
    project.settings("CRAWLERHUB_RULES = 'nowhere'\nCRAWLERHUB_DB = 'sqlite:///module.db'")
    env = {"CRAWLERHUB_RULES": "chosen", "CRAWLERHUB_DB": "sqlite:///environment.db"}
    project.crawl("shop", "-s", "CRAWLERHUB_DB=sqlite:///option.db", env=env)
    assert [path.name for path in project.folder.glob("*.db")] == ["option.db"]


def test_other_spiders_of_the_project_run_as_in_scrapy(project, site):
    shop(site, 0)
    project.settings(
        f"""
        import scrapy
        SPIDER_MODULES = [*SPIDER_MODULES, "mine"]

        class Own(scrapy.Spider):
            name, start_urls = "own", ["{site.url}"]

            def parse(self, response):
                yield {{"title": response.css("h1::text").get()}}
        """
    )
    assert project.start("scrapy", "crawl", "own", "-O", "own.jsonl").wait().status == 0
    assert titles(project.lines("own.jsonl")) == ["index"]


def test_a_subfolder_shares_the_projects_rules_and_hub_and_names_its_file_as_in_scrapy(
    project, site
):
    shop(site, 0)
    project.rule("shop", rule(site.url))
    project.settings("FEED_EXPORT_FIELDS = {'title': 'name'}")
    root = project.folder
    project.folder = root / "rules"
    project.cli("run", "shop", "-O", "%(task)s.txt:jl", "-s", "DOWNLOAD_DELAY=0.01")
    assert project.lines("shop.txt") == [{"name": "index"}]
    project.folder = root
    assert titles(project.items("shop")) == ["index"]
