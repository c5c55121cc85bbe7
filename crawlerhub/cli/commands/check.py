"""Commands for rule files: start one, check them, and print their JSON Schema."""

import json
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crawlerhub.cli.commands.suggest import Api, Render, Rows, proposed
from crawlerhub.cli.connect import configuration
from crawlerhub.cli.options import ParamOptions, Task, parse_params
from crawlerhub.cli.output import say, warn
from crawlerhub.errors import UsageError

if TYPE_CHECKING:
    from crawlerhub.rules import Rule

_RULE_ENDING = re.compile(r"\.(ya?ml|json)$", re.I)


def check(
    tasks: Annotated[
        list[str] | None, typer.Argument(metavar="[TASK]...", help="Default: every task.")
    ] = None,
    param: ParamOptions = None,
) -> None:
    """Validate rule files. Nothing is fetched."""
    from crawlerhub.connect import rule_folder
    from crawlerhub.extract import RuleExtractor, load_plugins
    from crawlerhub.extract.values.context import Context
    from crawlerhub.hub.outputs.targets.plugin import check_plugins
    from crawlerhub.plugins import find
    from crawlerhub.rules import load
    from crawlerhub.rules.checks.warnings import warnings
    from crawlerhub.rules.files.unused import unused_rule_files

    config, params = configuration(), parse_params(param)
    load_plugins(config.plugins)
    folder = rule_folder(config)
    for path in () if tasks else unused_rule_files(folder):
        fix = f"To make it a task, move it up into {folder.root}"
        warn(f"warning: {path}: no task extends this file, and a subfolder holds no task. {fix}")
    if not (tasks := tasks or folder.tasks()):
        advice = "Start one with `crawlerhub new TASK URL`, or set CRAWLERHUB_RULES"
        raise UsageError(f"there is no rule file in {folder.root}. {advice}")
    errors = set()
    for given in tasks:
        # A path is accepted too, because a shell completes `rules/books.yaml` but not `books`.
        task = _RULE_ENDING.sub("", Path(given).name) if _RULE_ENDING.search(given) else given
        try:
            rule = load(folder.read(task), params)
            RuleExtractor(rule)
            check_plugins(rule)
            if rule.spec.hooks.start:
                with Context(rule).blame("hooks", "start"):
                    find("hook", rule.spec.hooks.start)
        except UsageError as error:
            # Tasks that extend one broken base have the same error, which is shown once.
            if str(error) not in errors:
                warn(f"error: {error}")
            errors.add(str(error))
            continue
        for message in warnings(rule):
            warn(f"warning: {message}")
        _list_secrets(rule)
        say(f"{task}: ok")
    if errors:
        raise typer.Exit(UsageError.exit_status)


def _list_secrets(rule: "Rule") -> None:
    """A secret that is not set is no error, because the workers may be elsewhere."""
    from crawlerhub.rules.base.templates import SECRET_PREFIX
    from crawlerhub.rules.checks.secrets import secrets_of

    for name in secrets_of(rule):
        needs, variable = f"{rule.task} needs the secret {name}", SECRET_PREFIX + name
        if variable in os.environ:
            warn(f"note: {needs}: {variable} is set")
        else:
            warn(f"warning: {needs}: {variable} is not set here")


def new(
    task: Task,
    url: Annotated[str, typer.Argument(metavar="URL", help="The page to start at.")],
    suggest: Annotated[
        bool, typer.Option("--suggest", help="Fetch the page, and write the rule that it suggests.")
    ] = False,
    render: Render = False,
    api: Api = False,
    rows: Rows = None,
) -> None:
    """Start a rule file: with comments on what to fill in, or with --suggest ready to run."""
    from crawlerhub.connect import rule_folder
    from crawlerhub.rules import Bundle, load
    from crawlerhub.rules.files.folder import checked_task_name
    from crawlerhub.rules.files.starter import SCHEMA_FILE, SCHEMA_LINE, starter

    task = checked_task_name(_RULE_ENDING.sub("", task))
    folder = rule_folder(configuration())
    if task in folder.tasks():
        raise UsageError(f"the task `{task}` exists already: edit it, or choose another name.")
    root = Path(str(folder.root))
    path, text = root / f"{task}.yaml", starter(task, _start_url(url))
    advice = f"Edit its fields, then: crawlerhub try {task} URL"
    if suggest or render or api or rows is not None:
        proposal = proposed(url, None, render, api, rows)
        text = f"{SCHEMA_LINE}{proposal.rule}"
        advice = f"Look it over, then: crawlerhub run {task} -O items.csv"
    load(Bundle(task, path.name, {path.name: text}))
    try:
        root.mkdir(parents=True, exist_ok=True)
        (root / SCHEMA_FILE).write_text(_schema_text() + "\n", encoding="utf-8")
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise UsageError(f"cannot write {error.filename}: {error.strerror}.") from None
    say(f"Wrote {path}. {advice}")


def schema() -> None:
    """Print the JSON Schema of rule files, for completion in an editor."""
    print(_schema_text())


def _schema_text() -> str:
    from crawlerhub.rules.schema.json_schema import json_schema

    return json.dumps(json_schema(), indent=2)


def _start_url(text: str) -> str:
    """The URL as typed, so that a range in it survives, with `${` escaped for the rule file."""
    from crawlerhub.rules import absolute

    try:
        url = absolute(text)
    except ValueError as error:
        advice = "write it like https://example.com/list"
        raise UsageError(f"{text!r} is no start URL ({error}): {advice}.") from None
    return (text.strip() if text.isprintable() else url).replace("${", "$${")
