"""A worker's hub with Redis in between."""

from crawlerhub.hub.local import LocalHub
from crawlerhub.protocol.calls import Hub
from crawlerhub.relay.claims import Claims
from crawlerhub.relay.publisher import OfferPublisher
from crawlerhub.relay.start_urls import StartUrlReader


class RelayedHub:
    """Implements `Hub`. If the hub is in this process, so is its side of the relay."""

    inline = False

    def __init__(self, hub: Hub, url: str, run: int | None) -> None:
        self._claims = Claims(hub, url)
        self._publisher = None
        if isinstance(hub, LocalHub):
            own = hub.run(run) if run else None
            self._publisher = OfferPublisher(
                hub, url, StartUrlReader(hub, own.task, own.params) if own else StartUrlReader(hub)
            )
        self.lease = self._claims.lease
        self.start, self.job, self.report, self.log = hub.start, hub.job, hub.report, hub.log
        self.refusal, self.run, self.items = hub.refusal, hub.run, hub.items

    def close(self) -> None:
        """Close the connections to Redis. The hub itself stays open."""
        if self._publisher:
            self._publisher.close()
        self._claims.close()
