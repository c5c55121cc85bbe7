"""Publishes a version of a task's rules, and gives it to the task's unfinished runs."""

from crawlerhub.hub.calls import runs
from crawlerhub.hub.db.database import Tx
from crawlerhub.hub.state import versions
from crawlerhub.hub.state.context import HubContext
from crawlerhub.hub.state.files import file_moves
from crawlerhub.protocol.messages import Origin
from crawlerhub.rules import Bundle


def publish(context: HubContext, tx: Tx, bundle: Bundle, origin: Origin) -> int:
    """Gives the current version's number. The caller has checked that the rules load."""
    now = context.clock()
    number, new = versions.publish(tx, bundle, origin, now)
    if new and number == 1 and origin == "file":
        file_moves.refuse_gone(tx, bundle, now)
    if new:
        versions.describe(tx, context.rules.plain(tx, bundle.task, number))
        runs.adopt_rules(context, tx, bundle.task)
    return number
