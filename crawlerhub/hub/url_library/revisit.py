"""Finds the ready URLs that need a fetch, and finishes on the way those that need none."""

import math

from crawlerhub.hub.db.columns import link_of, parse, signature
from crawlerhub.hub.db.rows import QueuedUrl
from crawlerhub.hub.state.clock import SLACK
from crawlerhub.hub.state.locked_run import LockedRun
from crawlerhub.hub.url_library import discovery, queue
from crawlerhub.rules.schema.models import PageType

NOT_DUE = "not due for a revisit"
_BUDGET = 2000  # One transaction finishes at most about this many URLs, so that it stays short.


class DueUrls:
    def __init__(self, run: LockedRun) -> None:
        self.run = run
        self.settled = 0

    @property
    def spent(self) -> bool:
        return self.settled >= _BUDGET

    def ready(self, host: str, count: int, suspects: bool) -> list[QueuedUrl]:
        run, size = self.run, count
        while not self.spent:
            rows = run.tx.all(
                QueuedUrl,
                queue.QUEUED + " AND q.run = ? AND q.host = ? AND q.due = 0 AND q.expiries < ?"
                " ORDER BY q.priority DESC, q.url LIMIT ?",
                *(run.id, host, queue.MOST_EXPIRIES if suspects else queue.SUSPECT, size),
            )
            endings = [ending for row in rows if (ending := self._ending(row))]
            if not endings:
                return rows[:count]
            fresh = [ending.row["id"] for ending in endings if ending.state == "done"]
            queue.settle(run, endings)
            discovery.follow(run, discovery.stored_sources(run.tx, fresh))
            run.progress.stats.unchanged += len(fresh)
            self.settled += len(endings)
            size = max(count, 200)
        return []

    def _ending(self, row: QueuedUrl) -> queue.Ending | None:
        run = self.run
        page = run.rule.pages.get(row["page"])
        if page is None and row["page"]:
            advice = ", so add it again with --page" if row["added"] else ""
            return queue.Ending(row, "skipped", f"its page type has gone{advice}: {row['page']}")
        outdated = row["version"] != run.version and row["parent"] is not None
        if outdated and (reason := discovery.refusal(run, link_of(row), row["depth"])):
            return queue.Ending(row, "skipped", reason)
        fresh = (
            page
            and row["signature"]
            and self._is_recent(row, page)
            and row["signature"] == signature(run.rule, row)
            # A sitemap has the page type of its entries, but that type's `revisit` is not meant for
            # it.
            and not discovery.is_sitemap(link_of(row))
        )
        return queue.Ending(row, "done", NOT_DUE) if fresh else None

    def _is_recent(self, row: QueuedUrl, page: PageType) -> bool:
        if page.revisit == "lastmod":
            # The signature holds the `lastmod` of the last fetch, and so shows a change.
            return "lastmod" in (parse(row["extra"]) or ())
        age = self.run.now - (row["fetched"] or 0)
        # If the clock has stepped back since the fetch, its age is unknown.
        return age < page.revisit and (age > -SLACK or page.revisit == math.inf)
