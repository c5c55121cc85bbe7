"""Begins a draft: from the proposal for a URL, or from a saved task."""

import re
from dataclasses import replace

from crawlerhub.learn.draft.model import Draft, State
from crawlerhub.learn.stored_pages import page_of
from crawlerhub.learn.suggest import site
from crawlerhub.learn.suggest.names import type_name
from crawlerhub.learn.suggest.pages import LIST_TOO
from crawlerhub.learn.suggest.proposal import Proposal
from crawlerhub.learn.suggest.writing import rule_text, start_for
from crawlerhub.protocol.calls import checked_url
from crawlerhub.rules import Link
from crawlerhub.web.dashboard import rule_files
from crawlerhub.web.dashboard.picker.drafts import Origin, new_draft
from crawlerhub.web.dashboard.picker.fetching import SAMPLES
from crawlerhub.web.dashboard.view import TaskView, View

_NOTHING = "Nothing was found to propose, so the rule starts empty. Click what you want."
_CLICK_THE_LIST = "The page has a list too. To read it, click two like things in it."
_NOTES = re.compile(r"\A(?:#.*\n)+")


def typed_url(text: str) -> str:
    text = text.strip()
    return checked_url(text if "://" in text else f"https://{text}")


def proposed(view: View, text: str, render: bool) -> Draft:
    url = typed_url(text)
    proposal = site.from_url(url, render)
    if proposal.rule is None:
        proposal = _empty(url, proposal)
    draft = new_draft(view, _state_of(proposal), Origin())
    for page_type in draft.rule.pages:
        draft.set_pages(page_type, proposal.samples.get(page_type, []))
    return draft


def _state_of(proposal: Proposal) -> State:
    """The panel shows the doubts. As comments they would outlast the parts that they are about."""
    rule, api_rule = (_NOTES.sub("", text or "") for text in (proposal.rule, proposal.api_rule))
    doubts = [_CLICK_THE_LIST if doubt == LIST_TOO else doubt for doubt in proposal.doubts]
    return State(rule, doubts=doubts, api_rule=api_rule or None)


def _empty(url: str, proposal: Proposal) -> Proposal:
    pages = next(iter(proposal.samples.values()), [])
    start = start_for(Link(url, ""), pages[0]) if pages else Link(url, "")
    name, fetch = type_name(start.url, ()), {"render": True} if proposal.render else {}
    rule = rule_text(start, {name: {}}, [], fetch=fetch)
    return replace(proposal, rule=rule, doubts=[_NOTHING, *proposal.doubts], samples={name: pages})


def reopened(view: TaskView) -> tuple[Draft, Origin]:
    """The task's rule, with the newest of its stored pages as samples."""
    source = rule_files.Source.of(view, view.task)
    rule = rule_files.compiled(view, source.edited(source.text), view.params).rule
    origin = Origin(view.task, source.stamp, dict(view.params))
    draft = new_draft(view, State(source.text), origin)
    for page_type in rule.pages if view.dataset else ():
        newest = view.hub.reader.newest_pages(view.dataset, page_type, SAMPLES)
        # A page that the rule has failed on is the one that most needs a look.
        numbers = sorted(entry["id"] for entry in newest if not entry["failed"])
        numbers += [entry["id"] for entry in newest if entry["failed"]][:1]
        stored = (
            one
            for number in numbers
            for one in view.hub.stored(view.task, view.params, after=number - 1, limit=1)
            if one.id == number
        )
        draft.set_pages(page_type, [page_of(one) for one in stored])
    return draft, origin
