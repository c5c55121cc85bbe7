"""`scrapy crawl`, with an exit status, errors as one message, a summary, and -O from the hub."""

import argparse
import asyncio
import gc
import signal
import sys
from contextlib import closing, suppress

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess

from crawlerhub.connect import Config, after_crawl
from crawlerhub.crawl.spider import GenericSpider
from crawlerhub.crawl.validation import check_values
from crawlerhub.crawl.whole import Output, output_of, write
from crawlerhub.errors import CrawlerhubError, UsageError
from crawlerhub.rules.templates import redact
from crawlerhub.summary import output_line, summarise

OPEN_FILES = 65_536


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        if args != [GenericSpider.name]:
            super().process_options(args, opts)
            return
        opts.whole, opts.overwrite_output = opts.overwrite_output or [], None
        super().process_options(args, opts)
        assert self.settings is not None
        try:
            check_values(self.settings)
        except UsageError as error:
            print(redact(str(error)), file=sys.stderr)
            sys.exit(error.exit_status)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if args != [GenericSpider.name]:
            super().run(args, opts)
            return
        try:
            outputs = [output_of(text, opts.spargs) for text in opts.whole]
            if outputs and "task" not in opts.spargs:
                raise UsageError("-O writes the items of a task: add -a task=NAME, or use -o")
            spider = self._crawl(opts.spargs)
            with closing(spider.hub):
                self._conclude(spider, outputs)
        except CrawlerhubError as error:
            print(redact(str(error)), file=sys.stderr)
            self.exitcode = error.exit_status
        except KeyboardInterrupt:
            self.exitcode = 128 + signal.SIGINT

    def _crawl(self, arguments: dict[str, str]) -> GenericSpider:
        process = self.crawler_process
        if not isinstance(process, AsyncCrawlerProcess):
            raise UsageError(
                "The generic spider needs asyncio: remove the settings TWISTED_REACTOR and "
                "FORCE_CRAWLER_PROCESS"
            )
        _tune_process()
        crawler = self._create_crawler(GenericSpider.name)
        task: asyncio.Task[None] = process.crawl(crawler, **arguments)
        process.start()
        if task.done() and not task.cancelled():
            task.result()
        assert isinstance(crawler.spider, GenericSpider)
        return crawler.spider

    def _conclude(self, spider: GenericSpider, outputs: list[Output]) -> None:
        if spider.worker.error:
            raise spider.worker.error
        if spider.worker.run is None:
            return
        run = spider.hub.run(spider.worker.run)
        if spider.settings.getbool("CRAWLERHUB_SUMMARY", True):
            print(summarise(run), file=sys.stderr)
        for output in outputs:
            # Scrapy's handler outlives its loop, and would let no long export be interrupted.
            signal.signal(signal.SIGINT, signal.default_int_handler)
            write(spider.hub, run, output, spider.settings)
        if run.ended is not None and spider.settings.getbool("CRAWLERHUB_UPKEEP", True):
            for status in after_crawl(spider.hub, Config.read(spider.settings.get), run.id):
                print(output_line(status), file=sys.stderr)
        self.exitcode = int(run.state == "failed")


def _tune_process() -> None:
    # A crawl makes few cycles, and what is loaded by now stays for good.
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
    # A crawl of many hosts keeps more idle connections than the usual limit of 1,024 files.
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
