"""Opens the hub that the settings name: in this process, or over HTTP."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast
from zipfile import Path as ZipPath
from zipfile import is_zipfile

from crawlerhub.config import Config
from crawlerhub.errors import NotFoundError, RuleError, UsageError
from crawlerhub.protocol.calls import Hub, ManagedHub
from crawlerhub.protocol.messages import OutputStatus, Params
from crawlerhub.rules import RuleFolder, load

if TYPE_CHECKING:
    from crawlerhub.hub.db.database import Database
    from crawlerhub.hub.local import LocalHub


def rule_folder(config: Config) -> RuleFolder:
    """The folder of rule files. Under scrapyd, the default is the one in the deployed egg."""
    if config.rules == Config.rules and "SCRAPY_PROJECT" in os.environ:
        for egg in (path for path in sys.path if path.endswith(".egg") and is_zipfile(path)):
            if (rules := ZipPath(egg, "crawlerhub/packaged_rules/")).exists():
                return RuleFolder(rules)
    return RuleFolder(config.rules)


def open_hub(config: Config, create: bool = True) -> ManagedHub:
    if config.url:
        from crawlerhub.protocol.client import HttpHub

        return HttpHub(config.url, config.token or config.worker_token)
    path = config.sqlite_path
    if path and not create and not path.exists():
        raise NotFoundError(
            f"There is no hub at {path.resolve()}. Run a task here first, or set CRAWLERHUB_DB."
        )
    return open_local_hub(config)


def open_local_hub(config: Config) -> "LocalHub":
    from crawlerhub.hub.local import LocalHub

    return LocalHub(open_database(config), config.lease_seconds, config.plugins)


def open_database(config: Config) -> "Database":
    """The hub's database as it is: nothing is created or upgraded."""
    if path := config.sqlite_path:
        from crawlerhub.hub.db.sqlite import Sqlite

        return Sqlite(path)
    scheme, _, rest = config.db.partition("://")
    if scheme not in ("postgresql", "postgres", "postgresql+psycopg"):
        raise UsageError("CRAWLERHUB_DB must start with sqlite:/// or postgresql://.")
    try:
        from crawlerhub.hub.db.postgres import Postgres
    except ImportError as error:
        raise UsageError("PostgreSQL needs a driver: pip install 'psycopg[binary]'") from error
    return Postgres(f"postgresql://{rest}")


def after_crawl(hub: Hub, config: Config, run: int) -> list[OutputStatus]:
    """Deliver a run's outputs and apply retention. A remote hub does both by itself."""
    if config.url:
        return []
    from crawlerhub.hub.services import runner

    return runner.after_crawl(cast("LocalHub", hub), run, config.outputs)


def import_task(hub: ManagedHub, config: Config, task: str) -> None:
    """Publish a task's rule file. Remote workers never publish, and a pushed task needs no file."""
    if config.url:
        return
    try:
        bundle = rule_folder(config).read(task)
    except NotFoundError as missing:
        try:
            pushed = any(version.origin in ("push", "editor") for version in hub.history(task))
        except NotFoundError:
            pushed = False
        if not pushed:
            raise missing from None
    else:
        from crawlerhub.hub.services.rule_imports import RuleImports

        version, unused = RuleImports(cast("LocalHub", hub), rule_folder(config)).take(bundle)
        if unused and version is None:
            raise RuleError(unused)
        if unused:
            logging.getLogger(__name__).warning("%s", unused)


def review_rule_files(hub: ManagedHub, config: Config, task: str | None = None) -> None:
    """Let a hub in this process see which rule files are broken or gone, before it is asked."""
    if not config.url:
        from crawlerhub.hub.services.unserved import review

        review(cast("LocalHub", hub), rule_folder(config), task)


@contextmanager
def recording_refusal(hub: ManagedHub, config: Config, task: str, params: Params) -> Iterator[None]:
    """Let an error that keeps a task from starting need attention, as nobody may be watching.

    With `params`, the error may well be in them and not in the task.
    """
    try:
        yield
    except UsageError as error:
        if not (config.url or params):
            from crawlerhub.hub.services.unserved import record_refusal
            from crawlerhub.logs import without_secrets

            cause = without_secrets(str(error))
            record_refusal(cast("LocalHub", hub), rule_folder(config), task, cause)
        raise


def begin_run(hub: ManagedHub, config: Config, task: str, params: Params) -> int:
    """Import a task's rule file and join or start its run. A rule that cannot work starts none."""
    from crawlerhub.extract import RuleExtractor, load_plugins

    with recording_refusal(hub, config, task, params):
        load_plugins(config.plugins)
        import_task(hub, config, task)
        # A remote hub may refuse this read, as a worker's token reads only the rules of a run.
        if not config.url:
            RuleExtractor(load(hub.bundle(task), params))
        return join_run(hub, config, task, params)


def join_run(hub: ManagedHub, config: Config, task: str, params: Params) -> int:
    """Join the task's unfinished run or start one, after adding its start URLs from Redis."""
    if config.redis_url and not config.url:
        from crawlerhub.relay.start_urls import StartUrlReader

        StartUrlReader(cast("LocalHub", hub), task, params).drain(config.redis_url)
    return hub.start(task, params)


def relayed(hub: ManagedHub, config: Config, run: int | None) -> Hub | None:
    """Wrap a worker's hub so that it leases through Redis, or give None if Redis is not set.

    `run` is the run that the worker works on, or None if it takes any.
    """
    if not config.redis_url:
        return None
    from crawlerhub.relay.relayed_hub import RelayedHub

    if run is None and not config.url:
        # Start URLs are read from Redis only for tasks that the hub knows, so all are imported.
        for task in set(rule_folder(config).tasks()) - {known.task for known in hub.tasks()}:
            try:
                import_task(hub, config, task)
            except RuleError as error:
                logging.getLogger(__name__).error("%s is not loaded: %s", task, error)
    return RelayedHub(hub, config.redis_url, run)
