"""A project whose hub holds the data that a release made."""

import shutil
from pathlib import Path

import pytest

from tests.released.hubs import kind_of, restore
from tests.released.world import World

FORMATS = sorted(Path(__file__).parent.glob("format_*"))


@pytest.fixture
def world(project, site):
    """The sites as they were when the release's worker was killed."""
    world = World(site, week=3)
    project.env |= world.env
    return world


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def data(request, project, world, database_url):
    """Restores the dump and the rule files, and gives the folder of that database's data."""
    folder = request.param / kind_of(database_url)
    restore(folder / "dump.sql", database_url)
    shutil.copytree(request.param / "rules", project.folder / "rules")
    project.env["CRAWLERHUB_DB"] = database_url
    return folder
