"""Checks an expression's syntax, and writes it out again with our operators in place.

MiniJinja evaluates expressions within a budget, but shows no syntax tree. Jinja2's parser does.
"""

import json
import re
from typing import Any

import jinja2
from jinja2 import nodes

from crawlerhub.rules.expressions.arguments import UNKNOWN

MAX_LENGTH = 2_000
FUNCTIONS = ("dates", "dict", "range")
# MiniJinja's own. Any other name is that of a cleaner, or of a filter of ours.
NATIVE_FILTERS = """abs batch bool capitalize dictsort float format groupby indent int items
    length lines list max min reject rejectattr reverse round select selectattr slice sort string
    striptags sum tojson trim truncate urlencode zip""".split()  # noqa: SIM905
_TESTS = """boolean divisibleby endingwith eq equalto even false float ge gt in integer iterable le
    lower lt mapping ne number odd sequence startingwith string true upper""".split()  # noqa: SIM905
# None of these changes the value that it is called on.
_METHODS = """capitalize count endswith find get isalnum isalpha isdigit islower isupper items keys
    lower lstrip rfind rstrip split splitlines startswith strip title upper values""".split()  # noqa: SIM905
_VIEWS = ("items", "keys", "values")  # Python gives no list for these.
_DEFAULT = ("default", "d")
_BY_ATTRIBUTE = ("groupby", "map", "max", "min", "rejectattr", "selectattr", "sort", "sum")
_TRUNCATE = ("length", "killwords", "end", "leeway")  # MiniJinja takes these only by name.
# Any other backslash is kept, so that a regex needs no doubled ones.
_ESCAPE = re.compile(r"""(\\(?:[nrt\\'"]|u[0-9a-fA-F]{4}))|\\""")


