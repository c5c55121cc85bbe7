"""One generic Scrapy spider that knows no site."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crawlerhub.extract.plugins import cleaner, extractor, output

__all__ = ["cleaner", "extractor", "output"]


def __getattr__(name: str) -> Any:
    # Commands that extract nothing start without the parsers.
    if name in __all__:
        from crawlerhub.extract import plugins

        return getattr(plugins, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
