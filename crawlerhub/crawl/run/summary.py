"""What `scrapy crawl` does after the crawl: the summary, -O and the exit status."""

import signal
import sys
from contextlib import closing

from crawlerhub.config import Config
from crawlerhub.connect import open_hub
from crawlerhub.crawl.run.overwrite_output import OverwriteOutput, write
from crawlerhub.crawl.spider import GenericSpider
from crawlerhub.text import output_line, summarise


def conclude(spider: GenericSpider, outputs: list[OverwriteOutput]) -> int:
    loop = spider.hub_loop
    if loop.error:
        raise loop.error
    if loop.run is None:
        return 0
    with closing(open_hub(Config.read(spider.settings.get))) as hub:
        run = hub.run(loop.run)
        if spider.settings.getbool("CRAWLERHUB_SUMMARY"):
            print(summarise(run), file=sys.stderr)
        for output in outputs:
            # Scrapy's handler outlives its loop, and would let no long export be interrupted.
            signal.signal(signal.SIGINT, signal.default_int_handler)
            write(hub, run, output, spider.settings)
    for status in loop.outputs:
        print(output_line(status), file=sys.stderr)
    return int(run.state == "failed")
