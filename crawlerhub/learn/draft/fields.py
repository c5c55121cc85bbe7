"""The steps that add a field or rows to a draft, and that rename or convert a field."""

import re
from contextlib import suppress
from typing import Any

from crawlerhub.errors import UsageError
from crawlerhub.learn.draft import edits, readings
from crawlerhub.learn.draft.choices import Choices
from crawlerhub.learn.draft.column import (
    SELECTING,
    Column,
    Keys,
    css_for,
    css_for_members,
    from_the_top,
    listings,
)
from crawlerhub.learn.draft.likeness import place_of
from crawlerhub.learn.draft.model import Draft, Selection
from crawlerhub.learn.draft.outline import Group, Outline
from crawlerhub.learn.draft.sample import Sample, keys_of
from crawlerhub.learn.search import candidates, pick
from crawlerhub.learn.search.costs import words
from crawlerhub.learn.search.dom import Element
from crawlerhub.rules.base.templates import RESERVED
from crawlerhub.rules.schema.types import as_list
from crawlerhub.rules.yaml.writer import short

_NAME = re.compile(r"[^\W\d_][\w-]{0,59}")


def checked_name(draft: Draft, typed: str) -> str:
    """A new name for a field. That of an unticked one is free."""
    name = "_".join(typed.split())
    if not _NAME.fullmatch(name):
        raise UsageError("A name begins with a letter, and holds letters, digits, _ and -.")
    if name in RESERVED:
        raise UsageError(f"The name {name} is reserved. Choose another.")
    if name in Outline(draft).names and draft.is_ticked("field", name):
        raise UsageError(f"This page has a field {name} already. Choose another name.")
    return name


def _free(draft: Draft, name: str) -> None:
    """Let an unticked field give up its name."""
    if name in Outline(draft).names:
        data = draft.data()
        edits.remove(data, draft.showing, "field", name)
        draft.edit(data)
    draft.tick("field", name)


def add_field(draft: Draft, typed: str, reading: str) -> None:
    _add(draft, typed, *_chosen(draft, reading))


def add_rows(draft: Draft, typed: str, reading: str) -> None:
    """Make an item of each of the selected things and their like, with that thing as a field."""
    steps, piece = _chosen(draft, reading)
    choices, listed = Choices(draft), _listed(draft)
    present = choices.rows_on(choices.sample) if choices.rows_on else []
    # Rows that are right already keep their fields and links.
    if choices.sample.numbers(present) != choices.sample.numbers(listed.listing.rows):
        _make_rows(draft, listed)
    _add(draft, typed, steps, piece)


def add_column(draft: Draft, typed: str, reading: str) -> None:
    """Put the selected things of all rows into one field of the page, which then has no rows."""
    steps, piece = _chosen(draft, reading)
    keys = _list_reader(_listed(draft), steps, piece) | steps
    remove_rows(draft)
    name = checked_name(draft, typed)
    _free(draft, name)
    _put(draft, name, [keys], Choices(draft, ignores_rows=True))


def _listed(draft: Draft) -> Choices:
    if not (choices := Choices(draft, ignores_rows=True)).is_list:
        raise UsageError("Click two like things first.")
    return choices


def _chosen(draft: Draft, reading: str) -> tuple[Keys, str | None]:
    """The steps of a reading, and the part of the text that they are for."""
    choices = Choices(draft)
    if reading not in choices.readings:
        raise UsageError("This element cannot be read in that way.")
    return choices.readings[reading].steps, choices.piece


def _add(draft: Draft, typed: str, steps: Keys, piece: str | None) -> None:
    name = checked_name(draft, typed)
    for group in Choices(draft).in_rows:
        if not group.each:
            _give_rows(draft, group)
    _free(draft, name)
    choices = Choices(draft)
    _put(draft, name, [keys | steps for keys in _readers(choices, name, steps, piece)], choices)


