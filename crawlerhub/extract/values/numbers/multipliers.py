"""Reads what multiplies a number, such as 万, Mio. or the M of 1.2M, and tells it from a unit."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum
from functools import cache, lru_cache
from typing import NamedTuple

from crawlerhub.extract.documents.edges import EDGE
from crawlerhub.extract.values.languages import COMMON, LETTER, UNSPACED, cldr, has_han, normalized
from crawlerhub.extract.values.numbers.currencies import currency_after
from crawlerhub.extract.values.numerals import POWERS

_MULTIPLIED = (
    "guessed that a letter multiplies the number; set `locale`, or cut it off with `regex`"
)
_LEFT_OUT = "guessed that a letter is a unit and no multiplier; set `locale`, or use `regex`"
_FOREIGN = "left out a word that may multiply the number; set `locale`"
_OTHER_LANGUAGES = ("es", "fr", "pl", "tr", "id", "vi", "sv", "cs", "uk", "ar", "hi", "fa")

# Sites in any language use these letters, and CLDR lacks some of these words.
_SYMBOLS = {"k": 3, "K": 3, "w": 4, "W": 4, "M": 6, "m": 6, "mn": 6, "B": 9, "b": 9, "bn": 9}
_SYMBOLS |= {"Cr": 7, "cr": 7, "Md": 9, "T": 12, "tn": 12, "MM": 6, "Mn": 6, "Bn": 9}
_WORDS = {"hundred": 2, "lac": 5, "lacs": 5, "lakhs": 5, "crores": 7, "tsd": 3, "bln": 9}
_WORDS |= {"mrd": 9, "mds": 9, "백": 2} | {unit: p for unit, p in POWERS.items() if p > 1}
# These multiply, as in 5 M€. Other letters are part of the sign, as in 5 T$.
_BEFORE_A_SIGN = {"k", "K", "M", "Md", "Mn", "mn", "bn", "w", "W"}

_GAP = re.compile(rf"(?:(?:\n| ?[余多餘])(?=[万萬亿億]))? ?{EDGE}?")
_SYMBOL = re.compile(rf"( ?){EDGE}?([A-Z](?=[A-Z]{{3}}\b)|{LETTER}{{1,2}})(?!-{LETTER})\.?")
_NEXT_WORD = re.compile(rf" ?{EDGE}?([^\s\d.,;()/+{EDGE}]{{2,}})")
_GOES_ON = re.compile(rf"{LETTER}|[\u0900-\u0dff]|\d| ;|['’]s")
_LONGEST_WORD = 24


class Setting(NamedTuple):
    """What stands around a number, and helps to tell a multiplier from a unit."""

    locale: str | None
    currency: str | None  # This one stands before the number.
    has_fraction: bool
    before: str  # This is the text that stands before the number.


class Multiplier(NamedTuple):
    power: int
    end: int
    guess: str | None = None


def read_multiplier(text: str, start: int, setting: Setting) -> Multiplier:
    """The multipliers that follow a number, such as the two of 千万. The power is 0 for none."""
    total = last = _one(text, start, setting)
    while last.power and (one := _word(text, last.end, setting.locale)) and one.power > last.power:
        total, last = Multiplier(total.power + one.power, one.end, total.guess), one
    return total


def power_around(before: str, after: str, locale: str | None) -> int | None:
    """The power of a multiplier that leads, as in Swahili's "elfu 12", or stands on both sides."""
    leading = _vocabulary(locale).leading if locale else {}
    word = leading and re.search(r"([^\s\d-]+) ?-?\Z", before[-_LONGEST_WORD:])
    if not word:
        return None
    following = after[:_LONGEST_WORD].split()[:1] or [""]
    return leading.get((word[1], following[0])) or leading.get((word[1], ""))


def _one(text: str, start: int, setting: Setting) -> Multiplier:
    if found := _word(text, start, setting.locale) or _symbol(text, start, setting):
        return found
    word = None if setting.locale else _NEXT_WORD.match(text, start)
    return Multiplier(0, start, _FOREIGN if word and word[1].lower() in _other_words() else None)


