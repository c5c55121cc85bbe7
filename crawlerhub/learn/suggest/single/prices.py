"""Finds the amounts of money on a page, and rates how likely each is to be the product's price."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, pairwise

from crawlerhub.extract.values.types.numbers import to_number
from crawlerhub.extract.values.types.numbers.currencies import currency_after, currency_before
from crawlerhub.learn.suggest.single import words
from crawlerhub.learn.suggest.single.findings import Spec
from crawlerhub.learn.suggest.single.outline import Part
from crawlerhub.learn.suggest.single.subject import Subject

LIKELY = 1.0  # An amount with this score may be taken for the price with no other evidence.
SURE = 2.5  # One with this score overrules structured data that the page does not confirm.
PLAIN = 4.0  # One with this score is named a price, and stands right by the heading.
NUMBER = re.compile(r"\d+(?:[.,'’ ]\d{3})*(?:[.,]\d\d?)?(?!\d)")
_ONE_AMOUNT = re.compile(r"[^\d]{0,5}\d[\d.,'’\s]*(?:[^\d]{1,3}\d\d)?[^\d]{0,6}")
_CHANGE = re.compile(r"(\D+)\d[\d.,]*\D+\d[\d.,]*[^\d%]*")  # This is as in "Was $30, now $24".
_LAST_NUMBER = r"(\d[\d.,]*)\D*$"
_CENTS = re.compile(r"\W*\d\d\W*|[\d\s.,]+")
_OTHER_CURRENCY = re.compile(
    r"\s*(тг|тенге|сом|сум|din|дин|ден|lek|dh|ريال|د\.إ|تومان|[,.:][-–])", re.I
)
_OF_PRICE = re.compile(r"price|preis|prix|precio|prezzo|\bpreco|prijs|\b(pris|cena|amount|cost)\b")
_OF_CURRENT = re.compile(r"\b(current|final|sale|special|now|new|our|actual|offer|main|selling)")
_OF_FORMER = re.compile(
    r"\b((old|was)(price)?\b|former|previous|before|compare|rrp|msrp|uvp)"
    r"|(list|retail|market) ?price|strike|crossed|line through|\borig"
)
_OF_REGULAR = re.compile(r"\b(regular|standard|normal|base)\b")
_OF_OTHER = re.compile(
    r"shipping|\b(deliver|sav(e|ing)|instal|month|financ|credit|unit\b|bonus|warranty)"
)
_OF_ELSEWHERE = re.compile(
    r"\b(related|similar|recommend|upsell|cross ?sell|carousel|recent|accessor|bundle|sponsor"
    r"|mini ?cart|footer|nav\b|navigation|menu|reviews\b|banner|modal|popup|popover"
    r"|filter|facet|price (slider|range))"
)
_STRUCK = frozenset({"del", "s", "strike"})
_LONGEST = 60
_MOST = 150  # A page's own price is among the first amounts after its heading.


@dataclass
class Amount:
    """An amount of money, and the element that shows it."""

    part: Part
    value: int | float
    currency: str | None  # This is the sign or the code beside it.
    steps: Spec
    label: str  # This is the short text before it, on its line or with a colon.
    is_former: bool = False
    is_teaser: bool = False  # It belongs to another product.
    is_aside: bool = False  # It stands in a menu, among recommendations or the like.
    score: float = 0.0


def amounts(page: Subject, buttons: list[Part]) -> list[Amount]:
    """The page's amounts, the likeliest to be its price first."""
    found = _near_heading(page)
    times = Counter(amount.value for amount in found)
    for amount in found:
        amount.score = _by_looks(amount, page) + _by_place(amount, page, buttons)
        amount.score += 0.3 * (times[amount.value] > 1)
    for one, other in pairwise(found):
        # The amount beside a struck-out price is the one that replaces it.
        if one.is_former != other.is_former and other.part.start - one.part.start < 50:
            (other if one.is_former else one).score += 0.7
    own = [one for one in found if not (one.is_former or one.is_teaser)]
    for one, other in pairwise(own):
        _mark_higher(one, other)
    return sorted(found, key=lambda amount: -amount.score)


