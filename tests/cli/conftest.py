import io
import os
import sys

import pytest

from crawlerhub.cli import main
from tests.projects import Result


@pytest.fixture
def cli(project, monkeypatch, capsys):
    """Runs a command in this process, which is quick. A command that crawls needs its own."""
    monkeypatch.chdir(project.folder)
    for name in os.environ.keys() - project.env.keys():
        monkeypatch.delenv(name)

    def run(*arguments, status=0, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["crawlerhub", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main()
        result = Result(stop.value.code, *capsys.readouterr())
        assert result.status == status, result.err
        return result

    return run


@pytest.fixture
def task(project, site):
    """The task `t`, which takes each page's title and follows its links."""
    project.rule(
        "t",
        {
            "params": {"path": "/"},
            "start": site.url + "${path}",
            "fetch": {"delay": 0, "retries": 0},
            "pages": {"page": {"fields": {"title": "h1"}, "follow": "a"}},
        },
    )


@pytest.fixture
def tagged(project):
    """The tasks a and b with the tag `news`, and c with none. Nothing answers at their URLs."""
    for name, tags in {"a": "news", "b": ["news", "daily"], "c": []}.items():
        rule = {"tags": tags, "params": {"path": "/"}, "start": f"http://{name}.test${{path}}"}
        project.rule(name, rule | {"pages": {"page": {"fields": {"title": "h1"}}}})
