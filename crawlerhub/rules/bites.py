"""The places where YAML reads something other than what the author meant, and their mends."""

import re

from ruamel.yaml.error import MarkedYAMLError

from crawlerhub.rules.selectors import css_problem

_QUOTED = re.compile(r"""(?<![^\s\[{,])('(?:[^']|'')*'|"(?:[^"\\]|\\.)*")""")
_ENTRY = re.compile(r"\s*(?:- +)?(?:[^\s:{\[]+: +)?(.*)")
# Inside braces: text that holds a bracket, a template or a ` #`, or that starts with a sign.
_IN_BRACES = re.compile(
    r"[:,\[] *((?:[^\s:,{}\[\]][^,{}\[\]]*?)??(?:\$\{|(?<=[^\s:,{\[])[\[{]|(?<=\s)#(?=\S))"
    r"|(?<=[:,] )[>|*@%`]|(?<=: )\[[^\[\]]*\](?=\s*[^\s,}\]]))"
)


def quoted(text: str) -> str:
    return f'"{text}"' if "'" in text and not set(text) & set('"\\') else _single_quoted(text)


def _single_quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def syntax_problem(error: MarkedYAMLError, lines: list[str]) -> tuple[str, int]:
    """What to tell the author about YAML that does not parse, and on which line."""
    marks = (error.problem_mark, error.context_mark)
    here, opened = (min((mark or marks[0]).line, len(lines) - 1) for mark in marks)
    problem, context = error.problem or "", error.context or ""
    if "\\t" in problem or "\t" in lines[here][: len(lines[here]) - len(lines[here].lstrip())]:
        return "YAML does not allow a tab here: use spaces", here + 1
    if "escape" in problem or "double-quoted" in context:
        return "in double quotes a backslash is an escape: quote it with '...' instead", here + 1
    if "quoted scalar" in context:
        return "this quote is never closed: add the closing one", opened + 1
    if "simple key" in context:
        return "this line is not `key: value`: add a colon and a space after the key", opened + 1
    if "flow" in context or "alias" in context:
        for number in range(opened, here + 1):
            if text := _unquoted_in_braces(lines[number]):
                return f"YAML misreads {text} inside braces: quote it, {quoted(text)}", number + 1
    return _line_problem(problem, context, lines, here, opened)


def _line_problem(
    problem: str, context: str, lines: list[str], here: int, opened: int
) -> tuple[str, int]:
    value = _ENTRY.sub(r"\1", lines[here], count=1).strip()
    if "flow" in context and "node" not in context and (here > opened or not value):
        return "a bracket or brace is not closed: close it, or quote the text", opened + 1
    if error_in_value(value):
        return f"YAML misreads {value}: quote it, {quoted(value)}", here + 1
    mend = "Line it up with the keys beside it, and put `: ` after each key"
    return f"not valid YAML ({problem}). {mend}", here + 1


def error_in_value(value: str) -> bool:
    return value.startswith(tuple("[{>|*&@%`'\",")) or ": " in value or value.endswith(":")


def _unquoted_in_braces(line: str) -> str | None:
    masked = _QUOTED.sub(lambda found: "_" * len(found[0]), line[:1000])
    opening = re.search(r"[\[{]", masked)
    block_key = opening and not masked[: opening.start()].rstrip().endswith("$")
    found = _IN_BRACES.search(masked, opening.start() if opening and block_key else 0)
    if not found:
        return None
    start = found.start(1)
    start += re.match(r"(?:[\w-]+: +)?", masked[start:]).end()  # type: ignore[union-attr]
    depth = 0
    for end, char in enumerate(masked[start:], start):
        depth += (char in "[{(") - (char in "]})")
        if depth < 0 or (char == "," and depth == 0):
            return line[start:end].strip()
    return line[start:].strip()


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
    return css_problem(f"[{text}]") is None and (text == "title" or not _is_tag(text))


def _reads_as_css(text: str) -> bool:
    words = re.findall(r"(?<= )[^\W\d]\w*(?=[ ,]|$)", text)
    return css_problem(text) is None and all(map(_is_tag, words))


def _is_tag(word: str) -> bool:
    from lxml.html.defs import tags

    return word in tags or word in ("main", "picture", "template")
