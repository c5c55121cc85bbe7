"""A run's counts and statistics, which are stored as JSON in the column `runs.book`."""

from dataclasses import dataclass, field

from crawlerhub.hub.db.columns import line, parse
from crawlerhub.hub.db.rows import UrlColumns
from crawlerhub.protocol.messages import Stats, Tally

_MOST_REASONS = 100
_SAMPLES = 5
_OTHER = "other reasons"


@dataclass(slots=True)
class RunProgress:
    # This counts URLs by state. Leased ones count as pending.
    urls: dict[str, int] = field(
        default_factory=lambda: {"pending": 0, "done": 0, "failed": 0, "skipped": 0}
    )
    fetched: int = 0  # This counts the URLs that workers have finished or failed, for `max_pages`.
    quiet: int = 0  # This counts the watched pages that were unchanged.
    # Some page had another outcome than that, so the run is more than a poll that found nothing.
    eventful: bool = False
    # This counts the pages that were chosen to be stored, by page type.
    sampled: dict[str, int] = field(default_factory=dict)
    # By page type and drift measure, this holds how many pages gave any, and how many they gave.
    gauges: dict[str, dict[str, list[int]]] = field(default_factory=dict)
    stats: Stats = field(default_factory=Stats)
    # A partial run, or one with quiet pages, adds to the runs from `since` on. This counts their
    # URLs that it has not met.
    earlier: dict[str, int] = field(default_factory=dict)
    since: int | None = None
    stale: int = 0  # So many items were not read, as a page failed or was skipped.
    stored: bool = False  # It is a re-extraction, so `urls` counts stored pages.
    unseeded: bool = False  # It has failed before all its start URLs were queued.
    # These count the longest chain of new pages, and the longest that ends with an item.
    hops: int = 0
    item_hops: int = 0
    advanced: float = 0  # At this time it last finished a URL, or was taken up again.
    paused: float | None = None  # It has been paused since this time.
    gap: float = 0  # For so many seconds it was paused or had ended.

    @classmethod
    def parse(cls, text: str) -> "RunProgress":
        fields = parse(text)
        stats = fields.pop("stats")
        types = {name: Tally(**tally) for name, tally in stats.pop("types").items()}
        return cls(**fields, stats=Stats(types, **stats))

    def dataset_urls(self) -> dict[str, int]:
        """The dataset's URLs by state, as this run leaves them."""
        if self.stored:
            return dict(self.earlier)
        return {state: n + self.earlier.get(state, 0) for state, n in self.urls.items()}

    def tally(self, page: str) -> Tally:
        return self.stats.types.get(page) or self.stats.types.setdefault(page, Tally())

    def note(self, counts: dict[str, int], what: str, sample: str, count: int = 1) -> None:
        """Count something by name, keeping a few samples. Both are bounded."""
        what = line(what, 200)
        if what not in counts and len(counts) >= _MOST_REASONS:
            what = _OTHER
        counts[what] = counts.get(what, 0) + count
        samples = self.stats.samples.setdefault(what, [])
        if len(samples) < _SAMPLES and (sample := line(sample)) not in samples:
            samples.append(sample)

    def add_notes(self, notes: dict[str, int], examples: dict[str, str] | None, url: str) -> None:
        """Count the notes of a page."""
        for what, count in notes.items():
            name = line(what, 200)
            is_new = name not in self.stats.notes
            self.note(self.stats.notes, name, url, count)
            if is_new and examples and what in examples and name in self.stats.notes:
                self.stats.examples[name] = line(examples[what], 100)

    def note_hops(self, hops: int, has_items: bool) -> None:
        self.hops = max(self.hops, hops)
        self.item_hops = max(self.item_hops, hops * has_items)

    def count(self, state: str, reason: str | None, url: str, count: int = 1) -> None:
        self.urls[state] += count
        if reason and (reasons := self._reasons(state)) is not None:
            self.note(reasons, reason.partition(": ")[0], url, count)

    def forget(self, run: int, row: UrlColumns) -> bool:
        """Take a URL out of the dataset's counts, and say whether it was among them.

        `run` is the id of the run whose progress this is.
        """
        seen, state = row["run"] or 0, row["state"]
        if seen == run:
            self._uncount(state, row["reason"], row["url"])
            return True
        if self.since and seen >= self.since and self.earlier[state]:
            self.earlier[state] -= 1
            return True
        return False

    def _uncount(self, state: str, reason: str | None, url: str) -> None:
        self.urls[state] -= 1
        if not reason or (reasons := self._reasons(state)) is None:
            return
        group = line(reason.partition(": ")[0], 200)
        group = group if group in reasons else _OTHER
        if url in self.stats.samples.get(group, ()):
            self.stats.samples[group].remove(url)
        if (left := reasons.pop(group, 0) - 1) > 0:
            reasons[group] = left

    def _reasons(self, state: str) -> dict[str, int] | None:
        return {"failed": self.stats.failed, "skipped": self.stats.skipped}.get(state)
