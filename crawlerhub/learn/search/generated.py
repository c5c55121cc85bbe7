"""Tells the class names and ids that a program made up from those that a person chose."""

import re
from functools import lru_cache
from itertools import pairwise

_BY_TOOL = re.compile(
    r"""(css|sc|jsx|svelte|astro|emotion)-\w*[\dA-Z]\w*(-.*)? | (css|sc|svelte)-[a-z]{6,7}
      | .*-sc-\w+-\d+ | (ng-tns-|_ng(content|host)-|yui_|ext-gen|data-v-|:r|radix-:).*
      | .*[a-z]___(?![a-z-]+$)[\w-]{5} | (ember|jss|mui-|makeStyles-\w+-)\d+
      | _(?=.*\d)[a-zA-Z\d]{4,8}""",
    re.VERBOSE,
)
_TOKEN = re.compile(r"[a-zA-Z\d]+")
_HEX = re.compile(r"(?=.*\d)(?=.*[a-f])[a-f\d]{7,}")
# A CSS module writes the name that its author chose, a separator, and a hash.
_STEM = re.compile(r"[a-zA-Z][\w-]{4,}(_|--|-sc-)")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_MEASURE = re.compile(r"[a-z]*\d+(x|of|p|to|by)\d+[a-z]*|[iI]18n|[aA]11y|[lL]10n")
_SHORT_WORDS = frozenset(
    """ad at bg br by db dd de do dl dt el en ex fb go hd hp hr id if in is it js lg li md me my nb
    no nr of ok on or px rt sm td th to tr tv tx ui ul up us vs xl xs""".split()  # noqa: SIM905
)
# These are the consonants that commonly follow each consonant within a word. Random letters form
# other pairs about half of the time.
_FOLLOWERS = {
    "b": "bjlnrstx",
    "c": "chklnrst",
    "d": "bdghlmnrstvw",
    "f": "flrst",
    "g": "ghlmnrst",
    "h": "dlmnrtw",
    "k": "bglmnrst",
    "l": "bcdfghklmnpstv",
    "m": "bdglmnprst",
    "n": "bcdfghklnpstvz",
    "p": "dghlprst",
    "r": "bcdfghklmnprstvwz",
    "s": "bcfghklmnpqrstvw",
    "t": "bcfhlmnprstwxz",
    "w": "hlnrs",
    "x": "cpt",
    "z": "z",
}
_VOWELS = "aeiouy"


@lru_cache(maxsize=8192)
def is_generated(name: str) -> bool:
    """Whether the name is, or holds, a hash that the site's next build may change."""
    return bool(_BY_TOOL.fullmatch(name)) or any(map(_is_hash, _TOKEN.findall(name)))


def has_generated(css: str) -> bool:
    """Whether a selector relies on a generated class or id."""
    return any(map(is_generated, re.findall(r"[.#]((?:[\w-]|\\3\d )+)", css)))


def stem(name: str) -> str | None:
    """The start that a person chose, as `Card_title__` of `Card_title__3xKp9`, if there is one."""
    hashes = (found.start() for found in _TOKEN.finditer(name) if _is_hash(found[0]))
    start = name[: next(hashes, 0)]
    return start if _STEM.fullmatch(start) else None


def _is_hash(token: str) -> bool:
    if len(token) < 5 or token.isdigit() or _MEASURE.fullmatch(token):
        return False
    if _HEX.fullmatch(token):
        return True
    pieces = _PIECE.findall(token)
    letters = [piece for piece in pieces if not piece.isdigit()]
    numbers = len(pieces) - len(letters)
    if len(pieces) == 1 or (len(letters) == 1 and pieces[-1].isdigit() and numbers == 1):
        return False
    # People put a number at the end of a name, and hashes put one anywhere.
    inner_numbers = numbers - pieces[-1].isdigit()
    oddness = sum(map(_oddness, letters)) + inner_numbers
    in_words = sum(len(piece) for piece in letters if len(piece) > 2 and not _oddness(piece))
    return oddness >= 2 and oddness > 0.55 * in_words and not _has_long_word(token)


def _has_long_word(token: str) -> bool:
    runs = re.findall("[a-z]+", token)
    return any(len(run) > 5 and 2 * len(run) > len(token) and not _oddness(run) for run in runs)


def _oddness(piece: str) -> float:
    """How unlike a word, or a common abbreviation, a run of letters is."""
    word = piece.lower()
    if len(word) < 3:
        return 0.0 if word in _SHORT_WORDS and not piece.isupper() else 1.0
    odd_pairs = sum(
        (one == "q" and other != "u")
        or (one not in _VOWELS and other not in _VOWELS + _FOLLOWERS.get(one, ""))
        for one, other in pairwise(word)
    )
    has_vowel = any(letter in _VOWELS for letter in word)
    return min(odd_pairs, 1 if piece.isupper() else 2) + 0.5 * (not has_vowel or piece.isupper())
