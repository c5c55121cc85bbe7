"""Reading YAML or JSON text as plain data, remembering where each part is written."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from crawlerhub.errors import RuleError
from crawlerhub.rules.base.text_files import unix_newlines
from crawlerhub.rules.yaml.hints import json_problem, pasted_problem, syntax_problem

MAX_DEPTH = 40
MAX_NODES = 50_000  # An alias counts as all the nodes that it stands for.

KeyPath = tuple[str | int, ...]

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)\.[0-9]+")
# Under these keys 1.50 is a number. Elsewhere it may be a version, and stays as written.
_DATA_KEYS = {"default", "value", "body", "options"}


@dataclass(slots=True)
class YamlNode:
    """A part of a rule file, with where and how it is written."""

    value: Any  # It is a scalar, a list of nodes, or a dict of nodes.
    file: str
    line: int  # This is the line of the node's key, if it has one.
    plain: bool = False  # It is an unquoted scalar, or a collection in brackets.
    after: str = ""  # This follows an unquoted scalar on its line, and may be a comment.
    size: int = 1
    height: int = 1
    blank: bool = False  # Nothing is written, not even `null`.

    def data(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.data() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.data() for node in self.value]
        return self.value

    def child(self, step: str | int) -> "YamlNode | None":
        """The part at `step`. A single value counts as a list of one, as the rule format allows."""
        if isinstance(step, str):
            return self.value.get(step) if isinstance(self.value, dict) else None
        parts: list[YamlNode] = self.value if isinstance(self.value, list) else [self]
        return parts[step] if step < len(parts) else None

    def nearest(self, path: KeyPath) -> "YamlNode":
        """The part at `path`, or the last one that exists on the way there."""
        node = self
        for step in path:
            if (child := node.child(step)) is None:
                break
            node = child
        return node

    def over(self, base: "YamlNode") -> "YamlNode":
        """This node merged key by key over `base`, in which null removes a key."""
        if not (isinstance(self.value, dict) and isinstance(base.value, dict)):
            return self
        merged = dict(base.value)
        for key, node in self.value.items():
            if key in merged and node.value is None and not node.after.startswith("#"):
                del merged[key]
            else:
                merged[key] = node.over(merged[key]) if key in merged else node
        return YamlNode(merged, self.file, self.line, self.plain)


def parse(text: str, file: str) -> YamlNode:
    """The mapping that a rule file holds."""
    text = unix_newlines(text.removeprefix("\ufeff"))
    is_json = file.lower().endswith(".json")
    try:
        root = _Builder(text, file, is_json).document()
    except json.JSONDecodeError as error:
        raise RuleError(f"not valid JSON: {json_problem(error)}", file, error.lineno) from None
    except ReaderError as error:
        problem = f"the control character U+{error.character:04X} is not allowed: delete it"
        raise RuleError(problem, file, text.count("\n", 0, error.position) + 1) from None
    except MarkedYAMLError as error:
        problem, line = syntax_problem(error, text.split("\n"))
        raise RuleError(problem, file, line) from None
    except (ValueError, OverflowError, AssertionError) as error:
        # The parser raises these for a number out of range, in an escape or a directive.
        raise RuleError(f"cannot be read ({error}): remove that number", file, 1) from None
    except RecursionError:
        raise RuleError(f"nested more than {MAX_DEPTH} levels deep", file, 1) from None
    if not isinstance(root.value, dict):
        raise RuleError("a rule file holds keys such as `start:` and `pages:`", file, root.line)
    return root


class _Builder:
    """Builds nodes from the parser's events, so that no tag ever makes an object."""

    def __init__(self, text: str, file: str, is_json: bool) -> None:
        self._text, self._file, self._is_json = text, file, is_json
        self._anchors: dict[str, YamlNode] = {}
        self._written = 0  # A long collection is refused by this count, before it ends.
        if is_json:
            json.loads(text, parse_int=str)
            # JSON allows tabs and characters that YAML does not; strings are read from `_text`.
            text = re.sub(r"[^\n -~]", " ", text)
        self._events: Iterator[Any] = YAML(typ="safe", pure=True).parse(text)

    def document(self) -> YamlNode:
        next(self._events)
        if isinstance(next(self._events), events.StreamEndEvent):
            raise RuleError("the file is empty: it needs `pages:`", self._file, 1)
        root = self._node(next(self._events), ())
        next(self._events)
        if not isinstance(event := next(self._events), events.StreamEndEvent):
            raise self._error("a rule file is one YAML document: remove this `---`", event)
        return root

    def _error(self, problem: str, event: Any) -> RuleError:
        return RuleError(problem, self._file, event.start_mark.line + 1)

    def _node(self, event: Any, path: KeyPath) -> YamlNode:
        if isinstance(event, events.AliasEvent):
            node = self._alias(event)
        elif event.tag is not None:
            problem = f"YAML tags ({event.tag}) are not allowed: quote text that starts with `!`"
            raise self._error(problem, event)
        elif len(path) > MAX_DEPTH:
            raise self._error(f"nested more than {MAX_DEPTH} levels deep", event)
        else:
            scalar = isinstance(event, events.ScalarEvent)
            node = self._scalar(event, path) if scalar else self._collection(event, path)
            if event.anchor:
                self._anchors[event.anchor] = node
        if max(node.size, self._written) > MAX_NODES or node.height > MAX_DEPTH:
            limits = f"more than {MAX_NODES:,} values or {MAX_DEPTH} levels"
            raise self._error(f"{limits}, counting aliases: put many URLs in a `file`", event)
        return node

    def _alias(self, event: Any) -> YamlNode:
        if (node := self._anchors.get(event.anchor)) is None:
            problem = f"*{event.anchor} names no finished anchor: quote text that starts with `*`"
            raise self._error(problem, event)
        size = node.size + (len(node.value) // 100 if isinstance(node.value, str) else 0)
        return YamlNode(node.value, node.file, node.line, node.plain, node.after, size, node.height)

    def _scalar(self, event: Any, path: KeyPath) -> YamlNode:
        start, end, line = event.start_mark.index, event.end_mark.index, event.start_mark.line + 1
        if self._is_json or event.style:
            value = json.loads(self._text[start:end]) if self._is_json else event.value
            if isinstance(value, str):
                # Escapes may write a character as a surrogate pair. Join each pair, and replace a
                # lone half.
                value = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            return YamlNode(value, self._file, line)
        if problem := pasted_problem(event.value):
            raise self._error(problem, event)
        after = self._text[end : end + 200].partition("\n")[0]
        value = _typed(event.value, path)
        return YamlNode(value, self._file, line, plain=True, after=after, blank=not event.value)

    def _collection(self, start: Any, path: KeyPath) -> YamlNode:
        is_list = isinstance(start, events.SequenceStartEvent)
        value = self._items(path) if is_list else self._entries(path)
        parts = list(value.values()) if isinstance(value, dict) else value
        node = YamlNode(value, self._file, start.start_mark.line + 1, bool(start.flow_style))
        node.size += sum(part.size for part in parts)
        node.height += max((part.height for part in parts), default=0)
        return node

    def _items(self, path: KeyPath) -> list[YamlNode]:
        items: list[YamlNode] = []
        while not isinstance(event := next(self._events), events.SequenceEndEvent):
            self._written += 1
            items.append(self._node(event, (*path, len(items))))
        return items

    def _entries(self, path: KeyPath) -> dict[str, YamlNode]:
        entries: dict[str, YamlNode] = {}
        inherited: dict[str, YamlNode] = {}
        while not isinstance(event := next(self._events), events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent):
                raise self._error("a key must be text: quote what starts with `{` or `[`", event)
            self._written += 1
            written = self._node(event, path)
            key = event.value if written.plain else written.value
            node = self._node(next(self._events), (*path, key))
            node.line = written.line
            if node.value is None and not self._is_json:
                # The parser places a missing value at the next token, which may be lines away.
                end = event.end_mark.index
                node.after = self._text[end : end + 200].partition("\n")[0].lstrip(" :")
            if key == "<<" and written.plain:
                inherited = self._merged(node, event) | inherited
            elif key in entries:
                problem = f"`{key}` is already on line {entries[key].line}: remove or rename one"
                raise self._error(f"duplicate key: {problem}", event)
            else:
                entries[key] = node
        return inherited | entries

    def _merged(self, node: YamlNode, event: Any) -> dict[str, YamlNode]:
        merged: dict[str, YamlNode] = {}
        for part in node.value if isinstance(node.value, list) else [node]:
            if not isinstance(part.value, dict):
                raise self._error("`<<` takes a mapping, or a list of mappings", event)
            merged = part.value | merged
        return merged


def _typed(text: str, path: KeyPath) -> Any:
    """The value of an unquoted scalar. Dates, `01234` and `1.10` stay text, to lose nothing."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and (str(float(text)) == text or _DATA_KEYS.intersection(path)):
        return float(text)
    return text
