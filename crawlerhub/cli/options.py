"""The arguments and options that several commands share."""

from typing import Annotated

import typer

from crawlerhub.errors import UsageError

Task = Annotated[
    str, typer.Argument(metavar="TASK", help="The rule file's name, without its ending.")
]
ParamOptions = Annotated[
    list[str] | None,
    typer.Option("-a", metavar="PARAM=VALUE", help="Override a param. May be repeated."),
]
SettingOptions = Annotated[
    list[str] | None,
    typer.Option("-s", metavar="NAME=VALUE", help="Set a Scrapy setting. May be repeated."),
]
Tasks = Annotated[
    list[str] | None,
    typer.Argument(metavar="[TASK]...", help="Rule files' names, without endings."),
]
Tags = Annotated[
    list[str] | None,
    typer.Option("--tag", metavar="T", help="The tasks with this tag. May be repeated."),
]
Every = Annotated[bool, typer.Option("--all", help="Every task.")]
Default = Annotated[
    bool, typer.Option("--default", help="The dataset with no overrides, not the one used last.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def parse_params(options: list[str] | None, flag: str = "-a") -> dict[str, str] | None:
    """The pairs that a repeated option names, or None if it was not used."""
    params = {}
    for option in options or []:
        name, equals, value = option.partition("=")
        if not name or not equals:
            raise UsageError(f"{flag} takes NAME=VALUE, not {option!r}.")
        params[name] = value
    return params or None
