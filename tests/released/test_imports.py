"""The names that users' projects import, and those that their settings hold, still resolve."""

from importlib import import_module
from pkgutil import resolve_name

import pytest
from scrapy.commands import ScrapyCommand
from scrapy.settings import Settings
from scrapy.spiderloader import SpiderLoader

EXPORTS = {
    "crawlerhub": ["cleaner", "extractor", "output"],
    "crawlerhub.extract": [
        *("Document", "Extraction", "Extractor", "Item", "Page", "PageError", "Value"),
        *("load_plugins", "parse_html"),
    ],
}


@pytest.mark.parametrize(
    ("module", "name"), [(module, name) for module, names in EXPORTS.items() for name in names]
)
def test_a_released_name_is_still_exported(module, name):
    assert name in import_module(module).__all__
    assert callable(resolve_name(f"{module}:{name}"))


def test_the_settings_module_leads_scrapy_to_the_spider():
    settings = Settings()
    settings.setmodule("crawlerhub.settings")
    spider = SpiderLoader.from_settings(settings).load("generic")
    assert spider is resolve_name("crawlerhub.crawl.spider:GenericSpider")


def test_the_released_module_names_still_work_in_a_projects_settings():
    settings = Settings({"SPIDER_MODULES": ["crawlerhub.crawl.spider"]})
    assert SpiderLoader.from_settings(settings).list() == ["generic"]
    assert issubclass(resolve_name("crawlerhub.crawl.commands.crawl:Command"), ScrapyCommand)
