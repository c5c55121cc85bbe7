"""schemathesis sends what the API's description allows, and what it forbids."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

from crawlerhub.config import Config
from crawlerhub.connect import open_local_hub
from crawlerhub.protocol import http
from crawlerhub.protocol.calls import ROUTES
from tests.hub.driver import Clock, Driver, bundle, done, product
from tests.web.servers import served

# Mostly a real task and run, so that requests get past the first lookup.
CONFIG = """
[dictionaries]
tasks = { values = ["shop"] }
runs = { values = [1, 2] }
[parameters]
"path.task" = { dictionary = "tasks", probability = 0.8 }
"path.run" = { dictionary = "runs", probability = 0.8 }
# These would take the task away from all later requests.
[[operations]]
include-operation-id = ["rename", "delete"]
parameters = { "path.task" = "spare" }
"""
CHECKS = "not_a_server_error,status_code_conformance"


def test_schemathesis_finds_no_server_error(postgres, tmp_path, monkeypatch):
    """On PostgreSQL, which refuses more values than SQLite does."""
    monkeypatch.setattr(http, "MAX_WAIT", 0)
    monkeypatch.chdir(tmp_path)  # The hub renames and deletes files in ./rules.
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    with closing(open_local_hub(Config(db=postgres.new_database()))) as hub, served(hub) as url:
        Driver(hub, Clock()).crawl({"/": done("/1"), "/1": product("one")})
        hub.start("shop")
        hub.publish(bundle("spare"))
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json"]
        command += ["--checks", CHECKS, "--phases", "fuzzing"]
        command += ["--seed", "1", "--max-examples", "12"]
        found = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert found.returncode == 0, found.stdout + found.stderr
    assert f"Tested: {len(ROUTES) + 3}" in found.stdout
