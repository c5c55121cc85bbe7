"""scrapy-redis between the hub and its workers. Redis is never the truth."""
