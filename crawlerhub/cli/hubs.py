"""How a command finds and opens its hub."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from crawlerhub.errors import NotFoundError

if TYPE_CHECKING:
    from crawlerhub.connect import Config
    from crawlerhub.protocol import ManagedHub


def configuration() -> "Config":
    from crawlerhub.connect import Config

    return Config.read()


@contextmanager
def existing_hub() -> Iterator["ManagedHub"]:
    """The hub as it stands. No rule file is read, and no database is created."""
    from crawlerhub.connect import open_hub

    with closing(open_hub(configuration(), create=False)) as hub:
        yield hub


@contextmanager
def hub_with(task: str) -> Iterator["ManagedHub"]:
    """The hub, once it has the task's rule file. A task that it knows needs no file."""
    from crawlerhub.connect import import_task, open_hub

    config = configuration()
    with closing(open_hub(config)) as hub:
        try:
            import_task(hub, config, task)
        except NotFoundError:
            if task not in (status.task for status in hub.tasks()):
                raise
        yield hub
