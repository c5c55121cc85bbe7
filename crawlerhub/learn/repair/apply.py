"""Writes repairs into a rule file's text, leaving its comments and layout as they are."""

import json
from collections.abc import Iterable
from typing import Any

from crawlerhub.errors import CrawlerhubError, RuleError
from crawlerhub.learn.repair.findings import Finding
from crawlerhub.rules import Bundle
from crawlerhub.rules.files.includes import assemble
from crawlerhub.rules.yaml.editor import spliced
from crawlerhub.rules.yaml.reader import parse
from crawlerhub.rules.yaml.writer import flow

Path = tuple[str | int, ...]


def apply_findings(bundle: Bundle, findings: Iterable[Finding]) -> Bundle:
    """The bundle with each proposed value written in.

    Only the task's own file changes, since other tasks may depend on the file that it extends.
    """
    for finding in findings:
        if finding.new is not None:
            bundle = _with_finding(bundle, finding)
    return bundle


def _with_finding(bundle: Bundle, finding: Finding) -> Bundle:
    wanted = merged(bundle)
    _put(wanted, finding.path, finding)
    return rewritten(bundle, wanted, finding.name, f"Write this there by hand: {flow(finding.new)}")


def rewritten(bundle: Bundle, wanted: Any, place: str, advice: str) -> Bundle:
    """The bundle whose merged data is `wanted`. The other arguments word the error."""
    text = bundle.files[bundle.main]
    own = parse(text, bundle.main).data()
    base = _base(bundle, own)
    new = _override(own, base, merged(bundle), wanted)
    text = spliced(text, own, new, is_json=bundle.main.lower().endswith(".json"))
    edited = Bundle(bundle.task, bundle.main, bundle.files | {bundle.main: text})
    try:
        if merged(edited) == wanted:
            return edited
    except RuleError:
        pass
    raise CrawlerhubError(
        f"{bundle.main} cannot be edited safely at {place}, which may be shared through a "
        f"YAML anchor. {advice}"
    )


def merged(bundle: Bundle) -> Any:
    """The rule's data, with what it inherits."""
    return assemble(bundle.main, lambda path, _: bundle.files.get(path)).data()


def _base(bundle: Bundle, own: dict[str, Any]) -> Any:
    """The data that the file inherits through `extends`."""
    if "extends" not in own:
        return {}
    stub = {bundle.main: json.dumps({"extends": own["extends"]})}
    return merged(Bundle(bundle.task, bundle.main, bundle.files | stub))


def _put(data: Any, path: Path, finding: Finding) -> Any:
    """The data with the finding's value at a path. A single value counts as a list of one."""
    if not path:
        if not all(isinstance(one, dict) for one in (data, finding.old, finding.new)):
            return finding.new
        # A step that stays is kept as it is written, with its params not filled in.
        return {
            key: data[key] if key in data and finding.old.get(key) == step else step
            for key, step in finding.new.items()
        }
    step, *rest = path
    if isinstance(step, int) and not isinstance(data, list):
        return _put(data, tuple(rest), finding)
    data[step] = _put(data[step], tuple(rest), finding)
    return data


def _override(own: Any, base: Any, before: Any, after: Any) -> Any:
    """What the file must say for the merged rule to go from `before` to `after`."""
    if not isinstance(after, dict):
        return after
    base = base if isinstance(base, dict) else {}
    if not isinstance(before, dict):
        return after | dict.fromkeys(key for key in base if key not in after)
    result = dict(own) if isinstance(own, dict) else {}
    for key in before | after:
        if key not in after:
            result.pop(key, None)
            result |= {key: None} if key in base else {}
        elif key not in before or before[key] != after[key]:
            result[key] = _override(result.get(key), base.get(key), before.get(key), after[key])
    return result
