"""One generic Scrapy spider that knows no site."""
