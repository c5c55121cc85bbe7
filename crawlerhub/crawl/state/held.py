"""The leases that a worker holds, counted by run and by host."""

from collections import Counter
from collections.abc import Callable, Iterator

from crawlerhub.crawl.state.lease import ActiveLease


class HeldLeases:
    def __init__(self) -> None:
        self.by_token: dict[str, ActiveLease] = {}
        self.by_run: dict[int, Counter[str]] = {}  # Each run's are counted by their hosts.

    def __len__(self) -> int:
        return len(self.by_token)

    def __iter__(self) -> Iterator[ActiveLease]:
        return iter([*self.by_token.values()])

    def add(self, lease: ActiveLease) -> None:
        terms = lease.terms
        self.by_token[terms.token] = lease
        if terms.run not in self.by_run:
            self.by_run[terms.run] = Counter()
        self.by_run[terms.run][terms.host] += 1

    def remove(self, lease: ActiveLease) -> int:
        """Gives the number of leases that its run has left for its host."""
        terms = lease.terms
        del self.by_token[terms.token]
        hosts = self.by_run[terms.run]
        left = hosts[terms.host] = hosts[terms.host] - 1
        if not left:
            del hosts[terms.host]
            if not hosts:
                del self.by_run[terms.run]
        return left

    def loads(self, concurrency: Callable[[str], int]) -> list[tuple[int, int]]:
        """By run. Leases that wait for their host do not count, or slow hosts would fill it."""
        return [
            (run, sum(min(count, concurrency(host)) for host, count in hosts.items()))
            for run, hosts in self.by_run.items()
        ]

    @property
    def several_each(self) -> bool:
        """Whether every run has more than one page under way."""
        runs = self.by_run.values()
        return bool(runs) and all(len(hosts) > 1 or hosts.total() > 1 for hosts in runs)
