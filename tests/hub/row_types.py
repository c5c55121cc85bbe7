"""Compares the rows that a database gives with the type that their query names."""

from functools import cache
from types import UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

columns_of = cache(get_type_hints)


def fits(value, kind):
    if get_origin(kind) in (Union, UnionType):
        return any(fits(value, one) for one in get_args(kind))
    if get_origin(kind) is Literal:
        return value in get_args(kind)
    return isinstance(value, (int, float) if kind is float else kind)


def misfits(row, kind):
    """The columns of the type that the row lacks, or fills with another type of value."""
    values = dict(row)
    columns = columns_of(kind).items()
    return [name for name, one in columns if name not in values or not fits(values[name], one)]
