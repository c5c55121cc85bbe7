"""Finds a command's settings, and opens its hub."""

import configparser
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawlerhub.errors import NotFoundError, UsageError

if TYPE_CHECKING:
    from crawlerhub.config import Config
    from crawlerhub.protocol.calls import ManagedHub


def configuration(overrides: Mapping[str, str] | None = None) -> "Config":
    from crawlerhub.config import Config

    return Config.read(_settings(overrides).get)


def setting(name: str, overrides: Mapping[str, str] | None = None) -> Any:
    return _settings(overrides).get(name)


def _settings(overrides: Mapping[str, str] | None) -> Mapping[str, Any]:
    """The settings as a crawl here sees them: `-s`, the environment, `.env`, then the project."""
    from crawlerhub.env_file import load_env_file

    project = _project_settings()
    given = {name: value for name, value in os.environ.items() if value} | {**(overrides or {})}
    return {**project, **load_env_file({**project, **given}.get), **given}


def _project_settings() -> Mapping[str, Any]:
    """The settings of the Scrapy project around this folder, found without importing Scrapy."""
    module = os.environ.get("SCRAPY_SETTINGS_MODULE")
    files = (folder / "scrapy.cfg" for folder in (Path.cwd(), *Path.cwd().parents))
    if file := next(filter(Path.is_file, files), None):
        if str(file.parent) not in sys.path:
            sys.path.append(str(file.parent))
        project = configparser.ConfigParser()
        try:
            project.read(file)
        except (configparser.Error, UnicodeError) as error:
            raise UsageError(f"Cannot read {file}: {error}") from error
        name = os.environ.get("SCRAPY_PROJECT", "default")
        module = module or project.get("settings", name, fallback=None)
    try:
        return vars(import_module(module)) if module else {}
    except ImportError as error:
        raise UsageError(f"Cannot import the Scrapy settings {module}: {error}") from error


@contextmanager
def existing_hub(config: "Config | None" = None) -> Iterator["ManagedHub"]:
    """Open the hub without reading a rule file or creating a database."""
    from crawlerhub.connect import open_hub

    with closing(open_hub(config or configuration(), create=False)) as hub:
        yield hub


@contextmanager
def hub_with(task: str, config: "Config | None" = None) -> Iterator["ManagedHub"]:
    """Open the hub and import the task's rule file, if it has one."""
    from crawlerhub.connect import open_hub

    config = config or configuration()
    with closing(open_hub(config)) as hub:
        import_if_any(hub, config, task)
        yield hub


def import_if_any(hub: "ManagedHub", config: "Config", task: str) -> None:
    """Import a task's rule file. A task that the hub knows needs none."""
    from crawlerhub.connect import import_task

    try:
        import_task(hub, config, task)
    except NotFoundError:
        if task not in (status.task for status in hub.tasks()):
            raise
