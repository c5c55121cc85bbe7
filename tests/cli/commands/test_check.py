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
