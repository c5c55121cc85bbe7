import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent


@pytest.fixture
def source(tmp_path):
    """A copy to build in, since setuptools leaves files behind."""
    copy = tmp_path / "source"
    for folder in ("crawlerhub", "rules"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.mark.slow
def test_the_egg_holds_every_file_and_its_rules_load_while_zipped(source, tmp_path):
    wanted = {
        path.relative_to(source).as_posix() for path in source.glob("*/**/*") if path.is_file()
    }
    wanted = {f"crawlerhub/packaged_{p}" if p.startswith("rules/") else p for p in wanted}
    subprocess.run([sys.executable, "setup.py", "-q", "bdist_egg"], cwd=source, check=True)
    [egg] = source.glob("dist/*.egg")
    with zipfile.ZipFile(egg) as archive:
        assert wanted - set(archive.namelist()) == set()

    script = """
from importlib.resources import files
from crawlerhub.rules import RuleFolder, load
rules = files("crawlerhub.packaged_rules")
print(rules, load(RuleFolder(rules).read("shop")).task)
"""
    environment = {**os.environ, "PYTHONPATH": str(egg)}
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert said.decode().split() == [f"{egg}/crawlerhub/packaged_rules/", "shop"]


@pytest.mark.slow
def test_the_demo_runs_from_an_installed_wheel(source, project, tmp_path):
    target = tmp_path / "installed"
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    installed = project.start("pip", "install", *offline, "--target", target, source).wait()
    assert installed.status == 0, installed.err
    with (target / "crawlerhub" / "__init__.py").open("a") as file:
        file.write("print('from the wheel')\n")
    said = project.cli("demo", env={"PYTHONPATH": str(target)}).out
    assert "from the wheel" in said
    assert "10 of 48 items" in said


def test_requirements_pin_all_that_pyproject_asks_for():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    versions = {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    unmet = [
        str(asked)
        for asked in (Requirement(line) for group in groups for line in group)
        if not (version := versions.get(canonicalize_name(asked.name)))
        or version not in asked.specifier
    ]
    assert not unmet, "run `make requirements`"
