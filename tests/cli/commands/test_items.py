import json
import shutil

from tests.sites import page


def test_exports_and_changes_follow_the_runs_with_no_rule_file(cli, task, project, site):
    site["/"] = [page("home", "/old"), page("=new home", "/new")]
    site["/old"], site["/new"] = page("old"), page("new")
    project.cli("run", "t")
    project.cli("run", "t")
    shutil.rmtree(project.folder / "rules")

    def lines(*arguments):
        return [json.loads(line) for line in cli(*arguments).out.splitlines()]

    assert {item["title"] for item in lines("export", "t")} == {"=new home", "new"}
    assert {item["title"] for item in lines("export", "t", "--run", 1)} == {"home", "old"}
    assert cli("export", "t", "-o", "out/a.csv").err == "Wrote 2 items to out/a.csv.\n"
    table = (project.folder / "out/a.csv").read_text().splitlines()
    assert table[:2] == ["title,_url,_page", f"'=new home,{site.url}/,page"]
    assert cli("export", "t", "--format", "csv").out.splitlines() == table

    changes = {change["change"]: change for change in lines("changes", "t")}
    assert {kind: change["item"]["title"] for kind, change in changes.items()} == {
        "added": "new",
        "changed": "=new home",
        "removed": "old",
    }
    assert changes["changed"]["before"]["title"] == "home"
    assert [change["change"] for change in lines("changes", "t", "--run", 1)] == ["added"] * 2
    assert "9" in cli("export", "t", "--run", 9, status=2).err
