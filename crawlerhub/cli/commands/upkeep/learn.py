"""The `learn` command, and its file of examples."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crawlerhub.cli.output import brief, warn
from crawlerhub.errors import CrawlerhubError, RuleError, UsageError

if TYPE_CHECKING:
    from crawlerhub.extract import Page
    from crawlerhub.learn.examples import Example, Miss

MOST_EXAMPLES = 50
_SHAPE = 'Write {"page": URL_OR_FILE, "fields": {NAME: VALUE}}, or a list of rows as "fields"'
_GAP = re.compile(r"[\s,]*")


def learn(
    file: Annotated[
        str,
        typer.Argument(
            metavar="EXAMPLES.jsonl",
            help='Lines of {"page": URL_OR_FILE, "fields": {NAME: VALUE}}; - is standard input.',
        ),
    ],
) -> None:
    """Print a rule file that gives the wanted values from example pages."""
    from crawlerhub.learn.examples import learn as learn_rule
    from crawlerhub.rules import absolute

    examples = _read(file)
    start = [absolute(example.name) for example in examples if _is_url(example.name)]
    lesson = learn_rule(examples, list(dict.fromkeys(start)))
    for miss in lesson.misses:
        warn(f"{miss.field}: {_shortfall(miss)}")
    for name in lesson.unshown:
        warn(f"{name}: left out, since no example has a value for it")
    if lesson.rule is None:
        raise CrawlerhubError(
            "None of the values was found. Copy them as the page writes them; "
            "for a page that scripts fill in, give a copy saved from a browser."
        )
    sys.stdout.buffer.write(lesson.rule.encode())


def _shortfall(miss: "Miss") -> str:
    from crawlerhub.learn.search.targets import is_start
    from crawlerhub.rules import is_empty

    if is_start(miss.wanted, miss.got):
        more = len(miss.got) - len(miss.wanted)
        return f"in {miss.example}, the rule gives {more} more after those that you listed"
    instead = "" if is_empty(miss.got) else f"; the rule gives {brief(miss.got)}"
    return f"could not find {brief(miss.wanted)} in {miss.example}{instead}"


def _read(file: str) -> "list[Example]":
    from crawlerhub.learn.examples import Example
    from crawlerhub.rules.base.text_files import decode

    try:
        data = sys.stdin.buffer.read() if file == "-" else Path(file).expanduser().read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}.") from None
    entries = list(_entries(decode(data).removeprefix("\ufeff"), file))
    if not 0 < len(entries) <= MOST_EXAMPLES:
        problem = f"holds {len(entries)} examples: give from 1 to {MOST_EXAMPLES}; 3 are plenty"
        raise RuleError(problem, file)
    folder = Path(file).expanduser().parent
    return [Example(one["page"], _page(one["page"], folder), one["fields"]) for one in entries]


def _entries(text: str, file: str) -> Iterator[dict[str, Any]]:
    """Read JSON values one after another, so that an example may also be spread over lines."""
    from crawlerhub.rules.yaml.hints import json_problem

    position, line = 0, 1
    while (start := _GAP.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line = text.count("\n", 0, start) + 1
        try:
            entry, position = json.JSONDecoder().raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = json_problem(error) if isinstance(error, json.JSONDecodeError) else "too large"
            raise RuleError(f"not valid JSON: {cause}. {_SHAPE}", file, line) from None
        for one in entry if isinstance(entry, list) else [entry]:
            if not _is_example(one):
                raise RuleError(f"this is no example. {_SHAPE}", file, line)
            yield one


def _is_example(entry: Any) -> bool:
    if not isinstance(entry, dict) or not isinstance(entry.get("page"), str):
        return False
    fields = entry.get("fields")
    records = fields if isinstance(fields, list) else [fields]
    return bool(records) and all(
        isinstance(record, dict) and record and all(map(str.strip, record)) for record in records
    )


def _is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def _page(name: str, folder: Path) -> "Page":
    """Fetch a URL, or read a file from beside the examples or else from the working folder."""
    from crawlerhub.cli import saved_page
    from crawlerhub.learn.examples import PAGE
    from crawlerhub.probe import fetch_page, link_for
    from crawlerhub.rules import Bundle, load

    rule = load(Bundle("learn", "learn.yaml", {"learn.yaml": f"pages: {{{PAGE}: {{}}}}"}))
    if _is_url(name):
        return fetch_page(rule, link_for(rule, name, PAGE))
    path = name.removeprefix("file://")
    return saved_page.from_file(
        rule, str(folder / path) if (folder / path).is_file() else path, None, PAGE
    )