def is_written(value: float, page: Subject) -> bool:
    """Whether the text near the heading has the number, however it is grouped and marked up."""
    whole, _, cents = f"{value:,.2f}".partition(".")
    digits = whole.replace(",", r"\D?") + ("" if cents == "00" else rf"\D{{1,3}}{cents}")
    start = page.heading.start if page.heading else 0
    near = (text for text, part, _ in page.texts if abs(part.start - start) < 1500)
    return bool(re.search(rf"(?<![\d.,]){digits}(?!\d)", " ".join(near))) and len(digits) > 2


def buy_buttons(page: Subject) -> list[Part]:
    """The controls that buy the page's own product."""
    found = [part for text, part, _ in page.texts if len(text) < 40 and words.BUY.search(text)]
    found = [part for part in found if _is_control(part)]
    for part in page.select("input[type=submit], input[type=button], input[type=image], a > img"):
        if words.BUY.search(f"{part.attr('value')} {part.attr('alt')}"):
            found.append(part)
    return [part for part in found[:_MOST] if not page.card_of(part)]


def _is_control(part: Part) -> bool:
    near = part.nearest(3)
    return any(up.tag in ("a", "button") or re.search("btn|button", up.names) for up in near)


def _near_heading(page: Subject) -> list[Amount]:
    place, texts = page.heading.index if page.heading else 0, page.texts
    indexes = [
        i for i, one in enumerate(texts) if len(one.text) <= _LONGEST and NUMBER.search(one.text)
    ]
    indexes.sort(key=lambda i: max(texts[i].part.index - place, 3 * (place - texts[i].part.index)))
    seen: set[Part] = set()
    found = []
    for index in indexes[: 20 * _MOST]:
        whole = _whole(texts[index].part)
        if whole not in seen and (amount := _read(whole, _around(whole, index, page), page)):
            found.append(amount)
            if len(found) == _MOST:
                break
        seen.add(whole)
    return sorted(found, key=lambda amount: amount.part.index)


def _around(part: Part, index: int, page: Subject) -> tuple[str, str]:
    """The short texts before and after a part on its line, or its label. `index` is of its text."""
    sides = page.texts[max(index - 3, 0) : index][::-1], page.texts[index + 1 : index + 4]
    found = []
    for side in sides:
        one = next((one for one in side if not part.holds(one.part)), None)
        is_label = one is not None and side is sides[0] and one.text.endswith((":", "："))
        is_beside = one is not None and (is_label or one.part.block is part.block)
        found.append(one.text if one and is_beside and len(one.text) < 30 else "")
    return "" if NUMBER.search(found[0]) else found[0], "" if NUMBER.search(found[1]) else found[1]


def _whole(part: Part) -> Part:
    """The element that holds all of an amount, whose sign and cents may have their own."""
    whole = part
    for up in part.nearest(4)[1:]:
        if up.size > 20 or up.hidden != part.hidden or not _ONE_AMOUNT.fullmatch(up.text):
            break
        if up.size > whole.size:
            if _currency(whole.text) and not _CENTS.fullmatch(up.text.replace(whole.text, "", 1)):
                break
            whole = up
    return whole


def _currency(text: str) -> str | None:
    """The currency beside the text's first number."""
    number = NUMBER.search(text)
    if number is None:
        return None
    before, after = text[: number.start()], text[number.end() :].lstrip("0123456789 \n")
    other = _OTHER_CURRENCY.match(after)
    return currency_before(before, None) or currency_after(after, None) or (other and other[1])


