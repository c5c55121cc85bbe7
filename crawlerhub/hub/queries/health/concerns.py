"""The kinds of thing that can be wrong with a task."""

from typing import Literal, NamedTuple

Level = Literal["bad", "warn", "note"]
# Each kind of concern with its level and title, the gravest first. A note needs no attention.
KINDS: dict[str, tuple[Level, str]] = {
    "unloaded": ("bad", "Rule file is not loaded"),
    "rule_error": ("bad", "Rule file has an error"),
    "rule_gone": ("bad", "Rule file has gone"),
    "refused": ("bad", "Run could not start"),
    "failed": ("bad", "Run failed"),
    "removal": ("bad", "Mass removal held back"),
    "drift": ("bad", "Drift"),
    "declined": ("bad", "A worker cannot run it"),
    "failed_urls": ("bad", "Many URLs failed"),
    "stale": ("bad", "Items are stale"),
    "no_items": ("bad", "No items"),
    "downloads": ("warn", "Downloads failed"),
    "blocked": ("warn", "Blocked"),
    "no_worker": ("warn", "No worker"),
    "endless": ("warn", "May never end"),
    "overdue": ("warn", "Overdue"),
    "output": ("warn", "An output is stuck"),
    "set_aside": ("warn", "Changes are set aside"),
    "rollback": ("warn", "Rollback undone"),
    "rule_outdated": ("warn", "A rule file is outdated"),
    "seeding": ("note", "Queueing its start URLs"),
    "ending": ("note", "Ending its run"),
    "waiting": ("note", "Waiting for its host"),
    "stopped": ("note", "Stopped early"),
    "few_failed_urls": ("note", "A few URLs failed"),
    "empty_fields": ("note", "Empty fields"),
}
_RANKS = {kind: rank for rank, kind in enumerate(KINDS)}


class Concern(NamedTuple):
    kind: str
    sentence: str
    dataset: int | None = None  # None means that it concerns the whole task.

    @property
    def level(self) -> Level:
        return KINDS[self.kind][0]

    @property
    def title(self) -> str:
        return KINDS[self.kind][1]

    @property
    def rank(self) -> int:
        return _RANKS[self.kind]

    @property
    def needs_attention(self) -> bool:
        return self.level != "note"


def ended(text: str) -> str:
    """A cause, as the end of a sentence."""
    return text if text.endswith((".", "?", "!")) else f"{text}."
