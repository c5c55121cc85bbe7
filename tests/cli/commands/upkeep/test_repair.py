import json
import re
import shlex
from pathlib import Path

import pytest

from crawlerhub.cli.commands.upkeep.repair import repair
from crawlerhub.demo import serving
from crawlerhub.rules import RuleFolder
from tests.programs import free_port
from tests.web.servers import served

ROOT = Path(__file__).parents[4]


def walk_through():
    """The manual's commands, each with the lines that it shows."""
    text = (ROOT / "docs/upkeep.md").read_text("utf-8").partition("## A redesign")[2]
    blocks = re.findall(r"```console\n(.*?)```", text.partition("\n## ")[0], re.S)
    steps = [step.splitlines() for block in blocks for step in block.split("$ crawlerhub ")[1:]]
    return [(shlex.split(command), shown) for command, *shown in steps]


@pytest.mark.slow
def test_the_walk_through_of_the_manual_holds(project):
    port = free_port()
    rule = (ROOT / "rules/shop.yaml").read_text("utf-8").replace("8765", str(port))
    path = project.rule("shop", rule)

    def follow(steps):
        for command, shown in steps:
            result = project.cli(*command)
            for line in shown:
                assert line.partition("...")[0].strip() in result.out + result.err

    first, second, *offline = walk_through()
    with serving(port):
        follow([first])
    good = project.items("shop")
    with serving(port, redesign=True):
        follow([second])
    assert len(json.loads(project.cli("status", "shop", "--json").out)["drift"]) == 3
    assert project.items("shop") == good
    follow(offline)
    assert [command[0] for command, _ in offline] == ["repair", "repair", "diff", "reextract"]
    assert project.items("shop") == good
    changed = set(path.read_text("utf-8").splitlines()) - set(rule.splitlines())
    assert {line.split()[0] for line in changed} == {"name:", "price:", "stock:"}


PIPELINE = """
class Shout:
    def process_item(self, item):
        return item | {"name": item["name"].upper()} if "size" in item else item

ITEM_PIPELINES = {Shout: 100}
"""


def test_the_commands_work_through_a_remote_hub_and_the_item_pipelines(project, site):
    def open_shop(template):
        for name in ("oak", "tin", "fern"):
            site[f"/{name}"] = template.format(name)

    fields = {"name": ".name", "note": ".note"}
    rule = {"start": [f"{site.url}/{name}" for name in ("oak", "tin", "fern")]}
    rule |= {"fetch": {"delay": 0}, "pages": {"page": {"fields": fields}}}
    project.settings(PIPELINE)
    path = project.rule("shop", rule)
    for template in ("<p class=name>{0}<p class=note>No {0}", "<p>Hi<p class=title>{0}<b>2</b>"):
        open_shop(template)
        project.crawl("shop")
    with project.hub() as hub, served(hub) as url:
        project.env["CRAWLERHUB_URL"] = url
        project.env["CRAWLERHUB_DB"] = "sqlite:///unused.db"
        assert "page.note: no safe answer" in project.cli("repair", "shop", "--apply").out
        path.write_text(path.read_text().replace('"note"', '"size": "b", "note"'))
        compared = json.loads(project.cli("diff", "shop", "--json").out)["fields"]
        assert {one["name"]: one["appeared"] for one in compared} == {"name": 3, "size": 3}
        project.cli("push", "shop")
        assert "page.note is filled in 0%" in project.cli("reextract", "shop").out
        assert "3 changed" in project.cli("accept", "shop").out
        got = {(i.data["name"], i.data["note"], i.data["size"]) for i in hub.items("shop")}
    assert got == {(name, None, "2") for name in ("OAK", "TIN", "FERN")}


def test_a_mended_carry_leads_to_a_run_and_not_to_accepting_the_loss(
    project, site, monkeypatch, capsys
):
    follow = {"each": "li", "css": "a", "to": "item", "carry": {"price": ".price"}}
    pages = {"list": {"follow": follow}, "item": {"fields": {"name": "h1"}}}
    project.rule("shop", {"start": site.url, "fetch": {"delay": 0}, "pages": pages})
    site["/1"], site["/2"] = "<h1>Oak</h1>", "<h1>Tin</h1>"
    for name in ("price", "cost"):
        site["/"] = "".join(f"<li><a href=/{n}>See</a><b class={name}>${n}.50</b>" for n in (1, 2))
        project.crawl("shop")
    monkeypatch.chdir(project.folder)
    monkeypatch.setattr("os.environ", project.env)
    repair("shop", apply=True)
    assert capsys.readouterr().out.endswith("crawlerhub run shop\n")
    with project.hub() as hub:
        hub.publish(RuleFolder(project.folder / "rules").read("shop"))
    repair("shop")
    assert capsys.readouterr().out.endswith("To end the alarm: crawlerhub run shop\n")
