"""A worker that has not been upgraded works for this hub."""

import subprocess
from pathlib import Path

import pytest

from tests.programs import need
from tests.released.hubs import Api, exported, status, use_release

RELEASE = "bd4ea6b"

# A shallow clone lacks the commit, so only `make test-released-worker` runs this.
pytestmark = pytest.mark.released_worker


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder, root = tmp_path_factory.mktemp("release"), Path(__file__).parents[2]
    archive = subprocess.check_output([need("git"), "archive", RELEASE, "crawlerhub"], cwd=root)
    subprocess.run([need("tar"), "-x"], input=archive, cwd=folder, check=True)
    # The release's own metadata hides this version's, whose entry points name newer modules.
    (metadata := folder / "crawlerhub-0.1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: crawlerhub\nVersion: 0.1.0\n")
    return folder


def test_the_released_worker_finishes_a_run_and_makes_a_whole_one(data, project, world, checkout):
    env = use_release(project, checkout) | {"CRAWLERHUB_URL": Api(project).url}
    unfinished = status(project, "shop")["run"]

    project.crawl("shop", env=env)
    assert exported(project) == world.shop_items()

    world.week = 4
    project.crawl("shop", env=env)
    assert exported(project) == world.shop_items()
    shop = status(project, "shop")
    assert (shop["run"], shop["state"]) == (unfinished + 1, "finished")
