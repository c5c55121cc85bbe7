import os
from contextlib import closing
from unittest.mock import patch

import pytest

from tests.cluster.servers import Served
from tests.sites import page


@pytest.fixture(autouse=True)
def in_project(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    with patch.dict(os.environ, project.env, clear=True):
        yield


@pytest.fixture
def rule(project, site):
    """The rule of the task `t`, which takes each page's title and follows its links."""
    site["/"], site["/a"] = page("home", "/a"), page("a")
    rule = {
        "params": {"path": "/"},
        "start": site.url + "${path}",
        "fetch": {"delay": 0, "retries": 0},
        "pages": {"page": {"fields": {"title": "h1"}, "follow": "a"}},
    }
    project.rule("t", rule)
    return rule


@pytest.fixture
def served(project):
    """Not started yet."""
    with closing(Served(project)) as hub:
        yield hub
