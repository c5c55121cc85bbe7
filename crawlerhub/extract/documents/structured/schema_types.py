"""The names of schema.org's types and properties, and which types are kinds of which."""

import re
from functools import cache, lru_cache
from importlib.resources import files

_VOCABULARY = re.compile(r"schema:|(?:https?:)?//(?:www\.)?schema\.org/", re.I)


def type_name(written: str) -> str:
    """A type without its vocabulary: Product for schema:Product, or for its URL."""
    return re.split("[/:#]", written.strip().rstrip("/"))[-1]


def property_name(written: str) -> str:
    """A property without schema.org's prefix. Others stay, or og:url would be mixed with url."""
    prefix = _VOCABULARY.match(written)
    return written[prefix.end() :] if prefix else written


@lru_cache(maxsize=256)
def with_subtypes(type_: str) -> frozenset[str]:
    """The names of a type and of all types below it, in lower case."""
    names = [type_name(type_).lower()]
    for name in names:
        names += _subtypes().get(name, ())
    return frozenset(names)


@cache
def _subtypes() -> dict[str, list[str]]:
    text = files(__package__).joinpath("schema_types.txt").read_text("utf-8")
    lines = (line.split() for line in text.lower().splitlines() if not line.startswith("#"))
    return {name: below for name, *below in lines}
