"""`scrapy crawl`, with an exit status, errors as one message, a summary, and -O from the hub."""

import argparse
import asyncio
import gc
import signal
import sys
from contextlib import closing, suppress
from typing import TYPE_CHECKING, cast

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess

from crawlerhub.crawl.validation import check_values
from crawlerhub.errors import CrawlerhubError, UsageError

if TYPE_CHECKING:
    from crawlerhub.crawl.spider import GenericSpider

GENERIC = ["generic"]
OPEN_FILES = 65_536


class Command(crawl.Command):
    """Imports the rest of crawlerhub late: other spiders need none, and the collector slows it."""

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        if args != GENERIC:
            super().process_options(args, opts)
            return
        _tune_process()
        opts.whole, opts.overwrite_output = opts.overwrite_output or [], None
        super().process_options(args, opts)
        assert self.settings is not None
        try:
            check_values(self.settings)
        except UsageError as error:
            sys.exit(_complain(error))

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if args != GENERIC:
            super().run(args, opts)
            return
        from crawlerhub.crawl.ending import conclude
        from crawlerhub.crawl.run.overwrite_output import output_of

        try:
            outputs = [output_of(text, opts.spargs) for text in opts.whole]
            if outputs and "task" not in opts.spargs:
                raise UsageError("-O writes the items of a task: add -a task=NAME, or use -o")
            spider = self._crawl(opts.spargs)
            with closing(spider.hub):
                self.exitcode = conclude(spider, outputs)
        except CrawlerhubError as error:
            self.exitcode = _complain(error)
        except KeyboardInterrupt:
            self.exitcode = 128 + signal.SIGINT

    def _crawl(self, arguments: dict[str, str]) -> "GenericSpider":
        process = self.crawler_process
        if not isinstance(process, AsyncCrawlerProcess):
            raise UsageError(
                "The generic spider needs asyncio: remove the settings TWISTED_REACTOR and "
                "FORCE_CRAWLER_PROCESS"
            )
        crawler = self._create_crawler(*GENERIC)
        task: asyncio.Task[None] = process.crawl(crawler, **arguments)
        gc.freeze()
        process.start()
        if task.done() and not task.cancelled():
            task.result()
        return cast("GenericSpider", crawler.spider)


def _complain(error: CrawlerhubError) -> int:
    from crawlerhub.rules.base.templates import redact

    print(redact(str(error)), file=sys.stderr)
    return error.exit_status


def _tune_process() -> None:
    gc.freeze()  # what is loaded by now stays for good
    gc.set_threshold(50_000, 5, 10)  # and a crawl makes few cycles
    # A crawl of many hosts keeps more idle connections than the usual limit of 1,024 files.
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
