"""`python -m crawlerhub.crawl [OPTIONS]` is `scrapy crawl generic [OPTIONS]`, from any folder."""

import signal
import sys

if __name__ == "__main__":
    try:
        from crawlerhub.crawl.run.launch import run  # here, as Ctrl-C may come during the imports

        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
