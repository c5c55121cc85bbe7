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
