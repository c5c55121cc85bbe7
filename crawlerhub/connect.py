"""The one place that reads the hub's settings and chooses its implementation."""

import logging
import math
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast
from zipfile import Path as ZipPath
from zipfile import is_zipfile

from crawlerhub.errors import NotFoundError, RuleError, UsageError
from crawlerhub.protocol import Hub, ManagedHub, OutputStatus, Params
from crawlerhub.rules import RuleFolder

if TYPE_CHECKING:
    from crawlerhub.hub.local import LocalHub

_SQLITE = "sqlite:///"


@dataclass(frozen=True)
class Config:
    rules: str = "rules"
    db: str = field(default=f"{_SQLITE}.crawlerhub/hub.db", repr=False)
    url: str | None = None
    token: str | None = field(default=None, repr=False)
    worker_token: str | None = field(default=None, repr=False)
    lease_seconds: float = 30
    outputs: str = "outputs"
    plugins: tuple[str, ...] = ()
    redis_url: str | None = field(default=None, repr=False)

    @classmethod
    def read(cls, get: Callable[[str], Any] = os.environ.get) -> "Config":
        plugins = get("CRAWLERHUB_PLUGINS") or ()
        return cls(
            rules=str(get("CRAWLERHUB_RULES") or cls.rules),
            db=str(get("CRAWLERHUB_DB") or cls.db),
            url=get("CRAWLERHUB_URL") or None,
            token=str(get("CRAWLERHUB_TOKEN") or "").strip() or None,
            worker_token=str(get("CRAWLERHUB_WORKER_TOKEN") or "").strip() or None,
            lease_seconds=_lease_seconds(get("CRAWLERHUB_LEASE_SECONDS") or cls.lease_seconds),
            outputs=str(get("CRAWLERHUB_OUTPUTS") or cls.outputs),
            plugins=tuple(
                plugins.replace(",", " ").split() if isinstance(plugins, str) else plugins
            ),
            redis_url=get("REDIS_URL") or None,
        )._in_project()

    def _in_project(self) -> "Config":
        """In a subfolder of a Scrapy project, relative paths start beside its scrapy.cfg."""
        database = self.sqlite_path
        here = [Path("scrapy.cfg"), Path(self.rules).expanduser()]
        here += [database] if database and not database.is_absolute() else []
        if any(map(Path.exists, here)) or "SCRAPY_PROJECT" in os.environ:  # scrapyd sets it
            return self
        root = next((up for up in Path.cwd().parents if (up / "scrapy.cfg").is_file()), None)
        if root is None or not (root / self.rules).is_dir():
            return self
        return replace(
            self,
            rules=str(root / self.rules),
            db=f"{_SQLITE}{root / database}" if database else self.db,
            outputs=str(root / Path(self.outputs).expanduser()),
        )

    @property
    def sqlite_path(self) -> Path | None:
        if not self.db.startswith(_SQLITE):
            return None
        return Path(self.db.removeprefix(_SQLITE)).expanduser()


def _lease_seconds(value: Any) -> float:
    try:
        seconds = float(value)
    except ValueError:
        seconds = math.nan
    if not 1 <= seconds <= 86_400:
        raise UsageError(f"CRAWLERHUB_LEASE_SECONDS must be from 1 to 86400, not {value!r}.")
    return seconds


def rule_folder(config: Config) -> RuleFolder:
    """Under scrapyd, by default the one in the egg, even if an installed copy of the code runs."""
    if config.rules == Config.rules and "SCRAPY_PROJECT" in os.environ:
        for egg in (path for path in sys.path if path.endswith(".egg") and is_zipfile(path)):
            if (rules := ZipPath(egg, "crawlerhub/packaged_rules/")).exists():
                return RuleFolder(rules)
    return RuleFolder(config.rules)


def open_hub(config: Config, create: bool = True) -> ManagedHub:
    if config.url:
        from crawlerhub.client import HttpHub

        return HttpHub(config.url, config.token or config.worker_token)
    path = config.sqlite_path
    if path and not create and not path.exists():
        raise NotFoundError(
            f"There is no hub at {path.resolve()}. Run a task here first, or set CRAWLERHUB_DB."
        )
    return open_local_hub(config)


def open_local_hub(config: Config) -> "LocalHub":
    from crawlerhub.hub.local import LocalHub

    if path := config.sqlite_path:
        from crawlerhub.hub.sqlite import Sqlite

        return LocalHub(Sqlite(path), config.lease_seconds)
    scheme, _, rest = config.db.partition("://")
    if scheme not in ("postgresql", "postgres", "postgresql+psycopg"):
        raise UsageError("CRAWLERHUB_DB must start with sqlite:/// or postgresql://.")
    try:
        from crawlerhub.hub.postgres import Postgres
    except ImportError as error:
        raise UsageError("PostgreSQL needs a driver: pip install 'psycopg[binary]'") from error
    return LocalHub(Postgres(f"postgresql://{rest}"), config.lease_seconds)


def after_crawl(hub: Hub, config: Config, run: int) -> list[OutputStatus]:
    """Deliver a run's outputs and apply retention. A remote hub does both by itself."""
    if config.url:
        return []
    from crawlerhub.hub import upkeep

    return upkeep.after_crawl(cast("LocalHub", hub), run, config.outputs)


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
        hub.publish(bundle)


def join_run(hub: ManagedHub, config: Config, task: str, params: Params) -> int:
    """The task's unfinished run, or a new one, seeded also with what waits in its Redis inlet."""
    if config.redis_url and not config.url:
        from crawlerhub.relay.inlet import Inlet

        Inlet(cast("LocalHub", hub), task, params).drain(config.redis_url)
    return hub.start(task, params)


def relayed(hub: ManagedHub, config: Config, run: int | None) -> Hub | None:
    """The hub as the worker for a run, or for any, reaches it through Redis, if that is on."""
    if not config.redis_url:
        return None
    from crawlerhub.relay.hubs import RelayedHub

    if run is None and not config.url:
        # Only a task that the hub knows has an inlet.
        for task in set(rule_folder(config).tasks()) - {known.task for known in hub.tasks()}:
            try:
                import_task(hub, config, task)
            except RuleError as error:
                logging.getLogger(__name__).error("%s is not loaded: %s", task, error)
    return RelayedHub(hub, config.redis_url, run)
