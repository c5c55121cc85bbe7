"""The registry of extractors, cleaners, outputs and hooks, both built-in ones and users'."""

import importlib
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple, TypeVar

from crawlerhub.errors import UsageError

Kind = Literal["extractor", "cleaner", "output", "hook", "filter"]
F = TypeVar("F", bound=Callable[..., Any])

# The modules that register the built-in plug-ins, in the order in which they are tried.
_BUILT_IN = {
    "cleaner": ["crawlerhub.extract.values.cleaners"],
    "filter": ["crawlerhub.rules.expressions.dates", "crawlerhub.extract.values.filters"],
    "extractor": [
        "crawlerhub.extract.extractors.selectors",
        "crawlerhub.extract.extractors.xslt",
        "crawlerhub.extract.extractors.article",
    ],
}


class Plugin(NamedTuple):
    """A registered function, with the options that its decorator was given."""

    function: Callable[..., Any]
    prepare: Callable[..., Any] | None = None
    lists: bool = False


registry: dict[tuple[Kind, str], Plugin] = {}


def extractor(name: str, *, prepare: Callable[..., Any] | None = None) -> Callable[[F], F]:
    """Register `function(document, options)`, which gives a mapping for each item of a page.

    With `prepare(page_type, context)`, which runs once for a rule and may raise ValueError, the
    function gets what that returns in place of the rule's `options`.
    """
    return _registrar("extractor", name, prepare=prepare)


def cleaner(name: str, *, lists: bool = False) -> Callable[[F], F]:
    """Register `function(value, *arguments)` for `clean`.

    It gets each element of a list in turn or, with `lists`, the list itself. It never gets None.
    """
    return _registrar("cleaner", name, lists=lists)


def output(name: str) -> Callable[[F], F]:
    """Register `function(changes, options)`, which delivers a batch or raises an exception."""
    return _registrar("output", name)


def hook(name: str) -> Callable[[F], F]:
    """Register a function that a rule's `hooks` may name as its `start`, `request` or `item`."""
    return _registrar("hook", name)


def built_in_filter(name: str, *, lists: bool = False) -> Callable[[F], F]:
    """Register a function that is called as a cleaner is, but only from within an expression."""
    return _registrar("filter", name, lists=lists)


def _registrar(kind: Kind, name: str, **details: Any) -> Callable[[F], F]:
    if not isinstance(name, str):
        raise TypeError(f'Give the {kind} a name: @{kind}("name").')

    def register(function: F) -> F:
        plugin = Plugin(function, **details)
        if is_built_in(function):
            registry.setdefault((kind, name), plugin)  # A user's plug-in of that name wins.
        else:
            registry[kind, name] = plugin
        return function

    return register


def is_built_in(function: Callable[..., Any]) -> bool:
    module = getattr(function, "__module__", None)  # A method such as `str.upper` has none.
    return any(module in modules for modules in _BUILT_IN.values())


def load_plugins(modules: Iterable[str]) -> None:
    """Import the modules that register plug-ins."""
    for module in modules:
        try:
            importlib.import_module(module)
        except Exception as error:
            raise UsageError(
                f"Cannot load the plug-in module {module}: {describe(error)}. "
                "Fix it, or check CRAWLERHUB_PLUGINS and PYTHONPATH."
            ) from error


def known(kind: Kind, name: str) -> Plugin | None:
    """A plug-in that is built in or already loaded.

    Modules are imported only until it is found, since some of them are slow to import.
    """
    for module in _BUILT_IN.get(kind, ()):
        if (kind, name) not in registry:
            importlib.import_module(module)
    return registry.get((kind, name))


def find(kind: Kind, name: str) -> Plugin:
    """The plug-in of that name, or else ValueError."""
    if known(kind, name) is None:
        _load_entry_point(kind, name)
    if (kind, name) not in registry:
        names = ", ".join(sorted(one for of, one in registry if of == kind))
        raise ValueError(
            f"There is no {kind} named {name!r}. Known: {names or 'none'}. "
            "Name the module of your own in CRAWLERHUB_PLUGINS."
        )
    return registry[kind, name]


def _load_entry_point(kind: Kind, name: str) -> None:
    load_plugins(point.module for point in _entry_points("crawlerhub.plugins"))
    for point in _entry_points(f"crawlerhub.{kind}s"):
        if point.name == name:
            load_plugins([point.module])
            registry.setdefault((kind, name), Plugin(point.load()))


def _entry_points(group: str) -> list[Any]:
    from importlib.metadata import entry_points

    return list(entry_points(group=group))


def describe(error: BaseException) -> str:
    """An exception's type and message, short enough for a page's failure reason."""
    return f"{type(error).__name__}: {str(error)[:300]}".removesuffix(": ")