def _put(draft: Draft, name: str, readers: list[Keys], choices: Choices) -> None:
    """Each group that the field joins gets the first of the readers that it can use."""
    data, ways = draft.data(), [candidates.in_order(keys) for keys in readers]
    for group in choices.in_rows or choices.outline.on_page:
        if _is_data(group.each):
            raise UsageError("This type's rows are no elements. Add the field in the editor.")
        is_outside = group.each and not choices.in_rows
        usable = (from_the_top(keys, choices.samples) if is_outside else keys for keys in ways)
        if (keys := next(filter(None, usable), None)) is None:
            raise UsageError("The rows cannot reach this. Try the element around it.")
        holder = edits.holder_of(edits.page_of(data, draft.showing), group.follow)
        edits.put_field(*holder, name, short(keys))
    draft.edit(data)
    draft.selection = Selection()


def _is_data(each: Any) -> bool:
    return any(keys_of(way).keys() - {*SELECTING} for way in as_list(each or []))


def _readers(choices: Choices, name: str, steps: Keys, piece: str | None) -> list[Keys]:
    if choices.is_list:
        return [_list_reader(choices, steps, piece)]
    column = Column(_picks(choices, steps)[0], choices.samples, choices.rows_on)
    if steps.keys() & {"attr", "html"}:
        return [column.selector(words(name))]
    return column.text_readers(piece, words(name))


def _picks(choices: Choices, steps: Keys) -> list[Element]:
    if not (picks := choices.links if steps.get("attr") == "href" else choices.picks):
        raise UsageError("Not all of these are links.")
    return picks


def _list_reader(choices: Choices, steps: Keys, piece: str | None) -> Keys:
    keys: Keys = {"css": _list_css(choices, _picks(choices, steps)), "many": True}
    if piece is not None:
        sample, keys["regex"] = choices.sample, choices.column.regex(piece, frozenset())
        # Under `many` a regex gives all its matches, which would put the list out of step.
        if len(sample.read(keys, sample.root) or ()) > len(sample.select(keys)):
            raise UsageError("This part stands in a text more than once. Take more of the text.")
    return keys


def _list_css(choices: Choices, picks: list[Element]) -> str:
    if choices.rows_on and (place := place_of(picks[0], choices.rows_on(choices.sample))):
        if place[0] is place[1] and (found := pick.for_list(picks, place[0])):
            return found[0]
        raise UsageError("No selector finds just these. Try the element around them.")
    own = choices.listing if picks is choices.picks else choices.link_listing
    return css_for_members(listings(picks, choices.samples, own), choices.samples)


def _make_rows(draft: Draft, choices: Choices) -> None:
    """The selected list takes the place of any rows that the type had."""
    samples, own = choices.samples, choices.listing
    each = css_for([one.rows for one in listings(choices.picks, samples, own)], samples)
    remove_rows(draft)
    data = draft.data()
    page = edits.page_of(data, draft.showing)
    page.pop("key", None)  # It told pages apart, and so all rows of a page would share it.
    set_rows(page, "fields", each, samples)
    rows, wanted = samples[0].select({"css": each}), {row.mem_id for row in own.rows}
    # Rows that no selector can tell from the others are told by having no value.
    if others := [row for row in rows if row.mem_id not in wanted]:
        keys = choices.column.selector(frozenset()) | {"regex": r"\S"}
        if choices.text and not any(samples[0].read(keys, row) for row in others):
            page["where"] = keys
    draft.edit(data)
    first = next((one for one in [*choices.picks, *own.members] if place_of(one, rows)), None)
    draft.selection = Selection(choices.sample.numbers([first or choices.element]))


