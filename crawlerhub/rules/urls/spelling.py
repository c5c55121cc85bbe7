"""Spells the escapes and punycode of URLs as the text that they stand for, to show or to search."""

import re
import unicodedata
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import quote, unquote

from ada_url import idna

# A form on a page in one of these encodings sends its query in it. The URL does not say which.
LEGACY_ENCODINGS = ("gbk", "big5", "cp932", "euc_kr", "cp1251", "cp1252")

_URL = re.compile(r"""(https?://)([^\s/?#"<>\\]*)([^ \t\r\n"<>]*)""")
# The path, the query and the fragment may each have an encoding of their own.
_COMPONENT = re.compile(r'[^ ?#"]+')
_NON_ASCII_ESCAPES = re.compile(r"(?:%[89a-f][0-9a-f])+", re.IGNORECASE)
_PUNYCODE = re.compile(r"\bxn--[a-z0-9-]{1,59}", re.IGNORECASE)
_UNSEEN = r"[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]"
_DELIMITERS = frozenset("/\\?#&=%\u2044\u2215\u2571\u29f8")
_LIKE_LATIN = r"[\p{Cyrillic}\p{Greek}\p{Armenian}\p{Cherokee}\u0250-\u02ff]"


def readable(text: str) -> str:
    """The text with its URLs as people read them. A browser makes the same URLs of the result.

    Escapes of ASCII stay, as do those that are not UTF-8, and those of characters that cannot be
    seen, turn the text around or look like a delimiter.
    """
    return _URL.sub(lambda url: url[1] + _host(url[2]) + _COMPONENT.sub(_component, url[3]), text)


def decoded(text: str, legacy: str = "utf-8") -> str:
    """The text with all escapes and punycode decoded, which is for comparing and never for showing.

    A component that is not UTF-8 is read as `legacy`, or else left as it is.
    """

    def component(found: re.Match[str]) -> str:
        for encoding in ("utf-8", legacy):
            with suppress(UnicodeDecodeError):
                return unquote(found[0], encoding, "strict")
        return found[0]

    text = _PUNYCODE.sub(lambda label: idna.decode(label[0].lower()), text)
    return _COMPONENT.sub(component, text) if "%" in text else text


def _host(authority: str) -> str:
    under_ascii = "xn--" not in authority.rstrip(".").rpartition(".")[2]

    def label(found: re.Match[str]) -> str:
        name = idna.decode(found[0])
        # Such a name can pass for another, as Cyrillic letters can spell "apple".
        is_alike = _compiled(_LIKE_LATIN).search(name)
        passes_for_latin = is_alike and (under_ascii or re.search("[a-z]", name))
        return found[0] if passes_for_latin or any(map(_misleads, name)) else name

    return _escaped(authority if "@" in authority else _PUNYCODE.sub(label, authority))


def _component(found: re.Match[str]) -> str:
    text = found[0]
    with suppress(UnicodeDecodeError):
        text = _NON_ASCII_ESCAPES.sub(_unescaped, text)
    return _escaped(text)


def _unescaped(escapes: re.Match[str]) -> str:
    return "".join(quote(c) if _misleads(c) else c for c in unquote(escapes[0], errors="strict"))


def _escaped(text: str) -> str:
    return str(_compiled(_UNSEEN).sub(lambda found: quote(found[0], errors="replace"), text))


def _misleads(character: str) -> bool:
    plain = unicodedata.normalize("NFKC", character)
    return bool(_compiled(_UNSEEN).match(character)) or not _DELIMITERS.isdisjoint(plain)


@cache
def _compiled(pattern: str) -> Any:
    import regex  # This import is slow, and every hub needs `decoded`, which does without it.

    return regex.compile(pattern)
