"""Reads dates that count from now, such as "3 days ago" and 昨天. dateparser knows the phrases."""

import re
from datetime import datetime
from functools import lru_cache
from typing import Any

import regex

from crawlerhub.extract.base.guesses import Doubts
from crawlerhub.extract.values.types.dates.vocabulary import Vocabulary, any_of, folded, key, whole

_UNITS = ("decade", "year", "month", "week", "day", "hour", "minute", "second")
_LONGEST_PARSED = 100  # dateparser is slow, so it gets no text that is longer than this.
# dateparser lacks these phrases, and knows the ones that replace them.
_RESPELT = [
    (re.compile(old), new)
    for old, new in {
        r"(?<![\d年])半年": "6个月",
        r"(?<![\d年])半[个個]月": "15天",
        r"(?<!\d)半天": "12小时",
        r"(\d+)[个個]半小[时時]": r"\1小时30分钟",
        r"半[个個]?小[时時]": "30分钟",
        r"[个個](?:星期|[礼禮]拜)": "周",
        r"[个個](?=小[时時])": "",
        r"[以之](?=[前后後])": "",
        "[刚剛]才": "刚刚",
        "half an hour": "30 minutes",
        "half a year": "6 months",
        "(?:the )?day before yesterday": "2 days ago",
        "(?:the )?day after tomorrow": "in 2 days",
    }.items()
]
_LENGTH = re.compile(r"(?:\d{1,3} ?[^\W\d]+[.,]? ?){1,4}")
# After these, a phrase is only the end of a longer one, as in "twenty one days ago".
_CUT = re.compile(
    r"(?:\b(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty|before|after|from|of) "
    r"|[半几幾数數多余餘十百\d][.,/~-]?|-)\Z"
)


def read_relative(
    text: str, vocabulary: Vocabulary, base: datetime, doubts: Doubts
) -> datetime | None:
    """The whole text, or else the first phrase in it that says how long ago or ahead."""
    text = text[: 20 * _LONGEST_PARSED].strip(" ,")
    for old, new in _RESPELT:
        text = old.sub(new, text)
    if "zh" in vocabulary.extras:
        text = re.sub(r"([今昨明])日", r"\1天", text)
    # A phrase that counts comes before a word such as today, which may be part of a name.
    phrases = [
        (names_a_day(found[0], vocabulary), found.start(), -len(found[0]), found[0], language)
        for language, form in _phrases(vocabulary).items()
        for found in form.finditer(text)
    ]
    # dateparser takes any length of time for one in the past, even in "$100 a year".
    has_direction = phrases or _directions(vocabulary).search(text)
    is_worth_trying = len(text) <= _LONGEST_PARSED and (has_direction or _LENGTH.fullmatch(text))
    if is_worth_trying and (moment := _parse(text, tuple(vocabulary.extras), base)):
        if not has_direction:
            doubts.guessed(
                "guessed that a length of time lies in the past; add ago or 前 with `suffix`"
            )
        return moment
    if not phrases:
        return None
    is_a_day, start, _, phrase, language = min(phrases)
    if _CUT.search(text[:start][-20:]) or len(phrase) > _LONGEST_PARSED:
        return None
    moment = _parse(phrase, (language,), base)
    if moment and moment > base and not is_a_day:
        doubts.guessed("guessed that a phrase such as in 3 days is the date; use `regex`")
    return moment


def names_a_day(text: str, vocabulary: Vocabulary) -> bool:
    """Whether the text has a word such as yesterday."""
    return bool(_day_names(vocabulary).search(text))


@lru_cache(maxsize=64)
def _day_names(vocabulary: Vocabulary) -> re.Pattern[str]:
    return re.compile(whole(any_of(w for one in vocabulary.extras.values() for w in _days(one))))


def _days(extras: dict[str, Any]) -> set[str]:
    return {
        key(w) for what, words in extras["relative-type"].items() if "day" in what for w in words
    }


def _parse(text: str, languages: tuple[str, ...], base: datetime) -> datetime | None:
    moment: datetime | None = _parser(languages, base).get_date_data(text).date_obj
    return moment and moment.replace(tzinfo=None)


@lru_cache(maxsize=16)
def _parser(languages: tuple[str, ...], base: datetime) -> Any:
    from dateparser.date import DateDataParser

    settings = {"RELATIVE_BASE": base, "PARSERS": ["relative-time"]}
    return DateDataParser(languages=list(languages), use_given_order=True, settings=settings)


@lru_cache(maxsize=64)
def _directions(vocabulary: Vocabulary) -> re.Pattern[str]:
    """The words that make a text count from now, such as "ago" and "last week"."""
    lists = (words for one in vocabulary.extras.values() for words in one["relative-type"].values())
    named = {key(word) for words in lists for word in words}
    ahead = rf"\A{any_of(word for word in vocabulary.words('in') if len(word) > 1)} "
    return re.compile(f"{whole(any_of(named | vocabulary.words('ago')))}|{ahead}")


@lru_cache(maxsize=64)
def _phrases(vocabulary: Vocabulary) -> dict[str, Any]:
    return {name: regex.compile(_phrase(extras)) for name, extras in vocabulary.extras.items()}


def _phrase(extras: dict[str, Any]) -> str:
    def words(*entries: str) -> str:
        return any_of(key(word) for entry in entries for word in extras.get(entry, ()))

    spelt = (pair for one in extras.get("simplifications", ()) for pair in one.items())
    number = rf"(?:\d++(?:[.,]\d+)?|{any_of(key(w) for w, n in spelt if str(n).isdecimal())})"
    length = rf"(?:{number} ?{words(*_UNITS)}\.?(?:,? (?:{words('skip')} )?)?){{1,3}}"
    counted = (form for forms in extras.get("relative-type-regex", {}).values() for form in forms)
    # "now" and "this week" are too common in other senses to be taken from a longer text.
    just_now = {"刚刚", "剛剛", "just now"} & {*extras["relative-type"].get("0 second ago", ())}
    forms = [f"{length}{words('ago')}", f"{words('ago')} {length}(?<! )", *map(folded, counted)]
    return whole(f"(?<![0-9])(?:{'|'.join(forms)}|{any_of(_days(extras) | just_now)})")
