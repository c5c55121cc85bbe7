"""The output that hands changes to a user's function."""

from crawlerhub.errors import RuleError
from crawlerhub.hub.outputs.batches import Record
from crawlerhub.hub.outputs.targets.base import DeliveryError, Target
from crawlerhub.plugins import find
from crawlerhub.rules import Rule


def check_plugins(rule: Rule) -> None:
    for index, output in enumerate(rule.spec.outputs):
        try:
            if output.plugin is not None:
                find("output", output.plugin)
        except ValueError as error:
            raise RuleError(str(error), *rule.locate("outputs", index, "plugin")) from None


def send(records: list[Record], target: Target) -> None:
    try:
        plugin = find("output", str(target.output.plugin))
    except ValueError as error:
        raise DeliveryError(str(error)) from None
    plugin.function(records, target.reveal(target.output.options))
