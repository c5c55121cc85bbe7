"""The forms in which a day is written, as regexes for folded text in lower case.

The groups `a`, `b` and `c` hold numbers whose order is not known, and `name` a month's name.
"""

import re
from functools import lru_cache

from crawlerhub.extract.values.types.dates.vocabulary import Vocabulary, any_of, whole
from crawlerhub.extract.values.types.languages import LETTER

# How much of a date is written. Of several in a text, the first of the fullest kind is read.
WITH_YEAR, WITH_SHORT_YEAR, NO_YEAR, NO_DAY = range(4)
THROUGH = "(?: ?[-~&至到] ?| (?:to|and|bis|und|au|et|al?|tot|по|through|until) )"

Forms = list[tuple[int, re.Pattern[str]]]

_START = r"(?<!\d)(?<!\d[:.h])"
_NOTHING_ELSE = r"(?!\d|:\d|[月월万]| ?(?:[ap]\.? ?m\b|h\b|h\d|uhr|[时時点點시]))"
_DAY, _MONTH = rf"(?P<day>\d\d?){_NOTHING_ELSE}", r"(?P<month>\d\d?)"
_YEAR, _RECENT_YEAR = r"(?P<year>[12]\d{3})(?!\d)", r"(?<!\d)(?P<year>19[89]\d|20[0-3]\d)(?!\d)"
_A, _B, _MARK = r"(?P<a>\d\d?)", r"(?P<b>\d\d?)", " ?[-/.] ?"
_IN_DIGITS = {
    WITH_YEAR: [
        # 2024-03-05, also where its time follows with no space
        rf"(?<!\d)(?P<year>\d{{4}}) ?[-/.·_\\] ?{_MONTH} ?[-/.·_\\] ?"
        r"(?P<day>\d\d?)(?:(?!\d)|(?=\d\d:))",
        # 2024 03-05, as a calendar leaf shows it
        rf"{_RECENT_YEAR}(?:{_MARK}|年? ){_MONTH}(?:{_MARK}| ){_DAY}(?![./-]\d|[a-z])",
        rf"{_START}{_A}(?P<mark>{_MARK}| ){_B}(?P=mark){_YEAR}",  # 03/05/2024
        rf"{_START}{_A}(?P<mark>[-/.]){_B}(?:[.,]? |/){_RECENT_YEAR}(?![-/.年]\d)",  # 03-05 2024
        rf"{_START}{_DAY}日?(?: | ?/ ?){_YEAR}[-/.年]{_MONTH}(?!\d|[-/.月] ?\d)",  # 05 2024-03
    ],
    WITH_SHORT_YEAR: [
        # 113/03/05, in Taiwan
        rf"(?<![\d.,/-])(?P<year>1[0-2]\d)(?P<mark>[-/.])(?P<month>\d\d)(?P=mark){_DAY}(?![./-]\d)",
        # 03/05/24
        rf"{_START}(?<!\d[/-])(?<!\bv){_A}(?P<mark>[-/.] ?){_B}(?P=mark)(?P<c>\d\d?)"
        r"(?!\d|:\d|(?P=mark)\d(?<! \d))",
        # 20240305 among other text, where it may be an id
        r"(?<![a-z\d.])(?P<year>(?:19|20)\d\d)(?P<month>0\d|1[0-2])(?P<day>[0-3]\d)(?![a-su-z\d])",
    ],
    NO_YEAR: [
        # 03-05 or 5. 3.
        rf"{_START}(?<![a-z/.$€£¥年-]){_A}(?P<mark>[-/]|\. ?){_B}"
        r"(?!\d|[:/]\d|[月万a-z]|(?P=mark)\d)",
    ],
    NO_DAY: [
        # 2024-03, alone or as the start of a range
        rf"(?<![\d/.-]){_YEAR}[-/.]{_MONTH}(?<!\.[1-9])(?=\W*\Z|{THROUGH}(?:(?:19|20)\d\d|今))",
        rf"\A\W*{_MONTH}[-/]{_YEAR}\W*\Z",  # 03/2024
    ],
}