class Translation:
    """ValueError for text that is no expression, or that calls what expressions may not."""

    def __init__(self, text: str) -> None:
        self.names: dict[str, None] = {}  # These are its variables, in order.
        # These are its cleaners and our filters, each with its arguments by position and by name.
        self.filters: list[tuple[str, list[Any], dict[str, Any]]] = []
        self.steps: list[Any] = []  # These are the steps that it gives to `dates`.
        if len(text) > MAX_LENGTH:
            raise ValueError(f"it is longer than {MAX_LENGTH:,} characters")
        try:
            tree = _parse(text)
            self.source, self.reads = self._write(tree), _is_read(tree)
        except RecursionError:
            raise ValueError("it is nested too deeply") from None

    def _write(self, node: Any) -> str:  # noqa: C901
        write = self._write
        match node:
            case None:
                return "none"
            case nodes.Const(value=value):
                return "none" if value is None else json.dumps(value, ensure_ascii=False)
            case nodes.Name(name=name):
                self.names[name] = None
                return f"v{list(self.names).index(name)}"
            case nodes.List(items=items) | nodes.Tuple(items=items):
                return f"[{', '.join(map(write, items))}]"
            case nodes.Dict(items=pairs):
                return "{" + ", ".join(f"{write(p.key)}: {write(p.value)}" for p in pairs) + " }"
            case nodes.Getattr(node=holder, attr=key):
                return f"_item({write(holder)}, {json.dumps(key, ensure_ascii=False)})"
            case nodes.Getitem(node=holder, arg=nodes.Slice(start=start, stop=stop, step=step)):
                ends = ":".join("" if end is None else write(end) for end in (start, stop, step))
                return f"_given({write(holder)})[{ends.removesuffix(':')}]"
            case nodes.Getitem(node=holder, arg=key):
                return f"_item({write(holder)}, {write(key)})"
            case nodes.CondExpr(test=test, expr1=yes, expr2=no):
                return f"({write(yes)} if {write(test)} else {write(no)})"
            case nodes.Filter():
                return self._filter(node)
            case nodes.Test():
                return self._test(node)
            case nodes.Call():
                return self._call(node)
        return self._operation(node)

    def _operation(self, node: Any) -> str:
        write = self._write
        match node:
            case nodes.Mul(left=left, right=right):
                return f"_times({write(left)}, {write(right)})"
            case nodes.Add(left=left, right=right):
                return f"_plus({write(left)}, {write(right)})"
            case nodes.And(left=left, right=right) | nodes.Or(left=left, right=right):
                return f"({write(left)} {node.operator} {write(right)})"
            case nodes.BinExpr(left=left, right=right):
                return f"(_given({write(left)}) {node.operator} _given({write(right)}))"
            case nodes.Not(node=operand):
                return f"(not {write(operand)})"
            case nodes.UnaryExpr(node=operand):
                return f"(0 {node.operator} _given({write(operand)}))"
            case nodes.Concat(nodes=parts):
                texts = (
                    f"_text({write(part)}, {json.dumps(not _is_read(part))})" for part in parts
                )
                return f"({' ~ '.join(texts)})"
            case nodes.Compare(expr=left, ops=chain):
                first = write(left)
                rest = "".join(f", '{link.op}', {write(link.expr)}" for link in chain)
                return f"_compare({first}{rest})"
        raise ValueError(f"it cannot hold a {type(node).__name__.lower()} there")

    def _filter(self, node: Any) -> str:
        name, value = node.name, self._write(node.node)
        if name == "map" and node.args and isinstance(node.args[0], nodes.Const):
            # Jinja's `map('lower')`. Our filters go through a list by themselves.
            if node.args[0].value not in NATIVE_FILTERS:
                name, node.args = str(node.args[0].value), node.args[1:]
                return self._our_filter(name, value, node)
            if (node.args[1:] or node.kwargs) and node.args[0].value != "round":
                raise ValueError("`map` passes no arguments to that filter: use `many` with `then`")
            value = f"_all_given({value})"
        elif name == "map" and not node.args and not node.kwargs:
            raise ValueError("`map` needs a table, a filter's name or attribute=")
        elif name in _DEFAULT:
            return f"_default({', '.join([value, *self._arguments(node)])})"
        elif name not in NATIVE_FILTERS and not (name == "map" and node.kwargs):
            return self._our_filter(name, value, node)
        return self._native_filter(name, value, node)

    def _native_filter(self, name: str, value: str, node: Any) -> str:
        if name == "truncate":
            node.kwargs += map(nodes.Keyword, _TRUNCATE, node.args)
            node.args = node.args[len(_TRUNCATE) :]
        arguments = self._arguments(node, "_indent" if name == "tojson" else "_argument")
        guard = "_without_methods" if name in _BY_ATTRIBUTE else "_bounded"
        return f"({guard}({value})|{name}({', '.join(arguments)}))"

    def _our_filter(self, name: str, value: str, node: Any) -> str:
        self.filters.append((name, *_constants(node)))
        return f"_filter({', '.join([json.dumps(name), value, *self._arguments(node)])})"

    def _test(self, node: Any) -> str:
        value = self._write(node.node)
        if node.name in ("none", "undefined", "defined"):
            return f"_compare({value}, '{'ne' if node.name == 'defined' else 'eq'}', none)"
        if node.name not in _TESTS:
            raise ValueError(f"there is no test `{node.name}`")
        return f"({value} is {node.name}({', '.join(self._arguments(node, '_given'))}))"

    def _call(self, node: Any) -> str:
        match node.node:
            case nodes.Name(name=name) if name in FUNCTIONS:
                if name == "dates":
                    listed, named = _constants(node)
                    self.steps += [*listed[2:3], named.get("step", UNKNOWN)]
                return f"{name}({', '.join(self._arguments(node))})"
            case nodes.Name(name=name):
                raise ValueError(f"there is no function {name}(), only {', '.join(FUNCTIONS)}")
            case nodes.Getattr(node=holder, attr="replace"):
                return self._our_filter("replace", self._write(holder), node)
            case nodes.Getattr(node=holder, attr=name) if name in _METHODS:
                call = f"_given({self._write(holder)}).{name}({', '.join(self._arguments(node))})"
                return f"({call}|list)" if name in _VIEWS else call
            case nodes.Getattr(attr=name):
                raise ValueError(
                    f"there is no method .{name}(): use a filter, as in `value | upper`"
                )
        raise ValueError("only a function, a filter or a method can be called")

    def _arguments(self, node: Any, guard: str = "") -> list[str]:
        if node.dyn_args or node.dyn_kwargs:
            raise ValueError("arguments cannot be unpacked with *")
        named = (f"{one.key}={guard}({self._write(one.value)})" for one in node.kwargs)
        return [*(f"{guard}({self._write(one)})" for one in node.args), *named]


def _parse(text: str) -> nodes.Node:
    escaped = _ESCAPE.sub(lambda found: found[1] or "\\\\", text)
    try:
        body = jinja2.Environment().parse(f"{{{{ {escaped} }}}}").body
    except jinja2.TemplateSyntaxError as error:
        problem = str(error.message).replace("end of print statement", "the end")
        raise ValueError(problem.replace("'the end'", "the end")) from None
    match body:
        case [nodes.Output(nodes=[expression])]:
            return expression
    raise ValueError("it is more than one expression")


def _constants(call: Any) -> tuple[list[Any], dict[str, Any]]:
    """The arguments of a call. One that is no plain constant is UNKNOWN."""

    def value(node: Any) -> Any:
        return node.value if isinstance(node, nodes.Const) else UNKNOWN

    return list(map(value, call.args)), {one.key: value(one.value) for one in call.kwargs}


def _is_read(node: Any) -> bool:
    """Whether the node is a variable or comes from one, so that "" there is a missing value."""
    while isinstance(node, nodes.Filter) and node.name not in _DEFAULT:
        node = node.node
    return isinstance(node, nodes.Name | nodes.Getattr | nodes.Getitem)
