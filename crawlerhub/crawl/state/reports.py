"""Holds reports until the hub has stored them."""

from functools import partial

from crawlerhub.crawl.state.hub_client import AsyncHub
from crawlerhub.errors import UsageError
from crawlerhub.protocol.messages import MAX_BATCH, Report

BATCH_BYTES = 16_000_000


class ReportQueue:
    def __init__(self, hub: AsyncHub, worker: str) -> None:
        self._hub, self._worker = hub, worker
        self._reports: list[tuple[Report, int]] = []
        self._bytes = 0

    def __len__(self) -> int:
        return len(self._reports)

    @property
    def full(self) -> bool:
        return self._bytes >= BATCH_BYTES

    def tokens(self) -> list[str]:
        return [report.token for report, _ in self._reports]

    def put(self, report: Report, size: int) -> None:
        self._reports.append((report, size))
        self._bytes += size

    async def deliver(self) -> None:
        """Send what is here now. If the hub raises, what it has not stored stays."""
        due = len(self._reports)
        while due > 0:
            batch, size = self._batch()
            await self._send(batch)
            del self._reports[: len(batch)]
            self._bytes -= size
            due -= len(batch)

    async def _send(self, batch: list[Report]) -> None:
        """A page that the hub cannot take fails alone. If it takes no failure either, raise."""
        report = partial(self._hub.call, self._hub.hub.report, self._worker)
        try:
            await report(batch)
        except UsageError as error:
            if len(batch) == 1:
                await report([Report(batch[0].token, "failed", f"refused by the hub: {error}")])
            else:
                await self._send(batch[: len(batch) // 2])
                await self._send(batch[len(batch) // 2 :])

    def _batch(self) -> tuple[list[Report], int]:
        """The oldest reports that fit one call. One that is too large goes alone."""
        batch: list[Report] = []
        total = 0
        for report, size in self._reports[:MAX_BATCH]:
            if batch and total + size > BATCH_BYTES:
                break
            batch.append(report)
            total += size
        return batch, total