def _word(text: str, start: int, locale: str | None) -> Multiplier | None:
    gap = _GAP.match(text, start)
    assert gap is not None  # It matches the empty text.
    start, ahead = gap.end(), text[gap.end() : gap.end() + _LONGEST_WORD]
    if not ahead[:1].isalpha():
        return None
    vocabulary = _vocabulary(locale)
    if has_han(ahead[0]) and ahead.startswith(_han_units()):
        return None
    for size in range(min(len(ahead), vocabulary.longest), 0, -1):
        word, end = ahead[:size], start + size
        power = vocabulary.exact.get(word) or vocabulary.words.get(word.lower())
        if power and (re.match(f"[{UNSPACED}]", word) or _ends_a_word(text, end)):
            if text.startswith(".", end) and word.isalpha():
                end += 1
            return Multiplier(power, end)
    # 兆 also counts megabytes, and 조 the articles of a law.
    if ahead[0] in "兆조" and re.match(r".(?:[円元원]| ?\d+[億亿억])", ahead):
        return Multiplier(12, start + 1)
    return None


def _ends_a_word(text: str, end: int) -> bool:
    return not _GOES_ON.match(text, end) or (not text[end - 1].isascii() and text[end].isascii())


class _Verdict(Enum):
    """Whether a letter after a number multiplies it, with the remark where that is a guess."""

    MULTIPLIER = True, None
    LIKELY_MULTIPLIER = True, _MULTIPLIED
    LIKELY_UNIT = False, _LEFT_OUT
    UNIT = False, None


class _Symbol(NamedTuple):
    letters: str
    is_attached: bool
    rest: str  # This is the text that follows.

    @property
    def is_last(self) -> bool:
        return not re.match(r"\W*\w", self.rest)

    @property
    def is_often_a_unit(self) -> bool:
        return len(self.letters) == 1 and (self.letters.islower() or self.letters in "LTWE")


def _symbol(text: str, start: int, setting: Setting) -> Multiplier | None:
    found = _SYMBOL.match(text, start)
    if found is None:
        return None
    symbol = _Symbol(found[2], not found[1], text[found.end() :][:16])
    own = _vocabulary(setting.locale).symbols.get(found[2]) if setting.locale else None
    if found[2] == "L" and setting.currency in ("₹", "Rs", "INR"):
        own = _vocabulary("en_IN").symbols["L"]
    if (power := own or _SYMBOLS.get(found[2])) is None:
        return None
    is_priced = currency_after(symbol.rest, setting.locale) and (own or found[2] in _BEFORE_A_SIGN)
    # Only a currency's code may follow with no space, as in 5 MSEK.
    if not (_ends_a_word(text, found.end(2)) or (is_priced and symbol.rest[:3].isupper())):
        return None
    if is_priced or (symbol.is_attached and found[2] in "kK"):
        verdict = _Verdict.MULTIPLIER
    elif setting.currency:
        verdict = _in_a_price(symbol, setting, bool(own))
    elif own:
        verdict = _of_the_locale(symbol, setting)
    else:
        is_east_asian = has_han(text) or (setting.locale or "")[:2] in ("zh", "ja", "ko")
        verdict = (_w if found[2] in "wW" else _foreign)(symbol, setting, bool(is_east_asian))
    multiplies, guess = verdict.value
    return Multiplier(power, found.end(), guess) if multiplies else Multiplier(0, start, guess)


def _in_a_price(symbol: _Symbol, setting: Setting, is_own: bool) -> _Verdict:
    """$5m is five million. $5 m may be the price of a metre, and $20 M that of a size."""
    if symbol.is_attached or is_own or len(symbol.letters) > 1 or symbol.letters in "kK":
        return _Verdict.MULTIPLIER
    if symbol.is_often_a_unit or not setting.has_fraction:
        return _Verdict.LIKELY_UNIT
    return _Verdict.MULTIPLIER


def _of_the_locale(symbol: _Symbol, setting: Setting) -> _Verdict:
    if not symbol.is_often_a_unit or symbol.letters == "k":
        return _Verdict.MULTIPLIER
    if symbol.is_last:
        return _Verdict.LIKELY_MULTIPLIER
    return _Verdict.LIKELY_UNIT if symbol.is_attached or setting.has_fraction else _Verdict.UNIT


def _w(symbol: _Symbol, setting: Setting, is_east_asian: bool) -> _Verdict:
    """Chinese sites write w for 万, and W is a watt everywhere."""
    is_lower = symbol.letters == "w"
    if symbol.is_attached and symbol.rest.startswith("+"):
        return _Verdict.MULTIPLIER
    if is_east_asian and is_lower and setting.has_fraction:
        return _Verdict.MULTIPLIER
    if is_east_asian and symbol.is_attached:
        is_likely = is_lower or (setting.has_fraction and symbol.is_last)
        return _Verdict.LIKELY_MULTIPLIER if is_likely else _Verdict.LIKELY_UNIT
    return _Verdict.LIKELY_UNIT if setting.has_fraction and is_lower else _Verdict.UNIT


