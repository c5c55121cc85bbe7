"""Rates how likely a name or label on a page is to last, as a cost: the lower, the better."""

import re
from functools import lru_cache

from crawlerhub.learn.search.generated import is_generated

# Hints are the words that a good name may hold, such as those of the field's name.
Hints = frozenset[str]

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[^\W\d_a-zA-Z]+")
_FILLERS = frozenset({"and", "class", "css", "data", "div", "for", "span", "text", "the", "xpath"})
_ENDING = re.compile(r"(?<=\w{4})(e[dr]?|or|ing|ion)$")
_PROPER_NAME = re.compile(r"[A-Z][a-z.]+( [A-Z&][\w.]*)+")
_OF_FRAME = frozenset({"app", "body", "content", "main", "page", "root"})
_NUMBERED = re.compile(r"\d{3}|[-_]\d+$|_ctl(?!00)\d\d")
_OF_LOOKS = re.compile(
    r"""(col|span|grid|offset|text|font|bg|border|float|pull|align|items|justify|gap|is|has)-.*
      | (flex|rounded|shadow|opacity|overflow|leading|tracking|whitespace|cursor|transition
        |duration|space-[xy]|(min|max)-[wh]|self|inset|ring|fw|fs|lh|u|uk|tw|pure-u|hidden
        |visible|inline|position|valign|display|padding|margin|colou?r)-.*
      | -?[mp][trblxyse]?-(\w+|\d\.\d) | [mp][trblxy]\d\d? | [dwhz]-[\w./]+ | (col|span|grid_)\d*
      | (small|medium|large|order|top|left|right|bottom|g[xy]?)-\d+
      | [\w-]+:[\w:./\[\]-]+ | [\w-]+-\[.+\]
      | active|selected|current|odd|even|first|last|clearfix|clear|left|right|center|flex|block
      | bold|small|large|hidden|visible|red|green|blue|gr[ae]y|container|wrapper|wrap|inner
      | relative|absolute|fixed|sticky|inline|rounded|shadow|border|truncate|uppercase|italic
      | underline|nowrap|cf|fl|fr|black|white|lazy(load(ed)?)?|loaded""",
    re.VERBOSE,
)


@lru_cache(maxsize=4096)
def words(text: str) -> Hints:
    """The meaningful words of a name, a label or a selector, in the singular."""
    found = (word.lower().removesuffix("s") or word for word in _WORD.findall(text))
    return frozenset(word for word in found if len(word) > 2 or not word.isascii()) - _FILLERS


def fit(text: str, hints: Hints) -> float:
    """A negative cost for a name that holds a hint, and the lowest if it holds nothing else."""
    own = words(text)
    if own & hints:
        return -0.4 - 0.3 * len(own & hints) / len(own)
    return -0.3 if hints and not _roots(own).isdisjoint(_roots(hints)) else 0.0


@lru_cache(maxsize=4096)
def _roots(hints: Hints) -> Hints:
    """The words without their endings, so that "Directed by" fits a field called director."""
    return frozenset(_ENDING.sub("", word) for word in hints)


def is_utility(name: str) -> bool:
    """Whether a class says how an element looks or what state it is in, and not what it is."""
    return bool(_OF_LOOKS.fullmatch(name))


@lru_cache(maxsize=16384)
def name_cost(name: str, hints: Hints) -> float:
    """The cost of relying on a class, an id or an attribute's value. A good one is below 1."""
    if is_generated(name):
        oddness = 2.6
    elif _NUMBERED.search(name):
        oddness = 3.0  # The number may belong to this one page or row.
    elif is_utility(name):
        oddness = 1.6
    else:
        oddness = 0.3 * (name in _OF_FRAME) + 0.5 * name[-1:].isdigit()
    return oddness + len(name) / 500 + fit(name, hints)


def label_cost(text: str, marked: bool, hints: Hints) -> float | None:
    """The cost of relying on a label, or None if the text is no label.

    `marked` says that its markup is that of a label, such as `th` or `dt`.
    """
    if not 0 < len(text) <= 40 or re.search(r"\n|\$\{", text) or not any(map(str.isalpha, text)):
        return None
    fitting = fit(text, hints)
    if fitting:
        return fitting + 2 * bool(re.search(r"\d{3}", text))  # A year or a price is of one page.
    ambiguity = 0.0 if text.endswith((":", "：")) else 0.2 if marked else 2.0
    ambiguity += 2.0 * bool(not marked and _PROPER_NAME.fullmatch(text))
    return ambiguity + 2 * any(map(str.isdigit, text)) + 0.5 * (text.count(" ") > 2)
