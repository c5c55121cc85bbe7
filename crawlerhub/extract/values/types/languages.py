"""Which languages a number or a date may be written in, and their facts from CLDR."""

import re
import unicodedata
from functools import lru_cache

from crawlerhub.rules.base.locales import cldr

# These are tried, in this order, where a rule names no locale.
COMMON = ("en", "zh", "de", "fr", "es", "pt", "it", "nl", "ru", "ja", "zh_Hant", "ko", "th")
# A word in these scripts needs no space to set it apart: Thai, Lao, Burmese, Khmer and CJK.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Python takes the vowel signs of Indian scripts for no letters.
LETTER = rf"(?:[^\W\d_{UNSPACED}]|[\u0900-\u0dff])"
has_han = re.compile("[\u3400-\u9fff]").search

_INVISIBLE = re.compile("[\xad\u061c\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")


def normalized(text: str) -> str:
    """The text in NFKC, with ASCII digits, and without the marks that only steer its layout."""
    if text.isascii():
        return text
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


@lru_cache(maxsize=256)
def number_marks(locale: str) -> tuple[str, str]:
    """A locale's decimal mark, and the one that groups thousands."""
    symbols = cldr(locale).number_symbols["latn"]
    return symbols["decimal"], symbols["group"]