def _foreign(symbol: _Symbol, setting: Setting, is_east_asian: bool) -> _Verdict:
    """A letter of English. In Chinese, M is nearly always metres or megabytes."""
    letters = symbol.letters
    if letters in ("bn", "Bn", "Cr"):
        return _Verdict.MULTIPLIER
    if letters not in ("M", "B") or is_east_asian or not symbol.is_attached:
        is_doubtful = letters in ("k", "K", "M", "B") or (symbol.is_attached and letters != "MM")
        return _Verdict.LIKELY_UNIT if is_doubtful else _Verdict.UNIT
    if re.search(rf"(?:{LETTER}|%)\Z", setting.before):  # It is part of a name, as in S4M.
        return _Verdict.UNIT
    if setting.has_fraction:
        return _Verdict.MULTIPLIER
    is_likely = letters == "M" or not re.search(r"\w", setting.before)
    return _Verdict.LIKELY_MULTIPLIER if is_likely else _Verdict.LIKELY_UNIT


class _Vocabulary(NamedTuple):
    words: dict[str, int]  # These are in lower case, and match in any.
    exact: dict[str, int]
    symbols: dict[str, int]  # These have one or two letters, so they may be units too.
    leading: dict[tuple[str, str], int]  # These are by the words before and after the digits.
    longest: int


@lru_cache(maxsize=64)
def _vocabulary(locale: str | None) -> _Vocabulary:
    """The multipliers of a locale, with those of English and Chinese. None has the common ones."""
    words: dict[str, int] = {}
    known = _Vocabulary(words, {}, {}, {}, _LONGEST_WORD)
    for tag in (locale, "en", "en_IN") if locale else (*COMMON, "en_IN"):
        for before, after, power in _compact_forms(tag):
            bare = after.rstrip(".")
            if before:
                known.leading.setdefault((before, after), power)
            elif re.fullmatch(f"{LETTER}{{1,2}}", bare):
                if tag == locale:
                    known.symbols.setdefault(bare, power)
            elif power >= 12 and len(bare) < 4:  # "6 Bio Eier" are no six trillion eggs.
                if tag == locale or bare != after:
                    known.exact.setdefault(after, power)
            elif tag == locale or bare not in ("mil", "mille"):  # These are units in English.
                words.setdefault(bare.lower(), power)
    words |= {word: power for word, power in _WORDS.items() if word not in words}
    return known


@cache
def _other_words() -> set[str]:
    """Multipliers that are too short, or of languages too rare, to trust without a locale."""
    forms = (form for tag in _OTHER_LANGUAGES for form in _compact_forms(tag))
    return {after.rstrip(".").lower() for _, after, _ in forms} - {"mn", "md"}


def _compact_forms(tag: str) -> Iterator[tuple[str, str, int]]:
    """The text before and after the digits of each of CLDR's compact forms, and its power."""
    for _, by_plural in sorted(cldr(tag).compact_decimal_formats.items(), reverse=True):
        forms: Counter[tuple[str, str, int]] = Counter()
        for size, form in (pair for by_size in by_plural.values() for pair in by_size.items()):
            written = normalized(form.pattern).partition(";")[0].replace("'", "")
            parts = re.fullmatch(r"([^0]*)(0+)([^0]*)", written)
            if parts and (parts[1] or parts[3]):
                forms[parts[1].strip(), parts[3].strip(), len(size) - len(parts[2])] += 1
        # A few forms have a zero too many or too few, so a word's most common power comes first.
        yield from (form for form, _ in forms.most_common())


@cache
def _han_units() -> tuple[str, ...]:
    """Units whose names begin as a multiplier does: 5千克 are 5 kilograms."""
    from babel.units import get_unit_name

    units = "mass-kilogram length-kilometer power-kilowatt energy-kilocalorie energy-kilojoule"
    units += " pressure-kilopascal pressure-hectopascal frequency-kilohertz digital-kilobyte"
    units += " digital-megabyte power-megawatt frequency-megahertz pressure-megapascal"
    names = (get_unit_name(u, locale=tag) for u in units.split() for tag in ("zh", "zh_Hant"))
    return ("百分", "千分", "千伏", "千米", "百科", "百度", *{name for name in names if name})
