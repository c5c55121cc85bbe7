"""The states, outcomes and limits that the messages share."""

from typing import Literal

TRAP_LINKS = 3
TRAP = f"trap: the last of {TRAP_LINKS} links in a row whose pages have the same text"

Params = dict[str, str]
UrlState = Literal["pending", "leased", "done", "failed", "skipped"]
RunState = Literal["running", "paused", "stopped", "finished", "failed"]
Action = Literal["pause", "resume", "stop"]
ManyAction = Literal["start", "pause", "resume", "stop"]
Origin = Literal["file", "push", "editor", "rollback"]
ChangeKind = Literal["added", "changed", "removed"]
Outcome = Literal[
    "done",  # The page was extracted, and the report holds all of its items and links.
    # The site answered 304. The page keeps its items, and its stored links are followed.
    "unchanged",
    "quiet",  # The page's `watch` value is unchanged, so nothing below it is fetched.
    "redirected",  # It leads to `final_url`, which this worker has already extracted in this run.
    "retry",  # This attempt failed, and another may work.
    # A proxy, robots.txt or a refusal was at fault. The URL is tried later, and uses no attempt.
    "deferred",
    "failed",  # It failed for good. Status 404 or 410 is evidence that its items are gone.
    "skipped",  # The page was left out on purpose.
]

MAX_BATCH = 10_000  # One call takes or gives at most this many URLs, reports or rows.
# The reason of a page that is deferred because the worker lacks something begins with this.
DECLINED = "a worker cannot run it: "
# The note of a page whose file could not be downloaded holds this.
DOWNLOAD_FAILED = "download failed"
