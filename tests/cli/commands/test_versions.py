import json


def test_a_broken_rule_file_stops_only_its_own_push(cli, task, project):
    project.rule("broken", "pages:\n  p:\n    feilds: {title: h1}\n")
    result = cli("push", status=2)
    assert result.out == "t: version 1\n"
    assert "broken.yaml:3" in result.err


def test_a_rollback_holds_while_the_file_is_unchanged(cli, project):
    for selector in ("h1", "h2"):
        project.rule("t", {"start": "http://127.0.0.1:1/", "pages": {"p": {"each": selector}}})
        cli("push", "t")
    assert "version 3" in cli("rollback", "t").out
    cli("start", "t")

    versions = json.loads(cli("history", "t", "--json").out)
    assert [(v["number"], v["origin"]) for v in versions if v["current"]] == [(3, "rollback")]
    assert cli("history", "t").out.count("current") == 1
    with project.hub() as hub:
        assert "h1" in hub.bundle("t").files["t.yaml"]


def test_history_tells_of_a_rollback_that_the_file_has_replaced(cli, project):
    rule = "start: http://127.0.0.1:1/\npages: {p: {each: %s}}\n"
    for selector in ("h1", "h2"):
        project.rule("t", rule % selector)
        cli("push", "t")
    assert "its next edit or push replaces this rollback" in cli("rollback", "t").err
    project.rule("t", rule % "h2" + "# touched\n")
    cli("start", "t")
    result = cli("history", "t")
    assert result.out.splitlines()[1].endswith("current, undid a rollback")
    assert result.err.endswith("crawlerhub rollback t 3\n")
