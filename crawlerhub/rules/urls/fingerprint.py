"""Fingerprints links, so that those which ask for the same page share one key."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from typing import Any
from urllib.parse import quote

from crawlerhub.rules.urls.link import Link
from crawlerhub.rules.urls.parsing import absolute

CACHED_URLS = 8_192

# These parameters never change a page's content. `sid` and `ref` often do, so they are not listed.
IGNORED_PARAMS = (
    *("utm_*", "gclid", "gclsrc", "gad_source", "gbraid", "wbraid", "dclid", "srsltid"),
    *("_ga", "_gl", "fbclid", "igshid", "msclkid", "twclid", "ttclid", "yclid", "spm"),
    *("mc_cid", "mc_eid", "mkt_tok", "_hsenc", "_hsmi", "pk_campaign", "pk_kwd", "mtm_*"),
    *("jsessionid", "phpsessid", "aspsessionid*", "sessionid", "cfid", "cftoken"),
    *("oscsid", "zenid"),
)

_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sessionid)=[^/;]*|/\(S\(\w+\)\)", re.I)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")


class Normaliser:
    """Gives all spellings of a URL one form, which is for comparing and never for fetching."""

    def __init__(self, ignore_params: Iterable[str] = (), keep_fragments: bool = False) -> None:
        names = (_respell(quote(name, safe="*")) for name in (*IGNORED_PARAMS, *ignore_params))
        choices = "|".join(re.escape(name).replace(r"\*", "[^=]*") for name in names)
        self._ignored = re.compile(f"(?:{choices})(?:=|$)", re.I).match
        self._keep_fragments = keep_fragments

    # All rules share one cache, so that it does not grow with the number of tasks.
    @lru_cache(CACHED_URLS)  # noqa: B019
    def normalise(self, url: str) -> str:
        try:
            url = absolute(url)
        except ValueError:
            return url
        if "%" in url:
            url = _respell(url)
        url, _, fragment = url.partition("#")
        url, _, query = url.partition("?")
        if ";" in url or "(" in url:
            url = _PATH_SESSION.sub("", url)
        if query:
            pairs = query.replace("+", "%20").split("&")
            kept = [pair for pair in pairs if pair and not self._ignored(pair)]
            # The sort is stable and by name only: the order of one name's values can matter.
            kept.sort(key=lambda pair: pair.partition("=")[0])
            url = f"{url}?{'&'.join(kept)}" if kept else url
        return f"{url}#{fragment}" if fragment and self._keep_fragments else url


def link_key(link: Link, page: str, normal_url: str) -> str:
    """The deduplication key of a link of type `page`."""
    text = f"{page}\n{normal_url}"
    if extra := link.extra:
        carry = link.carry or {}
        request = {
            "method": None if extra.get("method") == "GET" else extra.get("method"),
            "form": sorted(extra.get("form", ()), key=lambda pair: pair[0]) or None,
            "body": extra.get("body"),
            "distinct": {name: carry.get(name) for name in extra.get("distinct", ())} or None,
            "sitemap": extra.get("sitemap") or None,
        }
        # Only links that have these get them in their key, so that stored keys stay valid.
        request |= {name: extra.get(name) for name in ("only", "unmatched") if name in extra}
        if any(part is not None for part in request.values()):
            return digest([text, request])
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def digest(data: Any) -> str:
    """A 128-bit hash of JSON-like data, whatever the order of its keys."""
    text = json.dumps(data, sort_keys=True, default=str)
    return blake2b(text.encode(), digest_size=16).hexdigest()


def _respell(url: str) -> str:
    return _ESCAPE.sub(_unescape, url)


def _unescape(escape: re.Match[str]) -> str:
    char = chr(int(escape[0][1:], 16))
    return char if "!" <= char <= "~" and char not in "%/?#&=+;\\" else escape[0].upper()
