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
