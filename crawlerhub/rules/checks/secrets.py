"""Finds the secrets that a rule needs."""

from crawlerhub.rules.base.templates import names_in
from crawlerhub.rules.rule import Rule


def secrets_of(rule: Rule) -> list[str]:
    """The NAME of each `${secret.NAME}` in the rule and in the files that it extends."""
    sections = {key: part for key, part in rule.source.data().items() if key != "description"}
    slots = (slot for slot in names_in(sections) if slot.startswith("secret."))
    return sorted({slot.removeprefix("secret.") for slot in slots})
