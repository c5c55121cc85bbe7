"""The settings that say where the hub, the rules and Redis are."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from crawlerhub.errors import UsageError

SQLITE = "sqlite:///"


@dataclass(frozen=True)
class Config:
    rules: str = "rules"
    db: str = field(default=f"{SQLITE}.crawlerhub/hub.db", repr=False)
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
        # scrapyd sets SCRAPY_PROJECT, and its working folder is to be used as it is.
        if any(map(Path.exists, here)) or "SCRAPY_PROJECT" in os.environ:
            return self
        root = next((up for up in Path.cwd().parents if (up / "scrapy.cfg").is_file()), None)
        if root is None or not (root / self.rules).is_dir():
            return self
        return self.within(root)

    def within(self, folder: Path) -> "Config":
        """With its relative paths starting in a folder."""
        return replace(
            self,
            rules=anchored("CRAWLERHUB_RULES", self.rules, folder),
            db=anchored("CRAWLERHUB_DB", self.db, folder),
            outputs=anchored("CRAWLERHUB_OUTPUTS", self.outputs, folder),
        )

    @property
    def sqlite_path(self) -> Path | None:
        if not self.db.startswith(SQLITE):
            return None
        return Path(self.db.removeprefix(SQLITE)).expanduser()


def anchored(name: str, value: str, folder: Path) -> str:
    """A setting's value. If that is a relative path, it starts in the folder."""
    if name in ("CRAWLERHUB_RULES", "CRAWLERHUB_OUTPUTS"):
        return str(folder / Path(value).expanduser())
    if name == "CRAWLERHUB_DB" and value.startswith(SQLITE):
        return f"{SQLITE}{folder / Path(value.removeprefix(SQLITE)).expanduser()}"
    return value


def _lease_seconds(value: Any) -> float:
    try:
        seconds = float(value)
    except ValueError:
        seconds = math.nan
    if not 1 <= seconds <= 86_400:
        raise UsageError(f"CRAWLERHUB_LEASE_SECONDS must be from 1 to 86400, not {value!r}.")
    return seconds
