"""`scrapy crawl`, with an exit status, errors as one message, a summary, and -O from the hub."""

import argparse
import gc
import signal
import sys
from contextlib import suppress

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess

from crawlerhub import settings as defaults
from crawlerhub.crawl.addon import has_generic_spider
from crawlerhub.crawl.run.launch import run_spider
from crawlerhub.errors import CrawlerhubError, UsageError

OPEN_FILES = 65_536


class Command(crawl.Command):
    """Every project gets it through an entry point, and it leaves other spiders to Scrapy's.

    It imports the rest of crawlerhub late: other spiders need none, and the collector slows it.
    """

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        opts.ours = args == ["generic"] and has_generic_spider(self.settings)
        if not opts.ours:
            super().process_options(args, opts)
            return
        from crawlerhub.crawl.validation import check_values

        tune_process()
        opts.from_hub, opts.overwrite_output = opts.overwrite_output or [], None
        self.settings.setmodule(defaults, "addon")  # The log is set up before there is a spider.
        super().process_options(args, opts)
        try:
            check_values(self.settings)
        except UsageError as error:
            sys.exit(_complain(error))

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if not opts.ours:
            super().run(args, opts)
            return
        from crawlerhub.crawl.run.ending import conclude, output_of

        try:
            outputs = [output_of(text, opts.spargs) for text in opts.from_hub]
            if not isinstance(process := self.crawler_process, AsyncCrawlerProcess):
                fix = "remove the settings TWISTED_REACTOR and FORCE_CRAWLER_PROCESS"
                raise UsageError(f"The generic spider needs asyncio: {fix}")
            self.exitcode = conclude(run_spider(process, "generic", opts.spargs), outputs)
        except CrawlerhubError as error:
            self.exitcode = _complain(error)
        except KeyboardInterrupt:
            self.exitcode = 128 + signal.SIGINT


def _complain(error: CrawlerhubError) -> int:
    from crawlerhub.rules.base.templates import redact

    print(redact(str(error)), file=sys.stderr)
    return error.exit_status


def tune_process() -> None:
    gc.freeze()  # What is loaded by now stays for good.
    gc.set_threshold(50_000, 5, 10)  # A crawl makes few reference cycles.
    # Once it has freed a large block, glibc keeps as much free memory. Otherwise it would return
    # each page's tree to the system, and ask for it again.
    bytes(2 * 2**20)
    # A crawl of many hosts keeps more idle connections than the usual limit of 1,024 files.
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
