"""The generic spider joins a Scrapy project, and the project's own spiders do not notice."""

import pytest
from scrapy.settings import default_settings

from tests.crawl.helpers import rule, shop, titles

OWN_SPIDER = """
    import scrapy

    class Own(scrapy.Spider):
        name, start_urls = "own", ["{url}"]

        def parse(self, response):
            names = "CONCURRENT_REQUESTS", "DOWNLOAD_TIMEOUT", "DOWNLOAD_MAXSIZE", "BOT_NAME"
            yield {{name: self.settings[name] for name in names}}
"""
PROJECT = 'SPIDER_MODULES = ["spiders"]\nBOT_NAME = "theirs"\nDOWNLOAD_TIMEOUT = 30\nADDONS = {}\n'
STAR = "from crawlerhub.settings import *\n"


@pytest.mark.parametrize(
    "settings",
    [PROJECT + 'ADDONS = {"crawlerhub.Addon": 0}', STAR + PROJECT, PROJECT + STAR],
    ids=["add-on", "star first", "star last"],
)
def test_a_project_gains_the_generic_spider_and_its_own_stay_as_they_were(project, site, settings):
    expected = shop(site, 2)
    project.rule("shop", rule(site.url))
    project.write("scrapy.cfg", "[settings]\ndefault = mine\n")
    project.write("mine.py", settings)
    project.write("spiders.py", OWN_SPIDER.format(url=site.url))

    assert project.start("scrapy", "list").wait().out.split() == ["generic", "own"]
    result = project.start("scrapy", "crawl", "own", "-O", "own.jsonl").wait()
    assert project.lines("own.jsonl") == [
        {
            "CONCURRENT_REQUESTS": default_settings.CONCURRENT_REQUESTS,
            "DOWNLOAD_TIMEOUT": 30,
            "DOWNLOAD_MAXSIZE": default_settings.DOWNLOAD_MAXSIZE,
            "BOT_NAME": "theirs",
        }
    ]
    assert "crawlerhub.crawl.middlewares" not in result.err
    assert [hit.headers["User-Agent"] for hit in site.log] == [default_settings.USER_AGENT]

    project.crawl("shop", "-s", "CLOSESPIDER_ITEMCOUNT=1")
    project.crawl("shop", "-O", "all.jsonl")
    assert titles(project.lines("all.jsonl")) == expected
    assert site.log[-1].headers["User-Agent"].startswith("crawlerhub/")


def test_a_star_import_lets_a_project_build_on_our_defaults(project, site):
    shop(site, 0)
    project.rule("shop", rule(site.url))
    project.settings('USER_AGENT += " (me)"\nCONCURRENT_REQUESTS //= 2')
    assert "'CONCURRENT_REQUESTS': 64" in project.crawl("shop").err
    assert site.log[-1].headers["User-Agent"] == "crawlerhub/0.1 (me)"


def test_a_projects_own_spider_called_generic_is_left_alone(project, site):
    shop(site, 0)
    project.write("scrapy.cfg", "[settings]\ndefault = mine\n")
    project.write("mine.py", PROJECT)
    project.write("spiders.py", OWN_SPIDER.format(url=site.url).replace('"own"', '"generic"'))
    project.crawl(None, "-O", "own.jsonl")
    assert len(project.lines("own.jsonl")) == 1


@pytest.mark.parametrize("process", ["CrawlerProcess", "AsyncCrawlerProcess"])
def test_a_crawl_from_a_script_delivers_its_outputs(project, site, process):
    expected = shop(site, 2)
    project.rule("shop", rule(site.url) | {"outputs": [{"jsonl": "shop.jsonl"}]})
    project.write(
        "script.py",
        f"""
        from scrapy.crawler import {process}

        process = {process}({{"ADDONS": {{"crawlerhub.Addon": 0}}}})
        process.crawl("generic", task="shop")
        process.start()
        """,
    )
    result = project.start("script").wait()
    assert (result.status, "ERROR" in result.err) == (0, False), result.err
    assert titles(change["item"] for change in project.lines("outputs/shop.jsonl")) == expected
