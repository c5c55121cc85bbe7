"""What a robots.txt allows one user agent, by RFC 9309.

Scrapy's parser, Protego, takes a group for any name that starts with the group's, lets
`Allow: /index.html` allow `/`, and cannot tell apart paths whose bytes are not UTF-8.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

# Common misspellings count, and so does a line that lacks its colon.
_LINE = re.compile(
    rb"(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>diss?all?[oa]w|diasllow)"
    rb"|(?P<delay>crawl[- ]delay))(?:\s*:|\s|$)",
    re.IGNORECASE,
)
_SETTING = re.compile(rb"(?:crawl[- ]delay|request-rate|visit-time|content-signal)\b", re.I)
_ODD_SPACE = re.compile("\xa0|\u3000".encode())
_ADDRESS = re.compile(r"https?://[^\s;)]*|[^\s;(]+@[^\s;)]+")
_VERSIONED = re.compile(r"(?!mozilla/)([^/]+)/v?[\d.]*")
_KEPT_ESCAPE = re.compile(rb"%(2F|25)", re.IGNORECASE)
_PLAIN = re.compile(r"[\w.~/=-]*", re.ASCII).fullmatch


class _Rule(NamedTuple):
    length: int
    allows: bool
    parts: list[str]  # Any text may stand between these.
    anchored: bool

    def matches(self, path: str) -> bool:
        first, *others = self.parts
        if not path.startswith(first):
            return False
        end = len(first)
        for part in others:
            if (start := path.find(part, end)) < 0:
                return False
            end = start + len(part)
        return not self.anchored or (path.endswith(others[-1]) if others else path == first)


@dataclass(slots=True)
class _Group:
    delays: dict[str, float] = field(default_factory=dict)  # It has every user agent of the group.
    lines: list[tuple[bool, bytes]] = field(default_factory=list)


class RobotsRules:
    def __init__(self, text: bytes, user_agent: str) -> None:
        groups = list(_groups(text))
        ours = _chosen_name({name for group in groups for name in group.delays}, user_agent)
        groups = [group for group in groups if ours in group.delays]
        self.delay = max((group.delays[ours] for group in groups), default=0.0)
        rules = (_rule(*line) for group in groups for line in group.lines if line[1])
        self._rules = sorted(rules, reverse=True)  # The longest wins, and in a tie `Allow` does.
        self._starts = tuple(rule.parts[0] for rule in self._rules)

    def allows(self, url: str) -> bool:
        path = "/" + "".join(url.partition("#")[0].split("/", 3)[3:])
        path = path if _PLAIN(path) else _normal(path.encode(errors="replace"))
        if path == "/robots.txt" or not path.startswith(self._starts):
            return True
        matching = (
            rule.allows
            for start, rule in zip(self._starts, self._rules, strict=True)
            if path.startswith(start) and rule.matches(path)
        )
        return next(matching, True)


def _groups(text: bytes) -> Iterator[_Group]:
    group, ended, has_setting = _Group(), True, False
    for line in _ODD_SPACE.sub(b" ", text.removeprefix(b"\xef\xbb\xbf")).splitlines():
        found = _LINE.match(line := line.strip())
        # Many sites give a user agent only a delay or the like, and end its group by an empty line.
        ended |= has_setting and not line
        has_setting = bool(_SETTING.match(line)) or (has_setting and not found)
        if found is None:
            continue
        value = line[found.end() :].partition(b"#")[0].strip()
        if found.lastgroup == "agent":
            if ended:
                yield group
                group, ended = _Group(), False
            group.delays.setdefault(_name(value), 0.0)
        elif found.lastgroup == "delay":
            with suppress(ValueError):
                if 0 < (delay := float(value)) < float("inf"):
                    group.delays = {name: own or delay for name, own in group.delays.items()}
        else:
            group.lines.append((found.lastgroup == "allow", value))
            ended = True
    yield group


def _name(value: bytes) -> str:
    name = value.decode(errors="replace").lower()
    if name.split()[:1] == ["*"]:
        return "*"
    name = name.replace("*", "")
    return versioned[1] if (versioned := _VERSIONED.fullmatch(name)) else name


def _chosen_name(names: set[str], user_agent: str) -> str:
    """The longest that stands whole in the User-Agent header, or else `*`."""
    products = _ADDRESS.sub("", user_agent.lower())
    whole = [
        name
        for name in sorted(names)
        if name
        and name in products
        and re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", products)
    ]
    # Nearly every header starts with Mozilla, so any other name says more.
    return max(whole, key=lambda name: (name != "mozilla", len(name)), default="*")


def _rule(allows: bool, pattern: bytes) -> _Rule:
    anchored = pattern.endswith(b"$")
    parts = [_normal(part) for part in pattern.removesuffix(b"$").split(b"*")]
    return _Rule(len("*".join(parts)) + anchored, allows, parts, anchored)


def _normal(path: bytes) -> str:
    """One spelling for all ways of escaping the same bytes. An escaped slash stays apart."""
    kept = _KEPT_ESCAPE.sub(lambda escape: b"%25" + escape[1].upper(), path)
    return quote(unquote_to_bytes(kept), safe="/%=")
