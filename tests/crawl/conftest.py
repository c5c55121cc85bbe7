"""Runs the tests of fetching twice: with our download handler, and with one of Scrapy's."""

import json

import pytest

from tests.crawl.helpers import SCRAPYS_HANDLER


@pytest.fixture(params=["ours", "scrapys"])
def handler(request, project):
    if request.param == "scrapys":
        handlers = dict.fromkeys(["http", "https"], SCRAPYS_HANDLER)
        project.crawl_options = ["-s", f"DOWNLOAD_HANDLERS={json.dumps(handlers)}"]
    return request.param
