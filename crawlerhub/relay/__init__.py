"""Passes work between the hub and its workers through scrapy-redis. Redis may be lost any time."""
