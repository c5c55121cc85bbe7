"""Tells whether a number is negative. A dash before it is as often a hyphen or a bullet."""

import re

from crawlerhub.extract.base.guesses import Doubts
from crawlerhub.extract.documents.edges import MARKS, unmarked
from crawlerhub.extract.values.types.languages import UNSPACED
from crawlerhub.extract.values.types.numbers.currencies import currency_after, currency_before
from crawlerhub.extract.values.types.numbers.multipliers import power_around

_DASH = "[-‐−–]"
_MINUS = re.compile(
    rf"""(?:(?<![^\W{UNSPACED}]){_DASH}
            (?:[^\w\s.,-]{{1,2}}[A-Z]{{0,2}}\s?|[A-Z]{{1,3}}(?:[$£¥]\s?|\s))?  # -5, -$5, -US$5
        |(?<=[^\w\s.,-]){_DASH}\s  # (- 5)
        |−\s|\A—|零下|(?i:\Aminus\s)|[负負])\Z""",
    re.VERBOSE,
)
_DASH_IN_AN_ELEMENT = re.compile(f"[{MARKS}](?={_DASH}(?![{MARKS}]))")
_GUESSED = "guessed the sign of a number from what stands around it; cut that off, or `replace` it"


def is_negative(before: str, written: str, after: str, locale: str | None, doubts: Doubts) -> bool:
    before, after = unmarked(_DASH_IN_AN_ELEMENT.sub(" ", before)), unmarked(after)
    if _MINUS.search(before):
        # Chinese has no spaces, so 编号-12 looks like 温度-12.
        if re.search(rf"[{UNSPACED}]-\Z", before) and not after.startswith("%"):
            doubts.guessed(_GUESSED)
        return True
    if not re.search(rf"{_DASH}|[(△▲]", before[-12:] + after[:12]):
        return False
    leading, trailing = currency_before(before, locale), currency_after(after, locale)
    # The sign may stand before or after a currency or a multiplier that leads.
    is_led = leading or power_around(before, after, locale)
    if is_led and re.search(rf"(?<!\w){_DASH}[^\s\d]+ ?\Z|\w{_DASH}\Z", before[-12:]):
        return True
    bare = before.replace(leading or "", "", 1).strip()
    closing = after.replace(trailing or "", "", 1).strip()
    has_cents = re.search(r"[.,]\d\d\Z", written)
    is_enclosed = bare == "(" and re.fullmatch(r"(?:[A-Z]{2})?\)", closing)
    # (4.85) is more likely a rating, and the dash of "- $44.99" a bullet.
    is_rating = is_enclosed and has_cents and not (leading or trailing or len(written) > 6)
    if is_rating or (leading and re.fullmatch(_DASH, bare) and not closing):
        doubts.guessed(_GUESSED)
        return False
    # Accounts write a debt in brackets, with a minus after it, or in Japan with a triangle.
    is_debt = (
        (is_enclosed and (has_cents or leading or trailing))
        or (has_cents and re.fullmatch(r"[-−] ?[^\s\d]{0,3}", after))
        or (bare in ("△", "▲") and (locale or "").startswith("ja"))
    )
    if is_debt:
        doubts.guessed(_GUESSED)
    return bool(is_debt)
