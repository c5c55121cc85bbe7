"""What follows a crawl: the summary, -O, the hub's upkeep and the exit status."""

import signal
import sys

from crawlerhub.config import Config
from crawlerhub.connect import after_crawl
from crawlerhub.crawl.run.overwrite_output import Output, write
from crawlerhub.crawl.spider import GenericSpider
from crawlerhub.text import output_line, summarise


def conclude(spider: GenericSpider, outputs: list[Output]) -> int:
    if spider.worker.error:
        raise spider.worker.error
    if spider.worker.run is None:
        return 0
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
    return int(run.state == "failed")
