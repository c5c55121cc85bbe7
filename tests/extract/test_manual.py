"""The examples in the manual's pages on extraction give what the manual says."""

import json
import re
import shlex
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from crawlerhub import plugins
from crawlerhub.demo import serving
from crawlerhub.extract import load_plugins
from crawlerhub.rules.expressions.syntax import NATIVE_FILTERS
from tests.extract.helpers import items_of, run

DOCS = Path(__file__).parents[2] / "docs"
WITH_EXAMPLES = ["values", "types", "tables", "formats", "expressions", "plugins"]


def blocks(name):
    return re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / name).read_text("utf-8"), re.S | re.M)


def examples(name):
    found = blocks(name)
    return [
        pytest.param(found[at - 1][1], text, found[at + 1][1], id=f"{name} {at}")
        for at, (language, text) in enumerate(found)
        if language == "yaml"
    ]


@pytest.fixture(scope="module")
def my_plugins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    (folder / "my_plugins.py").write_text(dict(blocks("plugins.md"))["python"])
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        load_plugins(["my_plugins"])
        yield


@pytest.mark.parametrize(
    ("page", "rule", "items"), [one for name in WITH_EXAMPLES for one in examples(f"{name}.md")]
)
def test_an_example_gives_the_items_shown(page, rule, items, my_plugins):
    assert items_of(run(YAML(typ="safe").load(rule), page, "")) == json.loads(items)


def test_every_built_in_cleaner_is_described():
    plugins.find("cleaner", "lower")
    built_in = {
        name
        for (kind, name), plugin in plugins.registry.items()
        if kind == "cleaner" and plugins.is_built_in(plugin.function)
    }
    section = (DOCS / "values.md").read_text("utf-8").partition("## Cleaners")[2]
    assert built_in <= set(re.findall(r"`\{?(\w+)", section))


def test_every_filter_is_described():
    plugins.known("filter", "json")
    ours = {name for kind, name in plugins.registry if kind == "filter"}
    named = set(re.findall(r"\w+", (DOCS / "expressions.md").read_text("utf-8")))
    assert {*ours, *NATIVE_FILTERS, "shift"} - named == set()


@pytest.mark.slow
def test_the_tutorial_works_from_start_to_end(project):
    with serving(port=0) as base:
        for language, written in blocks("tutorial.md"):
            text = written.replace("http://127.0.0.1:8765", base)
            if language == "yaml":
                project.rule("teas", text)
            for command, shown in re.findall(r"^\$ crawlerhub (.*)\n([^$]*)", text, re.M):
                result = project.cli(*shlex.split(command))
                pattern = ".*".join(map(re.escape, shown.strip().split("...")))
                assert re.search(pattern, result.out + result.err, re.S), result
    assert len(project.items("teas")) == 48
