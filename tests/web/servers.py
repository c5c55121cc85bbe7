"""The real web server around a hub, in this process."""

from contextlib import contextmanager

from crawlerhub.connect import Config
from crawlerhub.web.app import create_app
from crawlerhub.web.server import listen, serving


@contextmanager
def served(hub, port=0, **config):
    with (
        listen("127.0.0.1", port) as listener,
        serving(create_app(hub, Config(**config)), listener) as url,
    ):
        yield url
