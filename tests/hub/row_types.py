"""Compares the rows that a database gives with the type that their query names."""

from functools import cache
from types import UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

columns_of = cache(get_type_hints)


def check_for(kind):
    if get_origin(kind) in (Union, UnionType):
        checks = [check_for(one) for one in get_args(kind)]
        return lambda value: any(check(value) for check in checks)
    if get_origin(kind) is Literal:
        return get_args(kind).__contains__
    return lambda value: isinstance(value, (int, float) if kind is float else kind)


def misfits(row, kind):
    """The columns of the type that the row lacks, or fills with another type of value."""
    values = dict(row)
    return [name for name, fits in _checks(kind) if name not in values or not fits(values[name])]


@cache
def _checks(kind):
    return [(name, check_for(one)) for name, one in columns_of(kind).items()]
