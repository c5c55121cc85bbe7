"""Reads what multiplies a number, such as 万, Mio. or the M of 1.2M."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from crawlerhub.extract.documents.edges import EDGE, MARKS
from crawlerhub.extract.values.types.languages import COMMON, LETTER, UNSPACED, has_han, normalized
from crawlerhub.extract.values.types.numbers.currencies import currency_after
from crawlerhub.extract.values.types.numbers.letters import (
    Surroundings,
    Symbol,
    begins_another_word,
    judge,
)
from crawlerhub.extract.values.types.numerals import POWERS
from crawlerhub.rules.base.locales import cldr

_LETTER = "guessed whether a letter multiplies the number; cut it off with `regex`, or `replace` it"
_LETTER_WITHOUT_LOCALE = f"{_LETTER}, or set `locale`"
_WORD = "guessed whether a word after the number multiplies it; narrow the selector, or use `regex`"
_FOREIGN = "left out a word that may multiply the number; set `locale`"
_OTHER_LANGUAGES = ("es", "fr", "pl", "tr", "id", "vi", "sv", "cs", "uk", "ar", "hi", "fa")

# Sites in any language use these letters, and CLDR lacks some of these words.
_SYMBOLS = {"k": 3, "K": 3, "w": 4, "W": 4, "M": 6, "m": 6, "mn": 6, "B": 9, "b": 9, "bn": 9}
_SYMBOLS |= {
    "Cr": 7,
    "cr": 7,
    "Md": 9,
    "T": 12,
    "tn": 12,
    "MM": 6,
    "Mn": 6,
    "Bn": 9,
    "к": 3,
    "К": 3,
}
_WORDS = {"hundred": 2, "lac": 5, "lacs": 5, "lakhs": 5, "crores": 7, "tsd": 3, "bln": 9}
_WORDS |= {"mrd": 9, "mds": 9, "trn": 12, "teur": 3, "백": 2} | {
    unit: p for unit, p in POWERS.items() if p > 1
}

_GAP = re.compile(rf"(?:(?:\n| ?[余多餘来來个個几幾])(?=[万萬亿億])|\n(?=\w+\Z))? ?[{MARKS}]?")
_SYMBOL = re.compile(rf"( ?)[{MARKS}]?([A-Z](?=[A-Z]{{3}}\b)|{LETTER}{{1,2}})(?!-{LETTER})\.?")
_NEXT_WORD = re.compile(rf" ?{EDGE}?([^\s\d.,;()/+{EDGE}]{{2,}})")
_GOES_ON = re.compile(rf"{LETTER}|\d| ;|['’]s")
_LONGEST_WORD = 24


class Multiplier(NamedTuple):
    power: int
    end: int
    guess: str | None = None


def read_multiplier(text: str, start: int, around: Surroundings) -> Multiplier:
    """The multipliers that follow a number, such as the two of 千万. The power is 0 for none."""
    total = last = _one(text, start, around)
    while last.power and (one := _word(text, last.end, around.locale)) and one.power > last.power:
        total, last = Multiplier(total.power + one.power, one.end, total.guess), one
    written = text[start : total.end]
    if not (has_han(written) and begins_another_word(text[total.end :])):
        return total
    # It may be the start of a name, as in ¥39 万能胶 or 3 千层蛋糕.
    if has_han(written[0]):
        return total if written[-1] in "万萬亿億" else total._replace(guess=_WORD)
    is_likely = not around.currency and written[-1] in "万萬亿億"
    return total._replace(guess=_WORD) if is_likely else Multiplier(0, start, _WORD)


def power_around(before: str, after: str, locale: str | None) -> int | None:
    """The power of a multiplier that leads, as in Swahili's "elfu 12", or stands on both sides."""
    leading = _vocabulary(locale).leading if locale else {}
    word = leading and re.search(r"([^\s\d-]+) ?-?\Z", before[-_LONGEST_WORD:])
    if not word:
        return None
    following = after[:_LONGEST_WORD].split()[:1] or [""]
    return leading.get((word[1], following[0])) or leading.get((word[1], ""))


def _one(text: str, start: int, around: Surroundings) -> Multiplier:
    if found := _word(text, start, around.locale) or _symbol(text, start, around):
        return found
    word = None if around.locale else _NEXT_WORD.match(text, start)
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
    for size in range(len(ahead), 0, -1):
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


def _symbol(text: str, start: int, around: Surroundings) -> Multiplier | None:
    if (found := _SYMBOL.match(text, start)) is None:
        return None
    symbol, locale = Symbol(found[2], not found[1], text[found.end() :][:16]), around.locale
    if symbol.letters == "L" and around.currency in ("₹", "Rs", "INR"):
        locale = "en_IN"
    own = _vocabulary(locale).symbols.get(_symbol_key(symbol.letters)) if locale else None
    power = own or _SYMBOLS.get(symbol.letters)
    # Only a currency's code may follow with no space, as in 5 MSEK.
    has_code = symbol.rest[:3].isupper() and currency_after(symbol.rest, locale)
    if not power or not (has_code or _ends_a_word(text, found.end(2))):
        return None
    multiplies, is_guess = judge(symbol, around, bool(own)).value
    guess = (_LETTER if locale else _LETTER_WITHOUT_LOCALE) if is_guess else None
    return Multiplier(power, found.end(), guess) if multiplies else Multiplier(0, start, guess)


def _symbol_key(letters: str) -> str:
    """The case of one letter tells m from M. That of two does not matter."""
    return letters.lower() if len(letters) > 1 else letters


class _Vocabulary(NamedTuple):
    words: dict[str, int]  # These are in lower case, and match in any.
    exact: dict[str, int]
    symbols: dict[str, int]  # These have one or two letters, so they may be units too.
    leading: dict[tuple[str, str], int]  # These are by the words before and after the digits.


@lru_cache(maxsize=64)
def _vocabulary(locale: str | None) -> _Vocabulary:
    """The multipliers of a locale, with those of English and Chinese. None has the common ones."""
    words: dict[str, int] = {}
    known = _Vocabulary(words, {"Mill.": 6}, {}, {})
    for tag in (locale, "en", "en_IN") if locale else (*COMMON, "en_IN"):
        for before, after, power in _compact_forms(tag):
            bare = after.rstrip(".")
            if before:
                known.leading.setdefault((before, after), power)
            elif re.fullmatch(f"{LETTER}{{1,2}}", bare):
                if tag == locale:
                    known.symbols.setdefault(_symbol_key(bare), power)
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
    return ("百分", "千分", "千伏", "千米", "千升", *{name for name in names if name})
