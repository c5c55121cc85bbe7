"""Hints for the places where YAML reads something other than what the author meant."""

import json
import re

from ruamel.yaml.error import MarkedYAMLError

from crawlerhub.rules.base.selectors import css_problem

_QUOTED = re.compile(r"""(?<![^\s\[{,])('(?:[^']|'')*'|"(?:[^"\\]|\\.)*")""")
_ENTRY = re.compile(r"\s*(?:- +)?(?:[^\s:{\[]+: +)?(.*)")
_VALUE_START = re.compile(r"(?:^|[{\[,]|: )\s*+(?!- |[\w-]+:(?: |$)|[{#] )")
_MISREAD = re.compile(r"[>|*@%`#]|\[.*\].*[^\]]$|[^\[{].*(?:[\[{]| #\S)")


def quoted(text: str) -> str:
    if "'" in text and not set(text) & set('"\\'):
        return f'"{text}"'
    return "'" + text.replace("'", "''") + "'"


def pasted_problem(text: str) -> str | None:
    """The problem with unquoted text that was pasted from a web page, chat or word processor."""
    if text.startswith("```"):
        return "this line is a Markdown fence: delete it"
    if re.search("[\u00a0\u200b]|^\u3000", text):
        return "a no-break, wide or invisible space: retype it as a space, or quote the text"
    if re.fullmatch("[‘“].*[’”]", text):
        return "curly quotes do not quote: retype them as '...'"
    return None


def json_problem(error: json.JSONDecodeError) -> str:
    """What to tell the author about JSON that does not parse."""
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not error.doc.strip():
        return "the file is empty"
    if rest.startswith(("#", "//", "/*")):
        return "JSON has no comments: delete this one"
    if rest.startswith(("'", "“", "”", "‘", "：", "，")):
        return f"JSON has no {rest[0]}: retype it as a plain double quote, colon or comma"
    # Python points at the bracket or, from 3.13 on, at the comma.
    if re.match(r",\s*[]}]", before[-1:] + rest) or re.match(r",\s*[]}]", rest):
        return "JSON allows no comma before a closing bracket: delete it"
    fix = "Look for a missing or extra comma, quote or bracket"
    return pasted_problem(rest[:3]) or f"{error.msg}. {fix}"


def syntax_problem(error: MarkedYAMLError, lines: list[str]) -> tuple[str, int]:
    """What to tell the author about YAML that does not parse, and on which line."""
    marks = (error.problem_mark, error.context_mark)
    here, opened = (min((mark or marks[0]).line, len(lines) - 1) for mark in marks)
    problem, context = error.problem or "", error.context or ""
    if "\\t" in problem or re.match(r" *\t", lines[here]):
        return "YAML does not allow a tab here: use spaces", here + 1
    for number in (here, opened):
        if pasted := pasted_problem(lines[number]):
            return pasted, number + 1
    if "double-quoted" in context:
        return "in double quotes a backslash is an escape: quote it with '...' instead", here + 1
    if "quoted scalar" in context:
        return "this quote is never closed: add the closing one", opened + 1
    if "simple key" in context:
        return "this line is not `key: value`: add a colon and a space after the key", opened + 1
    in_braces = "flow" in context
    for number in range(opened if in_braces else here, here + 1):
        if text := _misread(lines[number][:1000], in_braces):
            return f"YAML misreads {text}: quote it, {quoted(text)}", number + 1
    if in_braces:
        return "a bracket, brace or comma is missing, or not closed: add it", opened + 1
    fix = "Line it up with the keys beside it, and put `: ` after each key"
    return f"not valid YAML ({problem}). {fix}", here + 1


def _misread(line: str, in_braces: bool) -> str | None:
    """The text on this line that needs quotes."""
    value = _ENTRY.sub(r"\1", line, count=1)
    masked = _QUOTED.sub(lambda found: "_" * len(found[0]), value).split(" # ")[0].rstrip()
    value = value[: len(masked)]
    if in_braces or value.startswith(("{", "[")):
        for found in _VALUE_START.finditer(masked):
            start = found.end()
            end = _end_of_value(masked, start)
            if _MISREAD.match(masked[start:end].rstrip()):
                return value[start:end].rstrip()
    signs = value.startswith(tuple("[{>|*&@%`'\",")) or ": " in value or value.endswith(":")
    return value if signs and not in_braces else None


def _end_of_value(text: str, start: int) -> int:
    depth = 0
    for end, char in enumerate(text[start:], start):
        depth += (char in "[{(") - (char in "]})")
        if depth < 0 or (char == "," and depth == 0):
            return end
    return len(text)


def lost_to_comment(text: str, after: str, kind: str) -> str | None:
    """The whole of an unquoted selector, regex or label whose end YAML took for a comment."""
    found = re.match(r"(\s*)(#(?!\s).*?)(\s+#\s.*)?\s*$", after)
    if not found:
        return None
    gap, tail = found[1], found[2]
    if not text:
        return tail
    if kind == "label":
        meant = tail == "#"
    elif kind == "regex":
        meant = len(gap) == 1 and re.search(r"\\\w|[(\[][^ ]*[+*]", tail) is not None
    else:
        meant = (len(gap) == 1 or " " not in tail) and _reads_as_css(tail)
    return f"{text} {tail}" if meant else None


def is_attribute_selector(text: str) -> bool:
    """Whether `[text]` is more likely CSS than a list of one fallback."""
    return css_problem(f"[{text}]") is None and (text == "title" or not is_tag(text))


def _reads_as_css(text: str) -> bool:
    words = re.findall(r"(?<= )[^\W\d]\w*(?=[ ,]|$)", text)
    return text.isascii() and css_problem(text) is None and all(map(is_tag, words))


def is_tag(word: str) -> bool:
    from lxml.html.defs import tags

    return word in tags or word in ("main", "picture", "template")
