"""The steps that add a link to a draft: to pages of a new type, or to more of the same."""

from crawlerhub.errors import UsageError
from crawlerhub.learn.draft import edits, lists
from crawlerhub.learn.draft.choices import Choices
from crawlerhub.learn.draft.column import Column, Keys, css_for, css_for_members, listings
from crawlerhub.learn.draft.fields import set_rows
from crawlerhub.learn.draft.likeness import place_of
from crawlerhub.learn.draft.model import Draft, Selection
from crawlerhub.learn.draft.sample import Sample, keys_of
from crawlerhub.learn.search import columns, dom, labels, pick
from crawlerhub.learn.search.costs import words
from crawlerhub.learn.search.dom import Element
from crawlerhub.learn.suggest.names import type_name
from crawlerhub.rules.yaml.writer import short


def follow(draft: Draft) -> str:
    """Follow the selected links, and show the type that they lead to. Gives a notice, or none."""
    choices = Choices(draft)
    if not choices.addresses:
        raise UsageError("Click a link first.")
    if (known := choices.followed) and known.to:
        draft.tick("follow", known.to)
        draft.show(known.to)
        return ""
    data, source = draft.data(), draft.showing
    page, to = edits.page_of(data, source), type_name(choices.addresses[0], draft.rule.pages)
    link = _link(choices, page) | {"to": to}
    data["pages"][to], renamed = {}, {}
    beside = [holder for holder, _ in edits.holders(page) if holder.get("each") == link.get("each")]
    if beside and beside[0] is page and page.get("fields"):
        renamed = edits.carry_fields(data, source, link)
    elif carrying := [holder["carry"] for holder in beside if holder.get("carry")]:
        link["carry"] = dict(carrying[0])
    if link.get("carry"):
        _keep_items_apart(link, data["pages"][to], choices.samples)
    edits.set_follows(page, [*edits.follows_of(page), link])
    draft.edit(data)
    for old, new in renamed.items():
        draft.tick("field", new, draft.is_ticked("field", old))
        draft.tick("field", old)
    draft.show(to)
    said = (
        f"{old} is now {new}, since no link can carry that name." for old, new in renamed.items()
    )
    return " ".join(f"The field {sentence}" for sentence in said)


def _keep_items_apart(link: Keys, target: edits.Data, samples: list[Sample]) -> None:
    """Rows and their links may not pair off, and then a crawl would make one item of several."""
    for sample in samples:
        rows = sample.select(link["each"]) if "each" in link else [sample.root]
        found = [{*map(sample.address, sample.select(link, row))} - {None} for row in rows]
        if any(len(urls) > 1 for urls in found):
            target.pop("key", None)
        if sum(map(len, found)) > len(set().union(*found)):
            link["distinct"] = list(link["carry"])


def _link(choices: Choices, page: edits.Data) -> Keys:
    """The link's selector, with its rows if the page type has any or needs them now."""
    samples, links, sample = choices.samples, choices.links, choices.sample
    if (column := choices.link_column) and (group := choices.in_rows[0]).each:
        each = edits.holder_of(page, group.follow)[0]["each"]
        place = place_of(links[0], group.rows(sample))
        several = pick.for_list(links, place[1]) if choices.is_list and place else []
        return {"each": each} | ({"css": several[0]} if several else column.link_selector())
    found, own = listings(links, samples, choices.link_listing), choices.outline.own
    rows = found[0].rows
    if len(rows) == 1:
        return Column(links[0], samples, None).link_selector()
    values = [one for spec in own.fields.values() for one in sample.select(spec)[:1]]
    if own.each or not any(place_of(value, rows) for value in values):
        return {"css": css_for_members(found, samples)}
    # A value beside one of the links belongs to that link's row, and not to the whole page.
    each = css_for([one.rows for one in found], samples)
    set_rows(page, "fields", each, samples)
    column = Column(links[0], samples, lambda one: one.select({"css": each}))
    return {"each": each} | column.link_selector()


def mark_next(draft: Draft) -> None:
    choices = Choices(draft)
    if not choices.links:
        raise UsageError("Click a link first.")
    link, sample = choices.links[0], choices.sample
    cells = [(sample, link)]
    for other in choices.samples[1:]:
        is_next = sample.address(link) in (other.page.url, other.page.link.url)
        if is_next and (further := _next_on(other, link)) is not None:
            cells.append((other, further))

    def misses(keys: Keys) -> list[bool]:
        """A selector that only places the link finds "previous" on the second page."""
        firsts = ((one, one.select(keys)[:1], wanted) for one, wanted in cells)
        return [[*map(one.address, first)] != [one.address(at)] for one, first, at in firsts]

    placed = columns.for_column([(one.root, wanted) for one, wanted in cells], words("next"))
    ways = [*_by_meaning(link, sample, "next"), *filter(None, [placed])]
    _set_next(draft, short(min(ways, key=misses)))


def _next_on(second: Sample, link: Element) -> Element | None:
    """The link that says the same on the page that it leads to, or the next higher number."""
    text = dom.text_of(link)
    wanted = str(int(text) + 1) if text.isdecimal() and len(text) < 10 else text
    alike = (one for one in second.select(link.tag) if lists.are_alike(link, one))
    return next((one for one in alike if text and dom.text_of(one) == wanted), None)


def mark_more(draft: Draft) -> None:
    """A browser clicks the button, so the type's pages are rendered from now on."""
    choices = Choices(draft)
    if (button := choices.button) is None:
        raise UsageError("Click the button that loads more first.")
    # The button moves down as rows are added, so its place among them says nothing.
    ways = [keys for keys in _by_meaning(button, choices.sample, "more") if "css" in keys]
    usable = [keys["css"] for keys in ways if ":contains" not in keys["css"]]
    only = [css for css in usable if len(choices.sample.select({"css": css})) == 1]
    by_text = f"//{button.tag}[normalize-space()={dom.quoted(dom.text_of(button))}]"
    placed = sorted(only, key=lambda css: "nth-" in css)
    if (not placed or "nth-" in placed[0]) and len(choices.sample.select(by_text)) == 1:
        placed.insert(0, by_text)
    if not placed:
        raise UsageError("No selector singles out this button. Try the element around it.")
    _set_next(draft, {"click": placed[0]})


def _by_meaning(element: Element, sample: Sample, word: str) -> list[Keys]:
    """Selectors for the element. Those that go by a fitting name or by its text come first."""
    found = [keys_of(spec) for spec in pick.for_value(element, name=word)]
    by_text = [keys for _, keys in labels.by_own_text(element, words(word))]
    first = [keys for keys in by_text if any(dom.same(element, e) for e in sample.select(keys)[:1])]
    if not (ways := [*(keys for keys in found if word in str(keys).lower()), *first, *found]):
        raise UsageError("No selector singles this out. Try the element around it.")
    return ways


def _set_next(draft: Draft, spec: Keys | str) -> None:
    data, name = draft.data(), draft.showing
    page = edits.page_of(data, name)
    old = page.get("next")
    kept = {key: old[key] for key in ("merge", "while") if isinstance(old, dict) and key in old}
    page["next"] = keys_of(spec) | kept if kept else spec
    if "click" in keys_of(spec) and not draft.rule.fetch_for(name).render:
        edits.set_rendering(data, name)
    draft.edit(data)
    draft.tick("next", "")
    draft.selection = Selection()
