"""The quick tier leaves slow tests out, and fails those that hide among the quick ones."""

import re
from pathlib import Path

import pytest

SAMPLES = """
import socket, subprocess, sys, pytest

@pytest.fixture(scope="session")
def listener():
    with socket.create_server(("127.0.0.1", 0)):
        yield

@pytest.fixture
def sites(listener): ...

def test_plain(): ...
def test_listens(listener): ...
def test_starts_a_program(): subprocess.run([sys.executable, "-c", ""])
def test_with_a_slow_fixture(sites): ...
@pytest.mark.slow
def test_marked(): subprocess.run([sys.executable, "-c", ""])
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tier", "run", "refused"),
    [
        ("not slow", {"plain", "listens", "starts_a_program"}, {"listens", "starts_a_program"}),
        ("slow", {"with_a_slow_fixture", "marked"}, set()),
    ],
)
def test_only_slow_tests_may_start_a_server_or_a_program(project, tier, run, refused):
    project.write("test_samples.py", SAMPLES)
    env = {"PYTHONPATH": str(Path(__file__).parents[1]), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    out = project.start("pytest", "-p", "tests.tiers", "-m", tier, "-rA", env=env).wait().out
    assert set(re.findall(r"(?m)^PASSED \S+::test_(\w+)", out)) == run
    assert set(re.findall(r"(?m)^ERROR \S+::test_(\w+)", out)) == refused
