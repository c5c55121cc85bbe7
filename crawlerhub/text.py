"""Words runs, counts and names for a terminal, a log or the dashboard."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, get_args

from crawlerhub.protocol.messages import (
    OutputStatus,
    Params,
    Run,
    RunState,
    Stats,
    Status,
    Tally,
    UrlState,
)
from crawlerhub.rules.urls.userinfo import hide_passwords

MOST_REASONS = 5
MOST_NOTES = 20  # A guess is shown nowhere else, so few notes are left out.
LONGEST_EXAMPLE = 200

# These are control codes, line breaks, bidirectional overrides and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def summarise(run: Run) -> str:
    stats = run.stats
    lines = [
        _headline(run),
        *_section("pages", [_pages(run)]),
        *_section("items", [_items(run)]),
        *_section("failed", _reasons(stats.failed, stats)),
        *_section("skipped", _reasons(stats.skipped, stats)),
        *_section("outside", _reasons(stats.outside, stats)),
        *_section("notes", _reasons(stats.notes, stats, MOST_NOTES)),
        *_section("empty", _empty(stats)),
        *_section("drift", _drift(run)),
    ]
    return "\n".join(map(printable, lines))


def is_tagged(tags: list[str], wanted: str) -> bool:
    """Whether any of the wanted tags, which are parted by commas, is there. Case does not count."""
    names = {name.strip().casefold() for name in wanted.split(",")}
    return any(tag.casefold() in names for tag in tags)


def state_of(status: Status) -> RunState | None:
    """The state of a task: that of its latest run, or "paused" while only its schedule is."""
    if status.schedule_paused and not (status.run and status.run.ended is None):
        return "paused"
    return status.run.state if status.run else None


def status_json(status: Status) -> dict[str, Any]:
    """A status as `status --json` prints it."""
    alarms = status.run.alarms if status.run else []
    optional = {
        "params": status.params,
        "error": status.error,
        "next_run": status.next_run,
        "waiting": status.waiting,
        "description": status.description,
        "tags": status.tags,
        "outputs": [output_json(one) for one in status.outputs],
        "drift": [asdict(alarm) | {"message": str(alarm)} for alarm in alarms],
    }
    return {
        "task": status.task,
        "run": status.run.id if status.run else None,
        "state": state_of(status),
        "items": status.items,
        "urls": {state: status.urls.get(state, 0) for state in get_args(UrlState)},
        "attention": status.attention,
        **{name: value for name, value in optional.items() if value},
    }


def output_json(output: OutputStatus) -> dict[str, Any]:
    unused = () if output.set_aside else ("set_aside", "last_set_aside")
    return {name: value for name, value in asdict(output).items() if name not in unused}


def output_line(output: OutputStatus) -> str:
    state = f"{output.delivered:,} delivered"
    if output.waiting:
        state += f", {output.waiting:,} waiting"
    if output.last_set_aside:
        last = output.last_set_aside[0]
        state += f", {output.set_aside:,} set aside (the last, {last.key}: {last.reason})"
    if output.error:
        state += f"; it will be tried again: {output.error}"
    return printable(f"  output   {output.name}: {state}")


def printable(text: str) -> str:
    """Text on one line, with what a terminal would act on spelt out as escapes."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dataset_name(task: str, params: Params) -> str:
    return f"{task} ({params_text(params)})" if params else task


def params_text(params: Params) -> str:
    return hide_passwords(", ".join(f"{name}={value}" for name, value in params.items()))


def empty_fields(page: str, tally: Tally) -> list[str]:
    """The fields of a page type that no item has filled, each as `page.field`."""
    return [f"{page}.{name}" for name, filled in tally.filled.items() if not filled]


def _headline(run: Run) -> str:
    kind = "partial run" if run.partial else "run"
    line = f"{dataset_name(run.task, run.params)}: {kind} {run.id}"
    if run.ended is None:
        return f"{line} is {'unfinished' if run.state == 'running' else run.state}"
    line += f" {run.state} after {duration(run.took())}"
    return f"{line}: {run.reason}" if run.reason else line


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def _section(label: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield f"  {label:<9}{line}"
        label = ""


def _pages(run: Run) -> str:
    done = f"{run.urls.get('done', 0):,} done"
    if run.stats.unchanged:
        done += f" ({run.stats.unchanged:,} unchanged)"
    words = {"pending": "not fetched"} if run.state == "stopped" else {}
    others = [f"{n:,} {words.get(s, s)}" for s, n in run.urls.items() if n and s != "done"]
    return ", ".join([done, *others])


def _items(run: Run) -> str:
    changes = ", ".join(f"{n:,} {change}" for change, n in run.stats.changes.items() if n)
    return f"{run.items:,} ({changes or 'no changes'})"


def _reasons(counts: dict[str, int], stats: Stats, most: int = MOST_REASONS) -> list[str]:
    ranked = sorted((reason for reason in counts if counts[reason]), key=lambda r: -counts[r])
    lines = [f"{counts[r]:,} x {r}{_example(r, stats)}" for r in ranked[:most]]
    if rest := ranked[most:]:
        lines.append(f"{sum(counts[r] for r in rest):,} x {counted(len(rest), 'other reason')}")
    return lines


def _example(reason: str, stats: Stats) -> str:
    if not (samples := stats.samples.get(reason)):
        return ""
    cut = "..." if len(samples[0]) > LONGEST_EXAMPLE else ""
    text = f"{stats.examples[reason]!r} on " if reason in stats.examples else ""
    return f", e.g. {text}{samples[0][:LONGEST_EXAMPLE]}{cut}"


def _drift(run: Run) -> list[str]:
    advice = [
        "Until this is settled, no item is emptied or removed.",
        f"Fix the rule: crawlerhub repair {run.task}. "
        f"If all is right: crawlerhub accept {run.task}",
    ]
    return [*map(str, run.alarms), *advice] if run.alarms else []


def _empty(stats: Stats) -> list[str]:
    lines = []
    for page, tally in stats.types.items():
        fields = empty_fields(page, tally)
        if tally.items and fields:
            lines.append(f"{', '.join(fields)}: no value in {counted(tally.items, 'item')}")
        elif tally.pages and not tally.items and not tally.links:
            lines.append(f"{page}: no items or links on {counted(tally.pages, 'page')}")
    return lines
