"""Gives the data that JavaScript's tokens spell out. Whatever would have to be run is None."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import unquote as percent_decode

from crawlerhub.extract.documents.scripts.references import Allowance, unshared
from crawlerhub.extract.documents.scripts.tokens import Group, Part, unquote

_QUOTES = ('"', "'", "`")
# Templates on the server often print Python's words.
_WORDS = {"true": True, "false": False, "True": True, "False": False}
_NAME = re.compile(r"[\w$]+").fullmatch
_LOOSE_KEY = re.compile(r"[\w$@.-]+").fullmatch
_OCTAL = re.compile(r"0[0-7]+").fullmatch
_LONGEST_NUMBER = 400
_EXACT = 2**53  # Up to here, a float holds every integer.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def value_of(part: Part, allowance: Allowance) -> Any:
    """The value of an expression."""
    return _Scope({}, allowance).value(part)


def is_malformed(group: Group) -> bool:
    """Whether a list or object has a slip that loses data, such as a missing comma or quote."""
    for part in group.parts:
        if group.bracket == "{" and part[1:2] == [":"]:
            part = part[2:]
        elif group.bracket == "{" and part and _is_literal(part[0]) and len(part) == 1:
            return True
        match part:
            case [Group("{" | "[") as inner] if is_malformed(inner):
                return True
            case [first, second, *_] if _is_literal(first):
                if _is_literal(second) or (isinstance(second, str) and _NAME(second)):
                    return True
    return False


def quote_codes(group: Group) -> None:
    """Make text of each number such as 0123. In JSON it is a postcode or the like, not octal."""
    for part in group.parts:
        match part[-1:]:
            case [Group("{" | "[") as inner]:
                quote_codes(inner)
            case [str(token)] if _OCTAL(token):
                part[-1] = f'"{token}"'


def _is_literal(token: str | Group) -> bool:
    if isinstance(token, Group):
        return token.bracket in ("{", "[")
    return token.startswith(_QUOTES) or token[0].isdigit() or token in ("true", "false", "null")


class _Scope:
    """Reads expressions, given the arguments of the function that they stand in."""

    def __init__(self, arguments: dict[str, Any], allowance: Allowance) -> None:
        self._arguments, self._allowance = arguments, allowance

    def value(self, part: Part) -> Any:
        if len(part) == 1:
            only = part[0]
            return self._token(only) if isinstance(only, str) else self._group(only)
        match part:
            case ["-" | "+" as sign, str(token)]:
                number = _number(token)
                return -number if number and sign == "-" else number
            case ["!", "0" | "1" as digit]:
                return digit == "0"
            case ["!", "!", "0" | "1" as digit]:
                return digit == "1"
            case [str(first), "+", *_] if first.startswith(_QUOTES):
                return _concatenated(part)
        return self._call(part)

    def _call(self, part: Part) -> Any:
        match part:
            case [Group("(", [function]), Group("(", given)]:
                return self._returned(function, given)
            case ["function", *_, Group("(", given)]:
                return self._returned(part[:-1], given)
            case ["Array", Group("(", [[str(length)]])] if length.isdecimal() and len(length) < 9:
                self._allowance.spend(int(length))
                return [None] * int(length)
            case [*name, Group("(", [argument])]:
                spelled = "".join(token if isinstance(token, str) else "()" for token in name)
                if convert := _CONVERSIONS.get(spelled):
                    try:
                        return convert(self._argument(argument))
                    except (ValueError, TypeError, OverflowError):
                        return None
        return None

    def _argument(self, part: Part) -> Any:
        """A conversion sees no names, so that it cannot multiply the data that they stand for."""
        return _Scope({}, self._allowance).value(part)

    def _token(self, token: str) -> Any:
        if token.startswith(_QUOTES):
            return unquote(token)
        if token in self._arguments:
            return self._arguments[token]
        return _WORDS[token] if token in _WORDS else _number(token)

    def _group(self, group: Group) -> Any:
        self._allowance.check()
        if group.bracket == "{":
            return self._object(group.parts)
        if group.bracket == "[":
            return self._list(group.parts)
        return self.value(group.parts[0]) if len(group.parts) == 1 else None

    def _list(self, parts: list[Part]) -> list[Any] | None:
        if any(part and part[0] == "..." for part in parts):
            return None  # The places of the other elements are unknown.
        return [self.value(part) for part in (parts if parts[-1] else parts[:-1])]

    def _object(self, parts: list[Part]) -> dict[str, Any] | None:
        found: dict[str, Any] = {}
        key = None
        # A spread may replace any value before it.
        spread = max((n for n, part in enumerate(parts) if part and part[0] == "..."), default=-1)
        for number, part in enumerate(parts):
            if not part or part[0] == "...":
                continue
            earlier = key
            key, value = self._member(part)
            if key is not None:
                found[key] = value if number > spread else None
            elif earlier is not None and _is_stray(part):
                found[earlier] = None  # The comma belongs to that value, as in `price: 1,299`.
            elif number == 0 and _is_stray(part):
                return None  # It is a block of code.
        return found

    def _member(self, part: Part) -> tuple[str | None, Any]:
        match part:
            case [str(key), ":", *value]:
                return _key(key), self.value(value)
            case [Group("[", [computed]), ":", *value]:
                name = self.value(computed)
                return str(name) if type(name) in (str, int) else None, self.value(value)
            case [str(name)] if _NAME(name) and not name[0].isdigit():
                return name, self._arguments.get(name)
            case [*before, str(name), Group("("), Group("{")] if len(before) < 3:
                return None if name in ("if", "for", "while", "function") else _key(name), None
        if ":" in part:  # Data in attributes often has bare keys such as max-width and @type.
            colon = part.index(":")
            key = "".join(token if isinstance(token, str) else "()" for token in part[:colon])
            if _LOOSE_KEY(key):
                return key, self.value(part[colon + 1 :])
        return None, None

    def _returned(self, function: Part, given: list[Part]) -> Any:
        """The result of a function that only fills in its arguments and returns data.

        Nuxt 2 writes its state in this way, to name each repeated value once.
        """
        match function:
            case ["function", Group("(", parameters), Group("{", statements)]:
                pass
            case [Group("(", parameters), "=>", Group("{", statements)]:
                pass
            case _:
                return None
        names = [part[0] for part in parameters if len(part) == 1 and isinstance(part[0], str)]
        values = _Scope({}, self._allowance)._list(given)
        if values is None or len(names) < sum(map(bool, parameters)):
            return None
        scope = _Scope(dict(zip(names, values, strict=False)), self._allowance)
        for statement in filter(None, statements):
            if statement[0] == "return":
                last = statement is next(filter(None, reversed(statements)))
                return unshared(scope.value(statement[1:]), self._allowance) if last else None
            if not scope._assign(statement):
                break
        return None

    def _assign(self, statement: Part) -> bool:
        """Carry out `let a=value`, `a.key=value` or `a[key]=value`. False for anything else."""
        match statement:
            case ["let" | "const" | "var", str(name), "=", *value]:
                self._arguments[name] = self.value(value)
                return True
            case [str(name), ".", str(key), "=", *value]:
                place: Any = key
            case [str(name), Group("[", [index]), "=", *value]:
                place = self.value(index)
            case _:
                return False
        holder = self._arguments.get(name)
        if isinstance(holder, dict) and type(place) in (str, int):
            holder[str(place)] = self.value(value)
        elif isinstance(holder, list) and type(place) is int and 0 <= place <= len(holder):
            holder[place : place + 1] = [self.value(value)]
        else:
            return holder is None  # What was not understood stays None.
        return True


def _is_stray(part: Part) -> bool:
    """Whether a part of an object is no member at all. One with a computed key is a member."""
    return not (isinstance(part[0], Group) and part[0].bracket == "[")


def _key(token: str) -> str:
    if token.startswith(_QUOTES):
        return unquote(token)
    number = None if _OCTAL(token) else _number(token)
    return str(number) if isinstance(number, int) else token


def _number(token: str) -> int | float | None:
    if token[0] not in "0123456789." or len(token) > _LONGEST_NUMBER:
        return None
    try:
        if token.isdigit():
            return int(token, 8 if _OCTAL(token) else 10)
        if token[1:2] in tuple("xXoObB") or token[-1] == "n":
            return int(token.removesuffix("n"), 0)
        number = float(token)
    except ValueError:
        return None
    # Minifiers write 1000 as 1e3.
    is_int = number.is_integer() and abs(number) < _EXACT and ("." not in token or "e" in token)
    return int(number) if is_int else number


def _concatenated(part: Part) -> str | None:
    """Strings and whole numbers with + between them."""
    texts = []
    for token in part[::2]:
        if isinstance(token, str) and token.startswith(_QUOTES):
            texts.append(unquote(token))
        elif isinstance(token, str) and isinstance(number := _number(token), int):
            texts.append(str(number))
        else:
            return None
    return "".join(texts) if part[1::2] == ["+"] * (len(texts) - 1) else None


def _date(written: Any) -> str | None:
    """Text stays as it is, for `as` to read. Milliseconds become ISO 8601, as in JSON."""
    if type(written) is not int:
        return written if isinstance(written, str) else None
    moment = _EPOCH + timedelta(milliseconds=written)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


# These are the calls that serialisers write. Their names have no spaces.
def _as_number(given: Any, ignored: str) -> int | float | None:
    """A plain decimal, without the part that is `ignored`. Other text is not understood."""
    if not re.fullmatch(r"-?\d{1,18}(?:\.\d+)?", text := str(given).strip()):
        return None
    text = re.sub(ignored, "", text)
    return float(text) if "." in text else int(text)


_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "JSON.parse": lambda text: json.loads(text, strict=False),
    "decodeURIComponent": lambda text: percent_decode(text + "", errors="strict"),
    **dict.fromkeys(("Number", "parseFloat"), lambda given: _as_number(given, "")),
    "parseInt": lambda given: _as_number(given, r"\.\d*"),
    "newDate": _date,
    "Object.create": lambda _: {},
    "Object.freeze": lambda value: value,
}