def _give_rows(draft: Draft, group: Group) -> None:
    """Write out the rows that a link's matches stand in, so that it can carry their values."""
    samples, data = draft.samples, draft.data()
    each = css_for([rows for sample in samples if (rows := group.rows(sample))], samples)
    link, key = edits.holder_of(edits.page_of(data, draft.showing), group.follow)
    rows = samples[0].select({"css": each})
    first = next((one for one in group.links(samples[0]) if place_of(one, rows)), None)
    if first is None or "::" in str(link.get("css")) or "@" in str(link.get("xpath", ""))[-30:]:
        raise UsageError("These links are not written for rows. Give them `each` in the editor.")
    selector = Column(first, samples, lambda one: one.select({"css": each})).link_selector()
    rest = {name: part for name, part in link.items() if name not in SELECTING}
    link.clear()
    link |= {"each": each} | selector | rest
    set_rows(link, key, each, samples)
    draft.edit(data)


def set_rows(holder: edits.Data, key: str, each: str, samples: list[Sample]) -> None:
    """Give rows to values that were read on the whole page. One within a row is read in each."""
    holder["each"] = each
    for name, spec in (holder.get(key) or {}).items():
        moved = [_for_rows(one, each, name, samples) for one in as_list(spec)]
        holder[key][name] = moved if isinstance(spec, list) else moved[0]


def _for_rows(spec: Any, each: str, name: str, samples: list[Sample]) -> Any:
    keys, sample = keys_of(spec), samples[0]
    if not (found := sample.select(keys)):
        return spec
    if not keys.get("many") and (place := place_of(found[0], sample.select({"css": each}))):
        column = Column(found[0], samples, lambda one: one.select({"css": each}))
        steps = {key: step for key, step in keys.items() if key not in SELECTING}
        with suppress(UsageError):
            inner = column.selector(words(name)) | steps
            if sample.read(inner, place[0]) == sample.read(keys, sample.root):
                return short(inner)
    return short(from_the_top(keys, samples) or keys)


def remove_rows(draft: Draft) -> None:
    data = draft.data()
    edits.remove_rows(data, draft.showing)
    draft.edit(data)
    left = {part[:2] for part in Outline(draft).parts}
    for page_type, kind, name in draft.state.unticked:
        if page_type == draft.showing and (kind, name) not in left:
            draft.tick(kind, name)


def _written(draft: Draft, name: str) -> edits.Data:
    if name not in Outline(draft).names:
        raise UsageError(f"This page has no field {name}. Reload it.")
    return draft.data()


def rename(draft: Draft, old: str, typed: str) -> None:
    _written(draft, old)
    if typed.strip() != old:
        new, is_ticked = checked_name(draft, typed), draft.is_ticked("field", old)
        _free(draft, new)
        data = _written(draft, old)
        edits.rename(data, draft.showing, old, new)
        draft.edit(data)
        draft.tick("field", old)
        draft.tick("field", new, is_ticked)


def conversions_of(draft: Draft, written: Any) -> dict[str, readings.Reading]:
    """The types that a field can be given, led by its own. One that is no plain text has none.

    Nor has any without a sample, which alone tells whether a bare string is a selector or a path.
    """
    keys = keys_of(as_list(written)[0])
    if draft.shown is None or keys.keys() & {"fields", "table", "html", "markdown", "download"}:
        return {}
    return readings.conversions(keys, draft.rule.spec.locale)


def convert(draft: Draft, name: str, reading: str) -> None:
    data, sample = _written(draft, name), draft.shown
    for holder, key in edits.holders(edits.page_of(data, draft.showing)):
        if (written := (holder.get(key) or {}).get(name)) is None:
            continue
        if (way := conversions_of(draft, written).get(reading)) is None:
            raise UsageError("This field cannot be read in that way.")
        is_markup = sample is not None and sample.document.kind in ("html", "xml")
        is_data = not is_markup or _is_data(holder.get("each"))
        specs = [_converted(one, way.steps, is_data) for one in as_list(written)]
        holder[key][name] = specs if isinstance(written, list) else specs[0]
    draft.edit(data)


def _converted(spec: Any, steps: Keys, is_data: bool) -> Any:
    """On data, a bare string is a path and no selector."""
    keys = {"json": spec} if is_data and isinstance(spec, str) else keys_of(spec)
    return short(
        {key: step for key, step in keys.items() if key not in readings.CONVERTING} | steps
    )
