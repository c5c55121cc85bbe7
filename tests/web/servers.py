"""The real web server around a hub, in this process."""

from contextlib import contextmanager

import requests

from crawlerhub.config import Config
from crawlerhub.web.app import create_app
from crawlerhub.web.server import listen, serving


@contextmanager
def served(hub, port=0, **config):
    with (
        listen("127.0.0.1", port) as listener,
        serving(create_app(hub, Config(**config)), listener) as url,
    ):
        yield url


class Caller(requests.Session):
    """Takes paths. One with no slash in front lies under /api/v1."""

    def __init__(self, url):
        super().__init__()
        self.url, self.trust_env = url, False

    def request(self, method, path, **options):
        prefix = "" if path.startswith("/") else "/api/v1/"
        return super().request(method, self.url + prefix + path, timeout=60, **options)
