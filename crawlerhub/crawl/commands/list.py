"""`scrapy list`, from which scrapyd learns a project's spiders. Scrapy's loads no add-on."""

import argparse

from scrapy.commands.list import Command as ListCommand

from crawlerhub.crawl.addon import Addon, has_generic_spider


class Command(ListCommand):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        if self.settings is not None and has_generic_spider(self.settings):
            Addon.update_pre_crawler_settings(self.settings)
