"""One generic Scrapy spider that knows no site."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crawlerhub.client import Client
    from crawlerhub.crawl.addon import Addon
    from crawlerhub.plugins import cleaner, extractor, hook, output

__all__ = ["Addon", "Client", "cleaner", "extractor", "hook", "output"]


def __getattr__(name: str) -> Any:
    if name == "Addon":
        from crawlerhub.crawl.addon import Addon

        return Addon
    if name == "Client":
        from crawlerhub.client import Client

        return Client
    # Commands that extract nothing start without the parsers.
    if name in __all__:
        from crawlerhub import plugins

        return getattr(plugins, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
