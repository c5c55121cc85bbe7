import json

import pytest

GOOD = "pages: {p: {fields: {title: h1}}}\n"


@pytest.fixture
def rules(project):
    folder = project.folder / "rules"
    folder.mkdir(exist_ok=True)
    return folder


def test_check_reports_every_broken_file_and_the_good_ones(cli, rules):
    (rules / "a.yaml").write_text("pages:\n  p:\n    feilds: {}\n")
    (rules / "b.yaml").write_text(GOOD)
    (rules / "c.yaml").write_text("pages:\n  p:\n    extractor: missing\n")
    (rules / "d.yaml").write_text("pages:\n  p:\n    xslt: <unclosed>\n")
    result = cli("check", status=2)
    assert result.out == "b: ok\n"
    places = [line.split(": ")[1] for line in result.err.splitlines()]
    assert places == ["a.yaml:3", "c.yaml:3", "d.yaml:3"]
    assert cli("check", "b", "rules/b.yaml").out == "b: ok\nb: ok\n"


def test_check_knows_the_output_plugins(cli, rules):
    (rules / "t.yaml").write_text(f"{GOOD}outputs:\n  - plugin: missing\n")
    assert "t.yaml:3: There is no output named 'missing'" in cli("check", status=2).err


def test_check_lists_the_lines_that_a_start_file_loses(cli, rules):
    (rules / "t.yaml").write_text(f"start: {{file: u.txt}}\n{GOOD}")
    (rules / "u.txt").write_text("http://a.test/\nb.test/x\n")
    assert cli("check").err == "warning: u.txt:2: left out 'b.test/x': no http:// or https://\n"


def test_check_with_nothing_to_check_fails(cli):
    assert "crawlerhub new" in cli("check", status=2).err


def test_new_writes_a_valid_starter_and_the_schema_that_it_names(cli, rules, site):
    cli("new", "商店", f"{site.url}/{{1..2}}?q=${{x}} #a: b")
    first_line = (rules / "商店.yaml").read_text(encoding="utf-8").splitlines()[0]
    named = rules / first_line.partition("$schema=")[2]
    assert json.loads(named.read_text()) == json.loads(cli("schema").out)
    assert cli("check").out == "商店: ok\n"
    assert site.log == []


@pytest.mark.parametrize(
    ("task", "url", "told"),
    [
        ("old", "http://a.test/", "exists already"),
        ("../up", "http://a.test/", "cannot name a task"),
        ("_base", "http://a.test/", "cannot name a task"),
        ("t", "a.test", "no http:// or https://"),
    ],
)
def test_new_refuses_and_writes_nothing(cli, rules, task, url, told):
    (rules / "old.yml").write_text(GOOD)
    assert told in cli("new", task, url, status=2).err
    assert {path.name: path.read_text() for path in rules.iterdir()} == {"old.yml": GOOD}


def test_check_lists_the_secrets_that_a_rule_needs_and_those_not_set(cli, rules, monkeypatch):
    (rules / "_base.yaml").write_text("fetch: {headers: {X-Key: '${secret.KEY}'}}\n")
    (rules / "t.yaml").write_text(
        f"extends: _base\nstart: http://a.test/?k=${{secret.KEY}}&b=$${{secret.ESCAPED}}\n{GOOD}"
        "outputs: {webhook: '${secret.HOOK}'}  # ${secret.COMMENT}\n"
    )
    monkeypatch.setenv("CRAWLERHUB_SECRET_KEY", "hunter2")
    result = cli("check")
    assert result.out == "t: ok\n"
    assert result.err.splitlines() == [
        "warning: t needs the secret HOOK: CRAWLERHUB_SECRET_HOOK is not set here",
        "note: t needs the secret KEY: CRAWLERHUB_SECRET_KEY is set",
    ]


def test_check_mentions_rule_files_in_subfolders_that_nothing_uses(cli, project):
    project.rule("t", "extends: bases/shop")
    project.rule("bases/shop", "extends: deep/all")
    project.rule("bases/deep/all", GOOD)
    project.rule("news/daily", GOOD)
    project.rule("news/broken", "pages: [")
    project.rule("_attic/old", GOOD)
    project.write("rules/lists/data.json", '{"cities": []}')
    project.write("rules/fixtures/t/page.json", '{"params": {}}')
    result = cli("check")
    assert result.out == "t: ok\n"
    mentioned = [line.split(": ")[1] for line in result.err.splitlines()]
    assert mentioned == ["news/broken.yaml", "news/daily.yaml"]
    assert not cli("check", "t").err


def test_check_does_not_call_the_base_of_a_broken_task_unused(cli, project):
    project.rule("t", "extends: bases/shop\npages: [")
    project.rule("bases/shop", GOOD)
    assert "bases/shop.yaml" not in cli("check", status=2).err


def test_check_mentions_subfolders_when_there_is_no_task(cli, project):
    project.rule("news/daily", GOOD)
    assert "news/daily.yaml: no task extends this file" in cli("check", status=2).err