@lru_cache(maxsize=1)
def forms_in_digits() -> Forms:
    return _compiled(_IN_DIGITS)


@lru_cache(maxsize=64)
def forms_with_names(vocabulary: Vocabulary) -> Forms:
    name = rf"(?P<name>{any_of(vocabulary.months)})(?:(?<!\d)|(?!\d))"
    numbered = rf"(?<!\d){_MONTH} ?[月월]"
    month, word = f"(?:{name}|{numbered})", f"(?:{whole(name)}|{numbered})"
    gap = rf"(?:[ ,./'-]|{any_of(vocabulary.within_dates)}){{0,7}}?"
    after_year, ordinal = any_of(vocabulary.after_field("y")), "(?:st|nd|rd|th)?"
    # Two digits are a year only where they cannot be a count or an hour.
    short = r"(?:(?<=['/-])|(?=\d\d(?:\W*\Z|[ ,]+(?:\w+ )?\d\d?:)))(?P<year>\d\d)(?![\d:]|\.[\d.])"
    # Before a month and a space, four digits may be a count: 阅读 1523 1月5日.
    leading_year = rf"(?<!\d)(?=\d{{4}}(?! +\d+ ?[月월])|19[89]\d|20[0-3]\d){_YEAR}(?! - )"
    no_count = r"(?![.,]\d|(?![日号號星周週上下凌晚早中])[\u3400-\u9fff])"
    forms = {
        WITH_YEAR: [
            rf"{_START}{_DAY}{gap}{month}{gap}{_YEAR}",  # 5 March 2024
            # March 5, 2024 or March 5-7, 2024
            rf"{word}{gap}{_DAY}(?:{ordinal}{THROUGH}\d\d?(?!\d))?{gap}"
            rf"(?!(?<=\d )1[0-8]\d\d [a-z]){_YEAR}",
            rf"{leading_year}{gap}{month}{gap}{_DAY}{no_count}",  # 2024年3月5日
            rf"{numbered} ?{_DAY}日 {_RECENT_YEAR}(?=年?\Z)",  # 3月5日 2024
            rf"(?<!\d){_YEAR}\.? {after_year}\.? {_DAY}{gap}{name}",  # 2024. gada 5. marts
        ],
        WITH_SHORT_YEAR: [
            rf"{_START}{_DAY}{gap}{name}{gap}{short}",  # 05-Mar-24
            rf"{_START}{_DAY}-{numbered} ?-{short}",  # 05-3月-24
            rf"{whole(name)}{gap}{_DAY}{ordinal}(?:, ?| ?'|/| ){short}",  # Mar 5 '24
        ],
        NO_YEAR: [
            rf"{_START}{_DAY}{gap}{name}(?!{LETTER})",  # 5 March
            rf"(?<!年){word}\.?(?:, |[ /-])?{_DAY}(?![.,]\d)",  # March 5 or 3月5日
        ],
        NO_DAY: [
            rf"{word}{gap}{_YEAR}",  # March 2024
            rf"{whole(name)}\.? ?'(?P<year>\d\d)(?!\d)",  # Mar '24
            rf"{leading_year}{gap}{month}(?!{LETTER}|[初上中下底末])",  # 2024年3月
            rf"\A{month}\Z",
        ],
    }
    return _compiled(forms)


@lru_cache(maxsize=64)
def weekday_forms(vocabulary: Vocabulary) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """A weekday at the end of the text before a date, and one at the start of that after it."""
    weekday = whole(f"({any_of(w for w in vocabulary.weekdays if len(w) > 2 or not w.isascii())})")
    return re.compile(rf"{weekday}[ ,.]*\Z"), re.compile(rf"[日号일]?+[ ,(]*{weekday}")


def _compiled(forms: dict[int, list[str]]) -> Forms:
    return [(kind, re.compile(form)) for kind, some in forms.items() for form in some]
