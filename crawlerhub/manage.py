"""Renames and deletes a task in a hub of this process, with its rule file and its keys in Redis."""

from crawlerhub.config import Config
from crawlerhub.connect import rule_folder
from crawlerhub.hub.local import LocalHub
from crawlerhub.protocol.messages import Files, Params
from crawlerhub.relay import follow_task


def rename(hub: LocalHub, config: Config, task: str, name: str) -> Files:
    files = hub.rename(task, name, folder=rule_folder(config))
    follow_task(config.redis_url, task, name)
    return files


def delete(hub: LocalHub, config: Config, task: str, params: Params | None = None) -> Files:
    files = hub.delete(task, params, folder=rule_folder(config))
    if params is None:
        follow_task(config.redis_url, task, None)
    return files