def _read(part: Part, around: tuple[str, str], page: Subject) -> Amount | None:
    if part.size > 2 * _LONGEST or part.tag == "option":
        return None
    currency = _currency(part.text) or _currency(f"{around[0]} {part.text} {around[1]}")
    is_named = any(_OF_PRICE.search(up.names) for up in part.nearest(2))
    if not (currency or (is_named and _ONE_AMOUNT.fullmatch(part.text))) or "%" in part.text[:5]:
        return None
    steps: Spec = {"as": "number"}
    if unwanted := [inner for inner in part.children if inner.size and _is_struck(inner)]:
        steps = {"remove": unwanted[0].tag, **steps}
    elif (change := _CHANGE.fullmatch(part.text)) and words.FORMER_PRICE.search(change[1]):
        steps = {"regex": _LAST_NUMBER, **steps}
        value = page.read_text(part.text, steps)
        return Amount(part, value, currency, steps, "") if value else None
    value = page.read(steps, part.node) if part.children else to_number(part.text, None)
    if isinstance(value, float) and re.search(r"\d[.,]\d{3}(?![\d.,])", part.text) and value < 1000:
        # Hardly any price has three decimals.
        steps["locale"] = "de" if re.search(r"\d\.\d{3}", part.text) else "en"
        value = page.read(steps, part.node)
    return Amount(part, value, currency, steps, around[0]) if value and value > 0 else None


def _is_struck(part: Part) -> bool:
    struck = part.tag in _STRUCK or "line-through" in part.attr("style")
    return struck or bool(_OF_FORMER.search(part.names))


def _by_looks(amount: Amount, page: Subject) -> float:
    """A score for the names and the words around an amount."""
    part = amount.part
    near = [up for up in islice(part.apart_from(page.heading), 4) if up.size <= part.size + 40]
    near = near or [part]
    alone = [up for up in near if len(NUMBER.findall(up.text)) <= len(NUMBER.findall(part.text))]
    names, said = " ".join(up.names for up in alone), f"{amount.label} {alone[-1].text}"
    said = "" if "regex" in amount.steps else said  # Its first words are of the former price.
    inner = [one for one in page.within(part) if one.size == part.size]
    amount.is_former = any(map(_is_struck, alone + inner)) or bool(words.FORMER_PRICE.search(said))
    is_named = any(_OF_PRICE.search(up.names) for up in part.nearest(3))
    score = 1.0 * bool(amount.currency) + 1.5 * is_named + 0.5 * bool(words.PRICE.search(said))
    score += 0.7 * bool(is_named and _OF_CURRENT.search(names)) + 0.7 * (
        part.attr("itemprop") == "price"
    )
    score -= 0.3 * bool(_OF_REGULAR.search(names)) + min(part.size / 25, 1.5) + 1.5 * part.hidden
    score -= 2.5 * bool(_OF_OTHER.search(names) or words.OTHER_AMOUNT.search(said))
    return score - 0.8 * bool(words.LESSER_PRICE.search(said)) - 4 * amount.is_former


def _by_place(amount: Amount, page: Subject, buttons: list[Part]) -> float:
    """A score for where an amount stands: a price is near the heading and the button that buys."""
    part, heading = amount.part, page.heading
    apart = list(part.apart_from(heading))
    amount.is_teaser = page.leads_away(part) or page.card_of(part) is not None
    amount.is_aside = any(
        up.tag in ("nav", "footer") or _OF_ELSEWHERE.search(up.names) for up in apart
    )
    score = 1.5 - 3.5 * amount.is_teaser - 2 * amount.is_aside
    if heading is not None:
        gap = max(part.start - heading.start - heading.size, 2 * (heading.start - part.start), 0)
        score -= min(0.6 * math.log2(1 + gap / 100), 2.5)
    return score + 0.7 * any(abs(button.start - part.start) < 300 for button in buttons)


def _mark_higher(one: Amount, other: Amount) -> None:
    """Of two prices side by side, the higher is the former one, which a stylesheet strikes out."""
    low, high = sorted((one, other), key=lambda amount: amount.value)
    is_beside = other.part.start - one.part.start - one.part.size <= 12
    is_alike = low.currency == high.currency and low.score > high.score - 1
    if is_beside and is_alike and 0.25 * high.value < low.value < high.value:
        high.score = min(high.score, low.score - 0.1)
