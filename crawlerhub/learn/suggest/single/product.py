"""Finds the values of a product on its page."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain

from crawlerhub.learn.search import dom
from crawlerhub.learn.suggest.single import codes, prices, words
from crawlerhub.learn.suggest.single.findings import Finding, Spec, declared, shown_in
from crawlerhub.learn.suggest.single.markup import Markup
from crawlerhub.learn.suggest.single.outline import Part
from crawlerhub.learn.suggest.single.pairs import Pair, pairs_of
from crawlerhub.learn.suggest.single.subject import Subject, overlap

_OFFERS = ("offers", "offers.offers", "offers.priceSpecification", "hasVariant.offers")
_NUMBER: Spec = {"as": "number"}
_URL: Spec = {"as": "url"}
_OF_STOCK = re.compile(r"stock|availab")
_OF_DESCRIPTION = re.compile(r"\bdesc(ription)?\b|beschreibung|descri[cz]")
_OF_PICTURE = re.compile(r"\b(product|main|gallery|zoom|photo|primary|hero)")
_OF_DECORATION = re.compile(r"logo|icon|sprite|banner|badge|avatar|flag|rating|spacer|pixel|blank")
_SOURCES = ("data-src", "data-original", "data-lazy-src", "src")
_NEAR = 1500  # So much text may stand between the heading and the product's other values.


class Product:
    """A page read as that of a product. Each value comes as findings, the best first."""

    def __init__(self, page: Subject) -> None:
        self.page = page
        self.markup = Markup(page, "Product")

    @cached_property
    def amounts(self) -> list[prices.Amount]:
        return prices.amounts(self.page, self.buttons)

    @cached_property
    def buttons(self) -> list[Part]:
        return prices.buy_buttons(self.page)

    @cached_property
    def pairs(self) -> list[Pair]:
        return pairs_of(self.page)

    def name(self) -> Iterator[Finding]:
        page = self.page
        names = [one for one in self.markup.read("name") if isinstance(one.value, str)]
        for one in (one for one in names if page.is_about(one.value)):
            yield from _as_text(one, page)
        if page.heading:
            yield from shown_in(page, page.heading.node)
        yield from declared(page, page.meta_values("og:title"))

    @cached_property
    def declared_prices(self) -> list[Finding]:
        paths = [f"{offer}.{key}" for key in ("price", "lowPrice") for offer in _OFFERS]
        metas = self.page.meta_values(
            "product:sale_price:amount", "product:price:amount", "og:price:amount"
        )
        found = self.markup.read(*paths, steps=_NUMBER)
        if not self.markup.objects and not self.markup.others:
            found += Markup(self.page, "Offer").read("price", steps=_NUMBER)
        found += declared(self.page, (meta | _NUMBER for meta in metas))
        if not found:
            # Microdata's properties are often written with no object around them.
            for part in self.page.select("[itemprop=price][content]")[:1]:
                if not self.page.card_of(part):
                    found += shown_in(self.page, part.node, {"attr": "content", **_NUMBER})
        return [one for one in found if one.value > 0]

    def price(self) -> list[Finding]:
        likely = [one for one in self.amounts if one.score >= prices.LIKELY]
        shown = [Finding(one.value, one.steps, one.part.node) for one in likely]
        if agreed := self._confirmed_prices():
            return agreed + shown
        if self.declared_prices and (not likely or likely[0].score < prices.SURE):
            doubt = "`price` comes from the page's data for machines; its text does not confirm it."
            return [replace(one, doubt=doubt) for one in self.declared_prices]
        if self.declared_prices:
            shown[0].doubt = (
                f"`price` is the {shown[0].value} that the page shows, though its data for "
                f"machines says {self.declared_prices[0].value}."
            )
        elif likely:
            shown[0].doubt = _rivalry(likely[0].value, likely, likely[0].score - 0.5)
        return shown

    def _confirmed_prices(self) -> list[Finding]:
        """The declared prices that the page shows too, and not as a former price or another's."""
        scores: dict[float, float] = {}
        for one in reversed(self.amounts):
            is_own = not one.is_former and one.score > self.amounts[0].score - 4
            scores[one.value] = one.score if is_own else scores.get(one.value, -math.inf)
        for found in self.declared_prices:
            if found.value not in scores and prices.is_written(found.value, self.page):
                scores[found.value] = prices.LIKELY
        agreed = [
            one for one in self.declared_prices if scores.get(one.value, -math.inf) > -math.inf
        ]
        return [
            replace(
                one,
                doubt=_rivalry(one.value, self.amounts, max(scores[one.value] + 1, prices.SURE)),
            )
            for one in sorted(agreed, key=lambda one: -scores[one.value])
        ]

    def currency(self) -> Iterator[Finding]:
        page = self.page
        yield from self.markup.read(*(f"{offer}.priceCurrency" for offer in _OFFERS))
        yield from declared(page, page.meta_values("product:price:currency", "og:price:currency"))
        for amount in self.amounts[:1]:
            sign = amount.currency or ""
            if amount.score >= prices.LIKELY and sign[:1] not in ",.:":
                regex = "[A-Z]{3}" if re.fullmatch("[A-Z]{3}", sign) else re.escape(sign)
                regex = r"[^\d\s.,]+" if amount.part.text.strip("0123456789., ") == sign else regex
                yield from shown_in(page, amount.part.node, {"regex": regex})

    def sku(self) -> list[Finding]:
        marked = {
            key: self.markup.read(key, f"offers.{key}") for key in ("sku", "productID", "mpn")
        }
        return codes.skus(self.page, self.pairs, marked)

    def availability(self) -> Iterator[Finding]:
        page = self.page
        offered = self.markup.read(*(f"{offer}.availability" for offer in _OFFERS))
        differ = len({one.value for one in offered}) > 1
        doubt = "`availability` is that of the first of several offers." if differ else None
        for one in offered[:1]:
            # The value is a URL of schema.org, whose last word says it all.
            steps = {"clean": [{"sub": [".*/", ""]}]} if "/" in str(one.value) else {}
            yield from (replace(f, doubt=doubt) for f in declared(page, [one.steps | steps]))
        yield from declared(page, page.meta_values("product:availability", "og:availability"))
        yield from self._labelled(words.AVAILABILITY)
        yield from self.stock_shown()

    def stock_shown(self) -> Iterator[Finding]:
        """The words near the heading that say whether the product is in stock."""
        page = self.page
        said = [
            part for text, part, _ in page.texts if len(text) < 50 and words.IN_OR_OUT.search(text)
        ]
        said = [part for part in said if part.size < 60 and self._is_near(part)]
        named = [part for part in said if any(_OF_STOCK.search(up.names) for up in part.nearest(2))]
        for part in (named or [part for part in said if part.size < 20])[:1]:
            yield from shown_in(page, part.node)

    def brand(self) -> Iterator[Finding]:
        yield from self.markup.read("brand.name", "brand", "manufacturer.name", "manufacturer")
        yield from declared(self.page, self.page.meta_values("product:brand", "og:brand"))
        yield from self._labelled(words.BRAND)

    def image(self) -> Iterator[Finding]:
        page = self.page
        yield from self.markup.read("image", "image.url", "image.contentUrl", steps=_URL)
        for one in declared(page, (meta | _URL for meta in page.meta_values("og:image"))):
            if "logo" not in one.value.lower():
                yield one
        pictures = [part for part in page.parts if part.tag == "img" and self._is_near(part)]
        best = max(pictures, key=self._as_picture, default=None)
        if best and self._as_picture(best) >= 1:
            for name in _SOURCES:
                yield from shown_in(page, best.node, {"attr": name, **_URL})

    def _as_picture(self, part: Part) -> float:
        heading, width = self.page.heading, part.attr("width")
        names = " ".join(up.names for up in part.nearest(3))
        score = 2 * overlap(part.attr("alt"), heading.text if heading else "")
        score += bool(_OF_PICTURE.search(names)) - 2 * (width.isdecimal() and int(width[:5]) < 100)
        return score - 3 * bool(_OF_DECORATION.search(f"{part.names} {part.attr('src')[:200]}"))

    def description(self) -> Iterator[Finding]:
        page = self.page
        for one in self.markup.read("description"):
            yield from _as_text(one, page)
        later = page.parts[page.heading.last + 1 :] if page.heading else []
        prose = [part for part in later if 30 <= part.size < 5000 and part.linked < part.size / 4]
        named = (part for part in prose if _OF_DESCRIPTION.search(part.names))
        first = (part for part in prose if part.run and self._is_near(part, 300))
        for part in chain(named, filter(_is_headed, prose), filter(_is_sentence, first)):
            if self._is_own(part):
                yield from shown_in(page, part.node)
                return

    def _labelled(self, label: re.Pattern[str]) -> Iterator[Finding]:
        for pair in self.pairs:
            if label.fullmatch(pair.label) and len(pair.text) < 60:
                yield from pair.findings(self.page)
                return

    def _is_own(self, part: Part) -> bool:
        page = self.page
        return not (
            part.hidden or page.leads_away(part) or page.card_of(part) or page.is_framing(part)
        )

    def _is_near(self, part: Part, within: int = _NEAR) -> bool:
        heading = self.page.heading
        return bool(
            heading and -within / 5 <= part.start - heading.start <= within
        ) and self._is_own(part)


