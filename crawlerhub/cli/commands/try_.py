"""Commands that run a rule on single pages: `try` and `test`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crawlerhub.cli.connect import configuration
from crawlerhub.cli.options import AsJson, ParamOptions, SettingOptions, Task, parse_params
from crawlerhub.cli.output import say, say_json, warn
from crawlerhub.errors import UsageError

if TYPE_CHECKING:
    from crawlerhub.extract import Extraction, Page, RuleExtractor
    from crawlerhub.extract.explain import Explainer
    from crawlerhub.rules import Link, RuleFolder

_SHOWN = 10  # This many items are shown, and this many links to each page type. --json prints all.
_WIDTH = 200


def try_(
    task: Task,
    source: Annotated[str, typer.Argument(metavar="URL_OR_FILE", help="The page to read.")],
    page: Annotated[
        str | None,
        typer.Option(metavar="TYPE", help="Default: by `start` or `match`, else the first."),
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="Where a saved page came from.")
    ] = None,
    save: Annotated[
        bool, typer.Option("--save", help="Keep the page and its result for `test`.")
    ] = False,
    param: ParamOptions = None,
    settings: SettingOptions = None,
    as_json: AsJson = False,
) -> None:
    """Show what a rule makes of one page, and why a field is empty. No item is stored."""
    from crawlerhub.cli.fixtures import Fixture, result_of
    from crawlerhub.extract import RuleExtractor
    from crawlerhub.extract.explain import noted
    from crawlerhub.rules import load

    overrides = parse_params(settings, "-s") or {}
    folder = _folder(overrides)
    extractor = RuleExtractor(load(folder.read(task), parse_params(param)), ordered=True)
    fetched = page_at(extractor, source, url, page, overrides)
    fixture = Fixture.of(Path(str(folder.root)), extractor.rule, fetched)
    extraction = extractor.extract(fetched)
    if as_json:
        say_json(result_of(extraction))
        for line in noted(extraction):
            warn(line)
    else:
        for line in _report(extractor, fetched, extraction):
            say(line)
    if save:
        fixture.write(extraction)
        warn(f"Saved {fixture.path}. Check it with: crawlerhub test {task}")
    if extraction.failure:
        warn(f"The page failed: {extraction.failure}")
        raise typer.Exit(1)


def test(
    tasks: Annotated[
        list[str] | None, typer.Argument(metavar="[TASK]...", help="Default: every task.")
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Take today's results as the expected ones.")
    ] = False,
) -> None:
    """Run rules on the pages that `try --save` kept, offline, and show what differs."""
    from crawlerhub.cli.fixtures import saved_for
    from crawlerhub.text import counted

    folder = _folder()
    for task in tasks or ():
        folder.read(task)
    saved = [(t, p) for t in tasks or folder.tasks() for p in saved_for(Path(str(folder.root)), t)]
    if not saved:
        raise UsageError(
            "there are no saved pages. Keep one with `crawlerhub try TASK URL --save`."
        )
    statuses = [_test(folder, task, path, update) for task, path in saved]
    say(f"{counted(len(saved), 'saved page')}, {sum(map(bool, statuses))} failed")
    raise typer.Exit(max(statuses))


def _test(folder: "RuleFolder", task: str, path: Path, update: bool) -> int:
    from crawlerhub.cli.fixtures import Fixture
    from crawlerhub.extract import RuleExtractor
    from crawlerhub.rules import load

    try:
        fixture = Fixture.read(path)
        rule = load(folder.read(task), fixture.params, fixture.page.clock)
        extraction = RuleExtractor(rule, ordered=True).extract(fixture.page)
    except UsageError as error:
        warn(f"error: {error}")
        return error.exit_status
    differences = list(fixture.differences(extraction))
    if differences and update:
        fixture.write(extraction)
    say(f"{task}/{path.stem}: {'ok' if not differences else 'updated' if update else 'FAILED'}")
    for line in _some(differences, 5 * _SHOWN):
        say(f"  {line}")
    return int(bool(differences) and not update)


def _folder(settings: dict[str, str] | None = None) -> "RuleFolder":
    from crawlerhub.connect import rule_folder
    from crawlerhub.extract import load_plugins

    config = configuration(settings)
    load_plugins(config.plugins)
    return rule_folder(config)


def page_at(
    extractor: "RuleExtractor",
    source: str,
    url: str | None,
    page: str | None,
    settings: dict[str, str],
) -> "Page":
    from crawlerhub.cli.saved_page import from_file
    from crawlerhub.probe import fetch_page, link_for
    from crawlerhub.rules.schema.base import suggest

    rule = extractor.rule
    if page is not None and page not in rule.pages:
        raise UsageError(f"there is no page type `{page}`. {suggest(page, rule.pages, 'types')}")
    if "://" not in source:
        return from_file(rule, source, url, page)
    return fetch_page(rule, link_for(rule, source, page), settings)


def _report(extractor: "RuleExtractor", page: "Page", extraction: "Extraction") -> Iterator[str]:
    from crawlerhub.extract.explain import Explainer, noted
    from crawlerhub.text import counted

    is_sitemap = (page.link.extra or {}).get("sitemap")
    explainer = Explainer.of(extractor, page, extraction)
    yield f"{page.url} as {'a sitemap' if is_sitemap else page.link.page}"
    yield from _item_lines(extraction, explainer)
    links = [*extraction.links, *filter(None, [extraction.more])]
    for type_ in dict.fromkeys(link.page for link in links):
        lines = [_link_line(extractor, link) for link in links if link.page == type_]
        yield from ("", f"{counted(len(lines), 'link')} to {type_ or 'sitemaps'}")
        yield from (f"  {line}" for line in _some(lines, _SHOWN))
    remarks = [*explainer.no_links(), explainer.no_rows()] if explainer else []
    remarks += noted(extraction)
    if any(remarks):
        yield from ("", *filter(None, remarks))


def _item_lines(extraction: "Extraction", explainer: "Explainer | None") -> Iterator[str]:
    from crawlerhub.extract.explain import Explained

    rows = explainer.items(extraction, _SHOWN) if explainer else []
    rows = rows or [Explained(item.data, {}) for item in extraction.items[:_SHOWN]]
    for number, (data, causes, withheld) in enumerate(rows, 1):
        yield from ("", f"Item {number}{' (withheld: a required field is empty)' * withheld}")
        names = [name for name in data if name not in ("_url", "_page")]
        for name in names:
            cause = f"  <- {causes[name]}" if causes.get(name) else ""
            yield f"  {name:{max(map(len, names))}}  {_shown(data[name])}{cause}"
    if len(extraction.items) > _SHOWN:
        yield from ("", f"{len(extraction.items):,} items in all; --json prints every one")


def _link_line(extractor: "RuleExtractor", link: "Link") -> str:
    extra = link.extra or {}
    refusal = extractor.rule.refusal(link.url, lambda _: not extractor.rule.spec.start)
    parts = [
        extra.get("method"),
        link.url,
        "(next)" if "paging" in extra else None,
        _shown(sent) if (sent := extra.get("form") or extra.get("body")) else None,
        f"carrying {_shown(link.carry)}" if link.carry else None,
        f"<- not followed: {refusal}" if refusal else None,
    ]
    return " ".join(filter(None, parts))


def _some(lines: list[str], limit: int) -> list[str]:
    return lines if len(lines) <= limit else [*lines[:limit], f"and {len(lines) - limit:,} more"]


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _WIDTH else f"{text[:_WIDTH]}… ({len(text):,} characters)"
