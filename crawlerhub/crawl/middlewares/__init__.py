"""Downloader middlewares, which hold every policy of fetching."""
