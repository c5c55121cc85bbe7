"""`python -m crawlerhub.crawl [OPTIONS]` is `scrapy crawl generic [OPTIONS]`, from any folder."""

import sys

from crawlerhub.crawl.launch import run

if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
