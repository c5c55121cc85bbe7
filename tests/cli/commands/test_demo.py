import re
from urllib.request import urlopen

import pytest

from tests.programs import wait_for

pytestmark = pytest.mark.slow


def test_the_demo_shows_items_and_touches_nothing_of_the_users(project):
    project.settings("raise SystemExit('the user\\'s settings were read')")
    before = set(project.folder.rglob("*"))
    result = project.cli("demo", env={"CRAWLERHUB_DB": f"sqlite:///{project.folder}/mine.db"})
    assert re.search(r"Study +S-1044 +Bamboo Bookend +12\.0 +3\b", result.out)
    assert "10 of 48 items" in result.out
    assert set(project.folder.rglob("*")) == before


def test_the_shop_stays_up_until_ctrl_c_and_its_port_is_not_shared(cli, project):
    shop = project.start("crawlerhub", "demo", "--serve", "--port", "0", "--redesign")
    base, port = wait_for(lambda: re.search(r"(http://127.0.0.1:(\d+))/", shop.out)).groups()
    with urlopen(f"{base}/product/oak-lamp") as reply:
        assert b'<h2 class="item-title">Oak Lamp</h2>' in reply.read()
    assert "Choose another with --port" in cli("demo", "--serve", "--port", port, status=2).err
    result = shop.stop()
    assert (result.status, result.err) == (0, "")