def _as_text(found: Finding, page: Subject) -> Iterable[Finding]:
    """Structured data should hold plain text, but often holds tags and entities."""
    has_markup = re.search(r"</|<br|&#?\w+;", str(found.value))
    return declared(page, [found.steps | {"clean": "text"}]) if has_markup else [found]


def _rivalry(price: float, amounts: list[prices.Amount], least: float) -> str | None:
    """A doubt, if another amount has a score above `least`."""
    rival = next((one.value for one in amounts if one.score > least and one.value != price), None)
    return f"`price` is {price}, but the page also shows {rival}." if rival else None


def _is_headed(part: Part) -> bool:
    """Whether it follows a heading that calls it the description."""
    before = dom.before(part.node)
    title = dom.text_of(before).lower() if before is not None and before.is_element_node else ""
    return len(title) < 30 and bool(_OF_DESCRIPTION.search(title))


def _is_sentence(part: Part) -> bool:
    return part.text.endswith((".", "。", "!")) and not words.OTHER_AMOUNT.search(part.text)


FIELDS: dict[str, Callable[[Product], Iterable[Finding]]] = {
    "name": Product.name,
    "price": Product.price,
    "currency": Product.currency,
    "sku": Product.sku,
    "availability": Product.availability,
    "brand": Product.brand,
    "image": Product.image,
    "description": Product.description,
}
