"""Conversions between XPath's numbers and strings."""

import math
import re

from crawlerhub.extract.documents.lexbor_xpath.walk import NeedsLxml

SPACE = " \t\r\n"
_PLAIN_NUMBER = re.compile(r"(-?)(?=\.?[0-9])([0-9]{0,15})(?:\.([0-9]{0,15}))?")
# libxml2 also reads exponents, and rounds long numbers in its own way.
_OTHER_NUMBER = re.compile(r"-?[0-9.]+(?:[eE][+-]?[0-9]*)?")


def parse_number(text: str) -> float:
    text = text.strip(SPACE)
    if plain := _PLAIN_NUMBER.fullmatch(text):
        sign, whole, fraction = plain.groups("")
        # libxml2 adds the two parts, which may differ from `float(text)` in the last digit.
        number = int(whole or 0) + int(fraction or 0) / 10.0 ** len(fraction)
        return -number if sign else number
    if _OTHER_NUMBER.fullmatch(text):
        raise NeedsLxml
    return math.nan


def format_number(number: float) -> str:
    if not number.is_integer() or abs(number) >= 1e9:  # libxml2 has its own forms for these.
        raise NeedsLxml
    return str(int(number))
