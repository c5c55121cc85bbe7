"""Ways to run the spider, and what follows a crawl."""
