"""The rule reference and the JSON Schema agree with the loader."""

import re
from pathlib import Path

import jsonschema_rs
import pytest

from crawlerhub.rules.schema import models
from crawlerhub.rules.schema.json_schema import json_schema
from crawlerhub.rules.yaml.reader import parse
from tests.rules.helpers import rule

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```yaml\n(.*?)```", MANUAL, re.S)
EXAMPLES += re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/outputs.md").read_text("utf-8"), re.S)
FILES = {
    "urls.csv": "https://homes.example.com/1",
    "_shop.yaml": next(text for text in EXAMPLES if text.startswith("# rules/_shop.yaml")),
}
SHORT_FORMS = """
params: {n: 1}
scope: {max_pages: '${n}', deny: x}
fetch: {delay: 2s, robots: no, headers: {DNT: 1}, render: {scroll: 3}}
pages: {bare: null, p: {revisit: 7d, key: a, fields: {a: {label: 2024, clean: lower}}}}
"""


@pytest.fixture(scope="module")
def editor():
    return jsonschema_rs.validator_for(json_schema())


@pytest.mark.parametrize("text", [*EXAMPLES, SHORT_FORMS], ids=range(len(EXAMPLES) + 1))
def test_an_example_loads_and_fits_the_schema(editor, text):
    assert rule(text, files=FILES).pages
    editor.validate(parse(text, "t.yaml").data())


@pytest.mark.parametrize("path", sorted(ROOT.glob("rules/*.yaml")), ids=lambda path: path.name)
def test_a_shipped_rule_fits_the_schema(editor, path):
    editor.validate(parse(path.read_text(encoding="utf-8"), path.name).data())


@pytest.mark.parametrize(
    "text",
    [
        "strat: x",
        "pages: {p: {fields: {a: {as: text}}}}",
        "fetch: {retries: often}",
        "fetch: {concurrency: 0}",
        "start: [[x]]",
    ],
)
def test_the_schema_refuses_what_the_loader_does(editor, text):
    assert not editor.is_valid(parse(text, "t.yaml").data())


@pytest.mark.parametrize("name", ["RuleFile", "PageType", "Start", "Scope", "Follow", "Next"])
def test_the_manual_names_every_key(name):
    keys = set(getattr(models, name).keys_in_file()) - set(models.Value.keys_in_file())
    assert {key for key in keys if f"`{key}`" not in MANUAL} == set()
