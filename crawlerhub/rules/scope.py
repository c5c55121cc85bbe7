"""Decides which URLs a task may fetch."""

from collections.abc import Callable, Iterable

from crawlerhub.rules.base.patterns import Patterns
from crawlerhub.rules.schema.models import Scope
from crawlerhub.rules.urls.parsing import absolute, scope_host, split_port

OTHER_HOST = "host is out of scope"
DENIED = "matches scope.deny"
NOT_ALLOWED = "matches no scope.allow"
RUNAWAY = "a scope regex took too long"


class CompiledScope:
    """A rule's `scope`, compiled."""

    def __init__(self, scope: Scope, start_hosts: Callable[[], Iterable[str]]) -> None:
        self._open = not scope.hosts
        hosts = set(start_hosts() if self._open else map(host_pattern, scope.hosts))
        self._hosts = {host for host in hosts if not host.startswith("*")}
        self._families = [split_port(host[1:]) for host in hosts - self._hosts]
        self._allow, self._deny = Patterns(scope.allow), Patterns(scope.deny)

    def refusal(self, url: str, added: Callable[[str], bool]) -> str | None:
        host = scope_host(url)
        if not (host in self._hosts or self._covers(url, host) or (self._open and added(host))):
            return OTHER_HOST
        try:
            if self._deny and self._deny.search(url):
                return DENIED
            return NOT_ALLOWED if self._allow and not self._allow.search(url) else None
        except TimeoutError:
            return RUNAWAY

    def _covers(self, url: str, host: str) -> bool:
        name, port = split_port(host)
        port = port or ("443" if url.startswith("https") else "80")
        if not self._open and (name in self._hosts or f"{name}:{port}" in self._hosts):
            return True
        return any(
            f".{name}".endswith(ending) and wanted in ("", port)
            for ending, wanted in self._families
        )


def host_pattern(text: str) -> str:
    """An entry of `scope.hosts` as `scope_host` would write it, or a ValueError."""
    text = text.strip()
    if text == "*":
        return text
    if "://" in text:
        return scope_host(absolute(text))
    name, port = split_port(text.removeprefix("*.").rstrip("/"))
    if set(name) & set("*/?#") or name.startswith(".") or not (port or "0").isdigit():
        raise ValueError("not a host")
    host = scope_host(absolute(f"http://{name}/")) + (f":{port}" if port else "")
    return f"*.{host}" if text.startswith("*.") else host
