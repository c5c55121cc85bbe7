import json
import shutil

import pyarrow.parquet as pq

from crawlerhub.protocol.messages import Ask, Report, WorkerId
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


def test_a_run_that_has_not_ended_is_named(cli, project):
    project.rule("t", {"pages": {"page": {"fields": {"title": "h1"}}}})
    cli("add", "t", "http://a.test/", "--start")
    readers = [("export", "t"), ("changes", "t"), ("changes", "t", "--run", 1)]
    assert all("Run 1 has not ended" in cli(*reader).err for reader in readers)
    cli("stop", "t")
    assert not any(cli(*reader).err for reader in readers)


def test_export_takes_the_rules_types_and_the_options_of_csv(cli, project):
    fields = {"title": "h1", "day": {"css": "time", "as": "date"}}
    project.rule("t", {"pages": {"page": {"fields": fields}}})
    cli("add", "t", "http://a.test/", "--start")
    with project.hub() as hub:
        worker = WorkerId.here()
        [lease] = hub.lease(Ask(worker, 1)).leases
        hub.report(worker.id, [Report(lease.token, "done", items=[("k", {"title": "=茶"})])])
    assert cli("export", "t", "-o", "a.parquet").err == "Wrote 1 item to a.parquet.\n"
    assert pq.read_schema(project.folder / "a.parquet").field("day").type == "date32"
    table = cli("export", "t", "--format", "csv", "--bom", "--raw").out
    assert table.splitlines() == ["\ufefftitle,day,_url,_page", "=茶,,,"]
    assert "option of CSV" in cli("export", "t", "--bom", status=2).err
