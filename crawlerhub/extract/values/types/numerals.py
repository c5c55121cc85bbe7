"""Reads Chinese numerals, which Japanese shares."""

import re

_DIGITS = {digit: value for value, digit in enumerate("〇一二三四五六七八九")}
_DIGITS |= {digit: value for value, digit in enumerate("零壹贰叁肆伍陆柒捌玖")}
_DIGITS |= {"○": 0, "两": 2, "兩": 2, "貳": 2, "參": 3, "陸": 6}
POWERS = {"十": 1, "拾": 1, "百": 2, "佰": 2, "千": 3, "仟": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}
NUMERAL = f"[{''.join(_DIGITS)}{''.join(POWERS)}廿卅]"

_AS_ASCII = str.maketrans({digit: str(value) for digit, value in _DIGITS.items()})
_MOST_NUMERALS = 30


def read_numeral(text: str) -> int | None:
    """The value of 二〇二四, 二十五 or 三万五, or None for what is no number, such as 三四十."""
    if len(text) > _MOST_NUMERALS:
        return None
    text = text.replace("廿", "二十").replace("卅", "三十").translate(_AS_ASCII)
    if text.isdecimal():
        # Two digits, as in 两三天, are a rough count.
        return None if len(text) == 2 and "0" not in text else int(text)
    return _value(re.sub("^(?=[十拾])", "1", text), 10**16, 0)


def _value(text: str, below: int, bare_power: int) -> int | None:
    """Split at the largest unit. A last digit with no zero before it is of the next lower unit."""
    if not text:
        return 0
    if text.isdecimal():
        return int(text) * 10 ** (0 if text[0] == "0" else bare_power) if int(text) < 10 else None
    unit = max(text, key=lambda character: POWERS.get(character, 0))
    head, _, tail = text.partition(unit)
    power = POWERS[unit]
    times = _value(head, 10**8 if power > 3 else 10, 0) if head.strip("0") else power == 1
    rest = _value(tail, 10**power, power - 1)
    if not times or rest is None or times * 10**power + rest >= below:
        return None
    return int(times * 10**power + rest)
