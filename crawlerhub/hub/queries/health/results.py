"""Judges what a dataset's runs have given: failures, and items that are missing or stale."""

from collections.abc import Callable, Iterator

from crawlerhub.hub.queries.health.concerns import Concern, ended
from crawlerhub.hub.queries.health.facts import DatasetFacts, RunFacts
from crawlerhub.hub.state.progress import RunProgress
from crawlerhub.hub.url_library.discovery import REMOVED
from crawlerhub.protocol.messages import DOWNLOAD_FAILED
from crawlerhub.rules import Rule
from crawlerhub.text import counted, empty_fields

_BROKEN_LINKS = ("HTTP 404", "HTTP 410")
_FEWEST_UNDER_WAY = 10  # A full run that has not gone to its end is judged from so many failures.


def has_many_failures(done: int, failed: int) -> bool:
    """Whether more URLs have failed than the odd broken link of any site explains."""
    return failed > 0 and failed / (done + failed) >= (0.01 if failed >= 3 else 0.1)


def _is_large_part(part: int, whole: int) -> bool:
    return part >= 3 and part >= whole / 10


class Results:
    """`rule` is slow, so it is called only where a dataset looks unwell."""

    def __init__(self, dataset: DatasetFacts, latest: RunFacts, rule: Callable[[], Rule]) -> None:
        self._dataset, self._latest, self._rule = dataset, latest, rule
        # A dataset that has only added URLs may never have had a full run.
        self._judged = dataset.full or latest

    def concerns(self) -> Iterator[Concern]:
        dataset, latest, (row, progress) = self._dataset, self._latest, self._judged
        if row["state"] == "failed" and (dataset.full or not progress.dataset_urls()["done"]):
            yield Concern("failed", f"Run {row['id']} failed: {ended(row['reason'] or '')}")
            return
        if failures := self._failures():
            yield failures
        if latest.row["state"] == "stopped" and (left := latest.progress.urls["pending"]):
            stopped = f"Run {latest.row['id']} was stopped"
            yield Concern("stopped", f"{stopped}, with {counted(left, 'URL')} not fetched.")
        explained = dataset.alarms or (failures and failures.needs_attention)
        if row["state"] == "finished" and not explained:
            yield from self._of_items(has_failures=failures is not None)

    def _failures(self) -> Concern | None:
        """The failed URLs of the latest runs, or of the last full one until another has ended."""
        latest, full = self._latest, self._dataset.full
        is_covered = not full or full.row["id"] >= (latest.progress.since or latest.row["id"])
        is_cut_short = not latest.row["partial"] and latest is not full
        urls = latest.progress.dataset_urls()
        is_early = is_cut_short and urls["failed"] < _FEWEST_UNDER_WAY
        if not is_early and self._are_many(latest.progress):
            return Concern("failed_urls", self._sentence(latest.progress))
        if full and not is_covered and self._are_many(full.progress):
            past = f"That was run {full.row['id']}, and no full run has ended since."
            return Concern("failed_urls", f"{self._sentence(full.progress)} {past}")
        if urls["failed"]:
            return Concern("few_failed_urls", self._sentence(latest.progress))
        return None

    def _are_many(self, progress: RunProgress) -> bool:
        urls = progress.dataset_urls()
        done, failed = urls["done"], urls["failed"]
        # Thousands of pages that were not due must not hide that those which were have failed.
        errors = sum(n for why, n in progress.stats.failed.items() if why not in _BROKEN_LINKS)
        many = has_many_failures(done, failed) or _is_large_part(errors, progress.fetched)
        return many and failed > 0 and not self._is_allowed(failed / (done + failed))

    def _is_allowed(self, share: float) -> bool:
        expect = self._rule().spec.expect
        return bool(expect and share <= (expect.max_failed or 0))

    def _sentence(self, progress: RunProgress) -> str:
        urls = progress.dataset_urls()
        why = _most_often(progress.stats.failed or self._judged.progress.stats.failed)
        return f"{urls['failed']:,} of {counted(urls['done'] + urls['failed'], 'URL')} failed{why}."

    def _of_items(self, has_failures: bool) -> Iterator[Concern]:
        (row, progress), items = self._judged, self._dataset.row["items"]
        stats, run = progress.stats, f"Run {row['id']}"
        skips = {why: count for why, count in stats.skipped.items() if why != REMOVED}
        if not items and _should_give_items(self._rule()):
            skipped = f", and skipped {counted(sum(skips.values()), 'URL')}" if skips else ""
            yield Concern("no_items", f"{run} gave no item{skipped}{_most_often(skips)}.")
        stale = progress.stale if has_failures or skips else 0
        if items and _is_large_part(stale, items) and not self._is_allowed(stale / items):
            unread = f"{run} could not read {stale:,} of {counted(items, 'item')}"
            why = _most_often(stats.failed | skips)
            yield Concern("stale", f"{unread}, as pages failed or were skipped{why}.")
        downloads = sum(count for note, count in stats.notes.items() if DOWNLOAD_FAILED in note)
        if _is_large_part(downloads, sum(tally.items for tally in stats.types.values())):
            yield Concern("downloads", f"{run} failed to download {counted(downloads, 'file')}.")
        # A re-extraction may have filled them since.
        tallies = () if self._latest.progress.stored else stats.types.items()
        if empty := [name for page, tally in tallies for name in empty_fields(page, tally)]:
            names = ", ".join(empty)
            yield Concern("empty_fields", f"No item of run {row['id']} has a value for {names}.")


def _should_give_items(rule: Rule) -> bool:
    """A `where` or the clock may rightly leave nothing, and some rules only follow links."""
    pages = rule.pages.values()
    picks = rule.uses_clock or any(page.where is not None for page in pages)
    return not picks and any(page.fields or page.xslt or page.extractor for page in pages)


def _most_often(reasons: dict[str, int]) -> str:
    return f" (most often: {max(reasons, key=reasons.__getitem__)})" if reasons else ""
