"""Keeps a task on public sites from being led to loopback, private or link-local addresses."""

from functools import cached_property
from itertools import islice
from typing import Any

from crawlerhub.crawl.fetch.requests import login_page
from crawlerhub.crawl.state.failures import PageFailure
from crawlerhub.protocol.messages import Lease
from crawlerhub.rules import Rule, is_private, scope_host

REASON = "private address"
MEND = "set CRAWLERHUB_ALLOW_PRIVATE=1 to allow it"
START_URLS_READ = 1000


class Guard:
    """A name that the user wrote may resolve to anything, as on an intranet. Others may not."""

    def __init__(self, rule: Rule, public: bool) -> None:
        self._rule, self._public = rule, public

    def refuses(self, url: str) -> bool:
        return self._public and is_private(url)

    def distrusts(self, url: str, lease: Lease) -> bool:
        """Whether the URL's name must resolve to a public address."""
        if not self._public:
            return False
        host = scope_host(url)
        # Without scope.hosts, only the hosts of start and added URLs are ever leased.
        written = lease.referer is None or not self._rule.spec.scope.hosts
        return not (written and host == scope_host(lease.link.url)) and host not in self._named

    @cached_property
    def _named(self) -> set[str]:
        spec = self._rule.spec
        urls = [link.url for link in islice(self._rule.start_links(), START_URLS_READ)]
        urls += [f"http://{host}/" for host in spec.scope.hosts if "*" not in host]
        if spec.login:
            urls.append(login_page(self._rule).url)
        return {scope_host(url) for url in urls}


def public_addresses(host: str, found: list[Any]) -> list[Any]:
    """Those of `getaddrinfo`'s answers that may be connected to. A PageFailure if there is none."""
    if public := [entry for entry in found if not _private(entry[4][0])]:
        return public
    raise PageFailure("skipped", f"{REASON}: {host} resolves to one; {MEND}")


def _private(address: str) -> bool:
    address = address.partition("%")[0]
    return is_private(f"http://[{address}]/" if ":" in address else f"http://{address}/")
