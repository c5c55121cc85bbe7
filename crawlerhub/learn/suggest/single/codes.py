"""Finds the code by which a shop knows its product."""

import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from crawlerhub.learn.suggest.single import words
from crawlerhub.learn.suggest.single.findings import Finding, Spec, declared, shown_in
from crawlerhub.learn.suggest.single.pairs import Pair
from crawlerhub.learn.suggest.single.subject import Subject

# A code is one word, or up to three that each have a digit or are in capitals.
_CODE = re.compile(r"\w[\w./+-]{0,38}\w|(?:(?:[A-Z][A-Z.-]*|[\w./-]*\d[\w./-]*)(?: |$)){2,3}")
_NO_CODE = re.compile(r"n/?a|n/d|none|null|undefined|sku|0+", re.I)
_LONGEST = 40
_ANY_CODE = r"([\w./-]*\d[\w./-]*)"
_OF_CODE = re.compile(
    r"\bsku\b|\b(product|item|article|art) (code|number|no|nr|ref)\b|\breference\b"
)
_OF_ID = re.compile(
    r"(data-)?((products?|prod|item|article|goods|listing)[-_]?(id|code)|sku|pid)", re.I
)
_IDS_IN_URL = (
    r"(?i)[?&](?:products?_?id|item_?id|goods_?id|sku|pid|id)=(\w+)",
    r"^[^?#]*/(?:[^/?#]*[^\d/?#])?(\d{5,})(?:\.\w+)?/?(?:[?#]|$)",
    r"^[^?#]*/(\d{5,})[-_/]",
)
_GUESS = "`sku` is {}, since the page labels no code as its own."

Rated = tuple[float, Finding]


def skus(page: Subject, pairs: list[Pair], marked: dict[str, list[Finding]]) -> list[Finding]:
    """The page's codes, the likeliest first. `marked` has what its structured data gives."""
    address = urlsplit(unquote(page.document.url))
    in_url = set(re.findall(r"[^\W_]+", f"{address.path} {address.query}".casefold()))
    rated = [
        *_declared(page, marked),
        *_labelled(page, pairs, in_url),
        *_named(page),
        *_in_attributes(page, in_url),
        *_in_url(page),
    ]
    rated = [(score, one) for score, one in rated if _is_code(one.value)]
    sources: dict[str, set[float]] = {}
    for score, one in rated:
        sources.setdefault(one.value, set()).add(score)

    def rating(entry: Rated) -> float:
        score, one = entry
        is_in_url = len(one.value) > 3 and one.value.casefold() in page.document.url.casefold()
        return score + 0.6 * (len(sources[one.value]) > 1) + 0.6 * is_in_url

    return [one for _, one in sorted(rated, key=rating, reverse=True)]


def _is_code(text: str) -> bool:
    return len(text) <= _LONGEST and bool(_CODE.fullmatch(text)) and not _NO_CODE.fullmatch(text)


def _declared(page: Subject, marked: dict[str, list[Finding]]) -> Iterator[Rated]:
    metas = declared(page, page.meta_values("product:retailer_item_id", "product:sku", "og:sku"))
    found = [(3.0, marked["sku"]), (2.5, marked["productID"]), (1.6, list(metas))]
    for score, findings in [*found, (1.0, marked["mpn"])]:
        for one in findings:
            if not isinstance(one.value, str):
                one = Finding(str(one.value), one.steps | {"then": "value | string"})
            if score == 1.0:
                one.doubt = _GUESS.format("the maker's part number")
            yield score + 2 * (score > 1 and one.value in page.shown), one


def _labelled(page: Subject, pairs: list[Pair], in_url: set[str]) -> Iterator[Rated]:
    seen = set()
    for pair in pairs:
        last_words = " ".join(pair.label.split()[-2:])
        if words.SKU.fullmatch(pair.label):
            score = 4.4
        elif words.SKU.fullmatch(last_words) or words.CODE.fullmatch(pair.label):
            score = 3.3
        elif _is_id_in_url(pair.text, in_url):
            score = 3.2
        else:
            score = 1.2 * bool(words.MAKERS_CODE.fullmatch(pair.label))
        # A plain word may be a SKU, but after a looser label it is more likely anything else.
        is_likely = "sku" in pair.label.lower() or any(map(str.isdigit, pair.text))
        if score and is_likely and pair.label not in seen:
            seen.add(pair.label)
            steps: Spec = {} if _is_code(pair.text) else {"regex": _ANY_CODE}
            for one in pair.findings(page, steps) if len(pair.text) < 60 else ():
                if score < 2:
                    one.doubt = _GUESS.format(f'the value of "{pair.label}"')
                yield score - 1.0 * pair.part.hidden, one


def _is_id_in_url(text: str, in_url: set[str]) -> bool:
    is_id = len(text) > 5 and any(map(str.isdigit, text))
    return is_id and any(word.endswith(text.casefold()) for word in in_url)


def _named(page: Subject) -> Iterator[Rated]:
    """The first code in an element that is named for one."""
    for text, part, _ in page.texts:
        is_short = len(text) < 40 and part.size < 60 and any(map(str.isdigit, text))
        near = [up for up in part.nearest(2) if up.size < 60] if is_short else []
        if any(_OF_CODE.search(up.names) for up in near) and not page.card_of(part):
            steps: Spec = (
                {} if " " not in part.text and _is_code(part.text) else {"regex": _ANY_CODE}
            )
            yield from ((3.7 - part.hidden, one) for one in shown_in(page, part.node, steps))
            return


def _in_attributes(page: Subject, in_url: set[str]) -> Iterator[Rated]:
    """The first id of a product that the page's forms or scripts use, and that its URL has too."""
    for part in page.parts:
        for name, value in part.node.attributes.items():
            if value and len(value) > 3 and value.casefold() in in_url:
                named = part.attr("name") if name == "value" else name
                if _OF_ID.fullmatch(named):
                    doubt = _GUESS.format("the id in the page's URL")
                    yield 1.7, Finding(value, {"attr": name}, part.node, doubt)
                    return


def _in_url(page: Subject) -> Iterator[Rated]:
    for regex in _IDS_IN_URL:
        for one in declared(page, [{"expr": "url", "regex": regex}]):
            yield 0.7, replace(one, doubt=_GUESS.format("the id in the page's URL"))
            return
