"""The download handler for http and https. libcurl speaks the protocols, and it holds no policy."""

from scrapy.settings import BaseSettings

PATH = "crawlerhub.crawl.handler.curl.CurlHandler"
SCHEMES = ("http", "https")

# The keys of a request's meta that only this handler reads.
VERIFY = "crawlerhub_verify"  # False accepts any certificate.
CHECK_ADDRESS = "crawlerhub_check_address"  # Is given an IP address, and raises to refuse it.
ON_HEADERS = "crawlerhub_on_headers"  # Is called like a listener for `headers_received`.
ON_SEND = "crawlerhub_on_send"  # Is called once the connection is open and the request goes out.


def other_handlers(settings: BaseSettings) -> dict[str, str]:
    """By scheme, the handlers that the user or an add-on has put in the place of this one."""
    handlers = settings.getwithbase("DOWNLOAD_HANDLERS")
    chosen = {scheme: handlers.get(scheme) for scheme in SCHEMES}
    return {scheme: str(path) for scheme, path in chosen.items() if path not in (None, PATH)}
