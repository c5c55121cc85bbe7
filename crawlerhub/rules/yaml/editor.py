"""Changes the data of a YAML or JSON text by replacing only the parts that differ."""

import json
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events

from crawlerhub.rules.yaml.writer import flow

# The entries under these keys grow in number, so each gets a line of its own.
_LISTINGS = ("fields", "carry")


def spliced(text: str, old: Any, new: Any, is_json: bool) -> str:
    """The text changed from holding the data `old` to holding `new`, with its comments kept."""
    editor = _Editor(text, is_json)
    editor.find_commented(editor.root, old, new)
    editor.change(editor.root, old, new)
    return editor.result()


def _json(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False)


@dataclass
class _Span:
    """Where a part of the file is written."""

    start: int
    end: int
    is_block: bool = False
    # For a mapping, these are the spans of each key and its value.
    entries: dict[str, tuple["_Span", "_Span"]] | None = None
    members: list["_Span"] = field(default_factory=list)


class _Editor:
    def __init__(self, text: str, is_json: bool) -> None:
        self._text, self._write = text, _json if is_json else flow
        self._splices: list[tuple[int, int, str]] = []
        # These mappings hold comments and leave their place. Each has its data, key and value.
        self._leaving: list[tuple[Any, _Span, _Span]] = []
        # JSON allows tabs, which YAML does not, and the parser does not count a BOM.
        readable = text.replace("\t", " ") if is_json else text
        self._skipped = int(text.startswith("\ufeff"))
        self._events = YAML(typ="safe", pure=True).parse(readable[self._skipped :])
        self.root = self._span(next(e for e in self._events if isinstance(e, events.NodeEvent)))

    def result(self) -> str:
        text = self._text
        for start, end, new in sorted(self._splices, key=lambda one: one[:2])[::-1]:
            text = text[:start] + new + text[end:]
        return text

    def find_commented(self, span: _Span, old: Any, new: Any) -> None:
        """Note the mappings that move elsewhere, so that their comments can go with them."""
        for name, (key, value) in (span.entries or {}).items():
            if name in old and isinstance(old[name], dict) and value.is_block:
                after = new.get(name) if isinstance(new, dict) else None
                if after is None and "#" in self._text[key.end : self._line_end(value.end)]:
                    self._leaving.append((old[name], key, value))
                self.find_commented(value, old[name], after)

    def change(self, span: _Span, old: Any, new: Any) -> None:
        if old == new:
            return
        is_filled = isinstance(new, dict) and new
        if span.entries and is_filled and (new.keys() & old.keys() or span.is_block):
            self._change_mapping(span, span.entries, old, new)
        elif isinstance(new, list) and len(span.members) == len(new):
            for member, before, after in zip(span.members, old, new, strict=True):
                self.change(member, before, after)
        elif isinstance(new, list) and new and span.is_block and span.members:
            self._change_list(span, old, new)
        else:
            # A list may stand at the column of its key, where a single value may not.
            indent = "  " * (span.is_block and bool(span.members))
            self._splices.append((span.start, span.end, indent + self._write(new)))

    def _change_list(self, span: _Span, old: list[Any], new: list[Any]) -> None:
        """Members that are not wanted go while the list is too long, and further ones are added."""
        left, surplus = list(new), len(old) - len(new)
        for number, (member, before) in enumerate(zip(span.members, old, strict=True)):
            if surplus > 0 and (not left or before != left[0]):
                surplus -= 1
                dash = self._text.rindex("-", 0, member.start) if number else span.start
                self._drop_lines(dash, member.end)
            else:
                self.change(member, before, left.pop(0))
        at, column = self._line_end(span.end), self._column(span.start)
        self._splices.append((at, at, self._members(left, column)))

    def _change_mapping(
        self, span: _Span, entries: dict[str, tuple[_Span, _Span]], old: Any, new: Any
    ) -> None:
        added = [
            key for key in new if key not in entries and (key not in old or old[key] != new[key])
        ]
        column = self._column(span.start) if span.is_block else None
        for name, (key, value) in entries.items():
            if name == "<<":
                continue
            if name in new and span.is_block and _needs_lines(value, name, old[name], new[name]):
                self._splices.append((key.start, value.end, self._entry(name, new[name], column)))
            elif name in new:
                self.change(value, old[name], new[name])
            elif renamed := [one for one in added if new[one] == old[name]]:
                added.remove(renamed[0])
                self._splices.append((key.start, key.end, self._write(renamed[0])))
            elif added:
                entry = self._entry(added[0], new[added.pop(0)], column)
                self._splices.append((key.start, self._end(value, new), entry))
            else:
                self._drop(span, key, value, new)
        last_key, last = list(entries.values())[-1]
        line = "\n" + self._text[last_key.start - self._column(last_key.start) : last_key.start]
        if column is not None:
            at, lead = self._line_end(last.end), "\n" + " " * column
        else:
            at, lead = last.end, f",{line}" if line.isspace() else ", "
        more = "".join(lead + self._entry(key, new[key], column) for key in added)
        self._splices.append((at, at, more))

    def _end(self, value: _Span, new: Any) -> int:
        """Where a value ends that is taken away. One that moves takes its last comment along."""
        moves = any(span is value and _holds(new, data) for data, _, span in self._leaving)
        return self._line_end(value.end) if moves else value.end

    def _entry(self, key: str, data: Any, column: int | None) -> str:
        """A key with its value. The column is that of the key, or None within braces."""
        head = f"{self._write(key)}:"
        if column is None:
            return f"{head} {self._write(data)}"
        for moved, old_key, value in self._leaving:
            if moved == data:
                source = self._text[old_key.end : self._line_end(value.end)].partition(":")[2]
                was = "\n" + " " * self._column(old_key.start)
                return head + source.replace(was, "\n" + " " * column)
        if not _is_tall(key, data):
            return f"{head} {self._write(data)}"
        if isinstance(data, list):
            return head + self._members(data, column + 2)
        lead = "\n" + " " * (column + 2)
        return head + "".join(lead + self._entry(k, part, column + 2) for k, part in data.items())

    def _members(self, members: list[Any], column: int) -> str:
        def written(one: Any) -> str:
            if not (isinstance(one, dict) and _is_tall("", one)):
                return self._write(one)
            lead = "\n" + " " * (column + 2)
            return lead.join(self._entry(key, part, column + 2) for key, part in one.items())

        return "".join(f"\n{' ' * column}- {written(one)}" for one in members)

    def _drop(self, mapping: _Span, key: _Span, value: _Span, new: Any) -> None:
        text, keys = self._text, [one for one, _ in (mapping.entries or {}).values()]
        before = text[key.start - self._column(key.start) : key.start]
        if mapping.is_block and not before.strip() and "\n" in text[: key.start]:
            self._drop_lines(key.start, self._end(value, new))
        elif key is keys[0] and len(keys) > 1 and "#" not in text[value.end : keys[1].start]:
            self._splices.append((key.start, keys[1].start, ""))
        elif mapping.is_block:
            self._splices.append((key.start, value.end, ""))
        else:
            self._splices.append((text.rindex(",", 0, key.start), value.end, ""))

    def _drop_lines(self, start: int, end: int) -> None:
        # If the last line ends in a comment, that stays.
        if self._text[end : self._line_end(end)].strip():
            self._splices.append((start, self._text.index("#", end), ""))
        else:
            self._splices.append((self._text.rindex("\n", 0, start), self._line_end(end), ""))

    def _line_end(self, at: int) -> int:
        return end if (end := self._text.find("\n", at)) >= 0 else len(self._text)

    def _column(self, at: int) -> int:
        return at - max(self._text.rfind("\n", 0, at) + 1, self._skipped)

    def _span(self, event: Any) -> _Span:
        span = _Span(event.start_mark.index + self._skipped, event.end_mark.index + self._skipped)
        if not isinstance(event, events.CollectionStartEvent):
            span.end = span.start + len(self._text[span.start : span.end].rstrip())
            return span
        parts = []
        while not isinstance(inner := next(self._events), events.CollectionEndEvent):
            parts.append((getattr(inner, "value", ""), self._span(inner)))
        span.is_block = not event.flow_style
        if isinstance(event, events.SequenceStartEvent):
            span.members = [part for _, part in parts]
        else:
            pairs = zip(parts[::2], parts[1::2], strict=True)
            span.entries = {name: (key, value) for (name, key), (_, value) in pairs}
            span.start = parts[0][1].start if span.is_block else span.start
            for key, value in span.entries.values() if span.is_block else ():
                # The parser places a value that is left out at whatever comes next.
                if value.start == value.end and (colon := self._text.find(":", key.end)) >= 0:
                    value.start = value.end = colon + 1
        span.end = parts[-1][1].end if span.is_block else inner.end_mark.index + self._skipped
        return span


def _is_tall(key: str, data: Any) -> bool:
    """Whether the value under a key is written on lines of its own."""
    if isinstance(data, list):
        return key == "follow" and len(data) > 1
    if not isinstance(data, dict) or not data:
        return False
    nested = (isinstance(part, dict) or _is_tall(name, part) for name, part in data.items())
    return key in _LISTINGS or any(nested)


def _needs_lines(span: _Span, key: str, old: Any, new: Any) -> bool:
    """Whether a value is better written anew, since it has changed its shape."""
    if span.is_block:
        return not new or (_is_tall(key, new) and type(new) is not type(old))
    return old != new and (not old or (_is_tall(key, new) and not _is_tall(key, old)))


def _holds(data: Any, part: Any) -> bool:
    inner = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    return data == part or any(_holds(one, part) for one in inner)
