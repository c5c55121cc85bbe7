"""Changes the data of a YAML or JSON text by replacing only the parts that differ."""

import json
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events

from crawlerhub.rules.yaml.writer import block, flow


def spliced(text: str, old: Any, new: Any, is_json: bool) -> str:
    """The text changed from holding the data `old` to holding `new`, with its comments kept."""
    editor = _Editor(text, is_json)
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
        # JSON allows tabs, which YAML does not, and the parser does not count a BOM.
        readable = text.replace("\t", " ") if is_json else text
        self._skipped = int(text.startswith("\ufeff"))
        self._events = YAML(typ="safe", pure=True).parse(readable[self._skipped :])
        self.root = self._span(next(e for e in self._events if isinstance(e, events.NodeEvent)))

    def result(self) -> str:
        text = self._text
        for start, end, new in sorted(self._splices, reverse=True):
            text = text[:start] + new + text[end:]
        return text

    def change(self, span: _Span, old: Any, new: Any) -> None:
        if old == new:
            return
        is_filled = isinstance(new, dict) and new
        if span.entries and is_filled and (new.keys() & old.keys() or span.is_block):
            self._change_mapping(span, span.entries, old, new)
        elif isinstance(new, list) and len(span.members) == len(new):
            for member, before, after in zip(span.members, old, new, strict=True):
                self.change(member, before, after)
        else:
            # A list may stand at the column of its key, where a single value may not.
            indent = "  " * (span.is_block and bool(span.members))
            self._splices.append((span.start, span.end, indent + self._write(new)))

    def _change_mapping(
        self, span: _Span, entries: dict[str, tuple[_Span, _Span]], old: Any, new: Any
    ) -> None:
        added = [
            key for key in new if key not in entries and (key not in old or old[key] != new[key])
        ]
        for name, (key, value) in entries.items():
            if name in new:
                self.change(value, old[name], new[name])
            elif name != "<<" and added:
                self._splices.append((key.start, value.end, self._entry(added.pop(0), new, span)))
            elif name != "<<":
                self._drop(span, key, value)
        last = list(entries.values())[-1][1]
        if span.is_block:
            at = self._line_end(last.end)
            lead = "\n" + " " * self._column(span.start)
        else:
            at, lead = last.end, ", "
        self._splices.append((at, at, "".join(lead + self._entry(k, new, span) for k in added)))

    def _entry(self, key: str, data: dict[str, Any], mapping: _Span) -> str:
        if mapping.is_block and (depth := _depth(data[key])) > 1:
            lines = block({key: data[key]}, depth).rstrip("\n")
            return lines.replace("\n", "\n" + " " * self._column(mapping.start))
        return f"{self._write(key)}: {self._write(data[key])}"

    def _drop(self, mapping: _Span, key: _Span, value: _Span) -> None:
        text, keys = self._text, [one for one, _ in (mapping.entries or {}).values()]
        if key is keys[0] and len(keys) > 1 and "#" not in text[value.end : keys[1].start]:
            self._splices.append((key.start, keys[1].start, ""))
        elif not mapping.is_block:
            self._splices.append((text.rindex(",", 0, key.start), value.end, ""))
        # The line ends in a comment, which stays.
        elif text[value.end : self._line_end(value.end)].strip():
            self._splices.append((key.start, text.index("#", value.end), ""))
        else:
            self._splices.append((text.rindex("\n", 0, key.start), self._line_end(value.end), ""))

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
        span.end = parts[-1][1].end if span.is_block else inner.end_mark.index + self._skipped
        if isinstance(event, events.SequenceStartEvent):
            span.members = [part for _, part in parts]
        else:
            pairs = zip(parts[::2], parts[1::2], strict=True)
            span.entries = {name: (key, value) for (name, key), (_, value) in pairs}
            span.start = parts[0][1].start if span.is_block else span.start
        return span


def _depth(data: Any) -> int:
    """The levels of mappings in the data."""
    return 1 + max(map(_depth, data.values()), default=0) if isinstance(data, dict) else 0
