"""Commands that keep a rule working: reextract and repair."""

from typing import TYPE_CHECKING, Annotated

import typer

from crawlerhub.cli.commands.run import quiet
from crawlerhub.cli.connect import configuration, existing_hub
from crawlerhub.cli.datasets import (
    named_dataset,
    status_with_pages,
)
from crawlerhub.cli.options import AsJson, Default, ParamOptions, SettingOptions, Task, parse_params
from crawlerhub.cli.output import brief, say, say_json, warn
from crawlerhub.errors import NotFoundError

if TYPE_CHECKING:
    from crawlerhub.learn.repair.findings import Finding
    from crawlerhub.protocol.calls import ManagedHub
    from crawlerhub.protocol.drift import Alarm
    from crawlerhub.protocol.messages import Status
    from crawlerhub.rules import Bundle, Rule


def reextract(
    task: Task,
    params: ParamOptions = None,
    default: Default = False,
    settings: SettingOptions = None,
) -> None:
    """Apply the current rules to the stored pages and update their items. Nothing is fetched."""
    from crawlerhub.crawl.run.reextract import reextract as apply
    from crawlerhub.extract import RuleExtractor
    from crawlerhub.rules import load
    from crawlerhub.text import counted, summarise

    overrides = parse_params(settings, "-s") or {}
    with existing_hub() as hub:
        status = status_with_pages(hub, task, named_dataset(params, default))
        if (bundle := _rule_file(task)) is not None:
            RuleExtractor(load(bundle, status.params))
            _publish(hub, bundle)
        result = apply(hub, task, status.params, quiet(overrides) | overrides)
        rule = load(hub.bundle(task), status.params)
    run = result.run
    print(summarise(run))
    read = counted(run.urls["done"] + run.urls["failed"], "stored page")
    were = "was" if result.not_stored == 1 else "were"
    say(f"Re-extracted {read}; {counted(result.not_stored, 'page')} {were} not stored.")
    if result.not_stored:
        say("The next run brings the rest up to date. With `archive: all`, every page is stored.")
    if any(_is_carried(alarm, rule) for alarm in run.alarms):
        say(f"A fixed `carry` reaches the items only in a run: crawlerhub run {task}")
    if status.run and status.run.alarms and not run.alarms:
        say("The values are back, and the alarm is over.")
    raise typer.Exit(int(run.state == "failed"))


def _publish(hub: "ManagedHub", bundle: "Bundle") -> None:
    """Publish the file to a local hub. As in a crawl, only `push` changes a remote hub's rules."""
    from crawlerhub.connect import import_task

    if not (config := configuration()).url:
        import_task(hub, config, bundle.task)
    elif bundle != hub.bundle(bundle.task):
        warn(f"{bundle.main} differs from the hub's rules, which are the ones used.")
        warn(f"To use the file, first run: crawlerhub push {bundle.task}")


def repair(
    task: Task,
    params: ParamOptions = None,
    default: Default = False,
    apply: Annotated[bool, typer.Option("--apply", help="Edit the rule file.")] = False,
    as_json: AsJson = False,
) -> None:
    """Propose new selectors for the fields, rows and links that broke."""
    from crawlerhub.connect import rule_folder
    from crawlerhub.learn.repair.apply import apply_findings
    from crawlerhub.learn.repair.propose import repair as examine
    from crawlerhub.protocol.calls import all_stored
    from crawlerhub.rules import load

    with existing_hub() as hub:
        status = status_with_pages(hub, task, named_dataset(params, default))
        folder = rule_folder(configuration())
        bundle = folder.read(task) if apply else _rule_file(task) or hub.bundle(task)
        rule = load(bundle, status.params)
        findings = examine(rule, all_stored(hub, task, status.params))
        is_edited = bundle != hub.bundle(task)
    if as_json:
        say_json([vars(finding) for finding in findings])
    else:
        _show_findings(findings, status, rule, is_edited)
    fixes = [finding for finding in findings if finding.new is not None]
    tell = warn if as_json else say
    if fixes and apply:
        from crawlerhub.rules.files.folder import rewrite

        edited = apply_findings(bundle, fixes)
        load(edited, status.params)
        path = rewrite(folder, edited)
        tell(f"Edited {path}. See the effect with: crawlerhub diff {task}")
        push = f"crawlerhub push {task} && " * bool(configuration().url)
        # A fixed link needs a run, because re-extraction follows no links and carries no values.
        command = "run" if any(one.path[2] in ("follow", "next") for one in fixes) else "reextract"
        tell(f"Then bring the items up to date with: {push}crawlerhub {command} {task}")
    elif fixes:
        tell(f"Nothing has been changed. To edit the rule file: crawlerhub repair {task} --apply")


def _show_findings(
    findings: "list[Finding]", status: "Status", rule: "Rule", is_edited: bool
) -> None:
    from crawlerhub.rules.yaml.writer import flow

    for finding in findings:
        if finding.new is None:
            say(f"{finding.name}: no safe answer: {finding.evidence}.")
        else:
            say(f"{finding.name}: {finding.evidence}")
            say(f"  - {flow(finding.old)}")
            say(f"  + {flow(finding.new)}")
        for url, value in finding.examples:
            say(f"    {brief(value)}  {url}")
        say("")
    task, alarms = status.task, status.run.alarms if status.run else []
    # An edited file may already fix what raised an alarm, so then no alarm counts as unexplained.
    unexplained = [] if is_edited else [one for one in alarms if not _explains(findings, one)]
    unexplained = [one for one in unexplained if not _is_carried(one, rule)]
    for alarm in unexplained:
        say(f"{alarm}: no safe answer: the stored pages do not show where it has gone.")
    if any(alarm.is_removal for alarm in unexplained):
        say(f"If an edit is the cause, find it and roll it back: crawlerhub history {task}")
    elif unexplained:
        say("If they are all new, another run stores some whose last good values are known.")
    if unexplained or any(finding.new is None for finding in findings):
        say(f"Fix the rest by hand. If it has really gone from the site: crawlerhub accept {task}")
    elif not findings and alarms:
        needs_run = any(one.is_removal or _is_carried(one, rule) for one in alarms)
        command = "run" if needs_run else "reextract"
        say(f"Nothing more to fix. To end the alarm: crawlerhub {command} {task}")
    elif not findings:
        say(f"{task}: nothing is broken on the stored pages.")


def _is_carried(alarm: "Alarm", rule: "Rule") -> bool:
    """Whether the alarm is about a carried value, which only a run can bring to the items."""
    from crawlerhub.rules.schema.models import Follow

    own = rule.pages[alarm.page].fields if alarm.page in rule.pages else {}
    links = (link for page in rule.pages.values() for link in page.follow)
    carried = {name for link in links if isinstance(link, Follow) for name in link.carry}
    return alarm.kind == "field" and alarm.measure in carried - own.keys()


def _explains(findings: "list[Finding]", alarm: "Alarm") -> bool:
    if alarm.is_removal:
        return bool(findings)
    if alarm.kind == "field":
        return any(finding.path[-1] in (alarm.measure, "each") for finding in findings)
    return any(finding.path[1] == alarm.page for finding in findings)


def _rule_file(task: str) -> "Bundle | None":
    from crawlerhub.connect import rule_folder

    try:
        return rule_folder(configuration()).read(task)
    except NotFoundError:
        return None
