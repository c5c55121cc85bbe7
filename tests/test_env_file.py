import os
from pathlib import Path
from unittest.mock import patch

import pyarrow.parquet as pq
import pytest

from crawlerhub.cli.connect import configuration, setting
from crawlerhub.errors import UsageError
from tests.sites import page


@pytest.fixture
def folder(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    with patch.dict(os.environ, project.env, clear=True):
        yield project.folder


def test_the_file_is_weaker_than_the_environment_and_stronger_than_the_project(folder):
    names = ("URL", "TOKEN", "WORKER_TOKEN", "SECRET_A", "SECRET_B")
    (folder / ".env").write_text("".join(f"CRAWLERHUB_{name}=file\n" for name in names))
    os.environ.update(CRAWLERHUB_TOKEN="shell", CRAWLERHUB_SECRET_A="shell")
    config = configuration({"CRAWLERHUB_WORKER_TOKEN": "option"})
    assert (config.url, config.token, config.worker_token) == ("file", "shell", "option")
    assert [os.environ[f"CRAWLERHUB_SECRET_{name}"] for name in "AB"] == ["shell", "file"]
    os.environ["CRAWLERHUB_URL"] = ""
    assert configuration().url is None
    (folder / ".env").write_text("CRAWLERHUB_REDIS_ITEMS=5\nCRAWLERHUB_RUN=\n")
    assert (setting("CRAWLERHUB_REDIS_ITEMS"), setting("CRAWLERHUB_RUN")) == ("5", 0)


def test_only_secrets_enter_the_environment(folder):
    (folder / ".env").write_bytes(
        b"HTTP_PROXY=x\nREDIS_URL=y\nnot ours: \xe9\nCRAWLERHUB_SECRET_A=z"
    )
    before = dict(os.environ)
    assert configuration().redis_url == "y"
    assert os.environ == before | {"CRAWLERHUB_SECRET_A": "z"}


def test_the_file_and_its_relative_paths_are_beside_the_rules_folder(folder, project):
    project.write(".env", "CRAWLERHUB_TOKEN=here")
    project.write("other/.env", "CRAWLERHUB_DB=sqlite:///a.db\nCRAWLERHUB_OUTPUTS=out")
    config = configuration({"CRAWLERHUB_RULES": "other/rules/"})
    assert (config.token, config.sqlite_path) == (None, folder / "other/a.db")
    assert Path(config.outputs) == folder / "other/out"


def test_a_subfolder_of_a_project_has_the_projects_file(folder, project, monkeypatch):
    project.write(".env", "CRAWLERHUB_TOKEN=ours")
    monkeypatch.chdir(project.write("rules/bases/a.yaml", "").parent)
    assert configuration().token == "ours"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("written", "value"),
    [("pa$$${x}#é", "pa$$${x}#é"), ("'a #b' # note", "a #b"), ('"a\r\nb"', "a\nb")],
)
def test_values_are_taken_as_written(folder, encoding, written, value):
    text = f"export CRAWLERHUB_SECRET_A = {written}\r\n# CRAWLERHUB_SECRET_A=old\r\n"
    (folder / ".env").write_bytes(text.encode(encoding))
    configuration()
    assert os.environ["CRAWLERHUB_SECRET_A"] == value


@pytest.mark.parametrize(
    "line",
    [
        b"CRAWLERHUB_TOKEN: hunter2",
        b"CRAWLERHUB_TOKEN:hunter2",
        b'CRAWLERHUB_TOKEN="hunter2',
        b"set CRAWLERHUB_TOKEN=hunter2",
        b"CRAWLERHUB_TOKEN=hunter2\xe9",
    ],
)
def test_a_bad_line_is_named_and_not_shown(folder, line):
    (folder / ".env").write_bytes(b"A=1\n\n" + line)
    with pytest.raises(UsageError, match=r"\.env:3: ") as raised:
        configuration()
    assert "hunter2" not in str(raised.value)


@pytest.mark.slow
def test_a_secret_that_the_locale_cannot_hold_is_named(project):
    project.write(".env", "CRAWLERHUB_SECRET_A=é")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0"}
    assert "CRAWLERHUB_SECRET_A" in project.cli("status", status=2, env=ascii_only).err


def test_a_virtualenv_of_that_name_is_no_error(folder, caplog):
    (folder / ".env").mkdir()
    assert configuration().url is None
    assert not caplog.messages


def test_the_generic_spider_reads_the_file_and_other_spiders_do_not(project, site):
    site["/"] = page("home")
    fields = {"title": "h1", "day": {"css": "time", "as": "date"}}
    rule = {"start": f"{site.url}/?key=${{secret.KEY}}", "pages": {"p": {"fields": fields}}}
    project.rule("t", rule)
    project.write(".env", "CRAWLERHUB_DB=sqlite:///file.db\nCRAWLERHUB_SECRET_KEY=k\nREDIS_URL=")
    project.settings("CRAWLERHUB_DB = 'sqlite:///mine.db'\nSPIDER_MODULES = ['other']")
    project.write(
        "other.py",
        """
        import os, scrapy

        class Other(scrapy.Spider):
            name = "other"

            def closed(self, reason):
                print(self.settings["CRAWLERHUB_DB"], "CRAWLERHUB_SECRET_KEY" in os.environ)
        """,
    )
    other = project.start("scrapy", "crawl", "other", "-s", "TELNETCONSOLE_ENABLED=0")
    project.crawl("t", "-O", "a.parquet")
    assert [hit.query for hit in site.hits()] == [{"key": "k"}]
    assert [path.name for path in project.folder.glob("*.db")] == ["file.db"]
    assert pq.read_schema(project.folder / "a.parquet").field("day").type == "date32"
    assert other.wait().out == "sqlite:///mine.db False\n"
