"""Finding the mistakes in a rule's `outputs`."""

import re
from pathlib import PureWindowsPath
from urllib.parse import parse_qsl

from crawlerhub.rules.checks.names import Problems, unknown_names
from crawlerhub.rules.expressions.expression import expressions_in
from crawlerhub.rules.rule import Rule
from crawlerhub.rules.schema.base import suggest
from crawlerhub.rules.schema.outputs import HTTP_KINDS, KINDS, SEARCH_KINDS, SQLITE, Output
from crawlerhub.rules.yaml.reader import KeyPath

_ADDRESSES = {
    "sql": (
        r"sqlite:///.|(postgres(ql)?|mysql|mariadb|mssql|oracle)(\+\w+)?://",
        "sqlite:///shop.db or postgresql://user:${secret.DB}@host/shop",
    ),
    "mongodb": (r"mongodb(\+srv)?://[^/]+/[^?]", "mongodb://host/database"),
    # An @ past the host means that a password holds a sign which ends the host.
    **dict.fromkeys(
        SEARCH_KINDS,
        (r"https?://[^/?#\s]+([/?][^@#\s]*)?$", "https://user:${secret.SEARCH}@host:9200"),
    ),
    "webhook": (r"https?://[^/\s]\S*$", "https://example.com/hook"),
    "notify": (r"\w+://", "ntfy://my-topic, or another Apprise URL"),
}
# Options by which a driver or a notice service would read a file, or load code, that a rule names.
_LOCAL_OPTION = re.compile(
    r"(?<!pro)file|template|^pgp|^plugin|^ssl_?(ca|cert|crl|key|root)|_dir$", re.I
)
_HEADER = re.compile(r"[\w-]+: [^\r\n\0]*", re.ASCII)
_INDEX = re.compile(r'[^\W_][^\\/*?"<>|,#:\s\0]*')
_NAME = re.compile(r"\w[\w .-]*")


def problems(rule: Rule) -> Problems:
    seen = set()
    for index, output in enumerate(rule.spec.outputs):
        path = ("outputs", index)
        if shape := list(_shape(output, path)):
            yield from shape
            continue
        yield from _values(rule, output, path)
        yield from _address(output.kind, output.address(rule.values), (*path, output.kind))
        if (identity := output.identity(rule.values)) in seen:
            yield path, "an output above is the same: remove one, or give each its own `name`"
        seen.add(identity)


def _shape(output: Output, path: KeyPath) -> Problems:
    kinds = [kind for kind in KINDS if getattr(output, kind) is not None]
    if not kinds:
        yield path, f"this output names no target: add one of {', '.join(KINDS)}"
    elif len(kinds) > 1:
        yield (*path, kinds[1]), f"`{kinds[0]}` and `{kinds[1]}` are two outputs: make two entries"
    for key in sorted(output.model_fields_set):
        owners = [kind for kind, keys in KINDS.items() if key in keys]
        if owners and not set(owners) & set(kinds):
            named = " or ".join(f"`{kind}`" for kind in owners)
            article = "an" if owners[0] in SEARCH_KINDS else "a"
            yield (*path, key), f"`{key}` belongs to {article} {named} output: remove it"


def _template(rule: Rule, template: object, path: KeyPath) -> Problems:
    yield from unknown_names(template, rule.values, path, secrets=True)
    if slot := next(expressions_in(template, rule.values), None):
        yield path, f"an output takes no expression: make ${{{slot}}} a param"


def _values(rule: Rule, output: Output, path: KeyPath) -> Problems:
    if rule.moves(*path):
        yield path, "an output stays the same from run to run: leave the clock out"
    for key in sorted(Output.late):
        yield from _template(rule, getattr(output, key), (*path, key))
    for page in output.pages:
        if page not in rule.pages:
            fix = suggest(page, rule.pages, "page types")
            yield (*path, "pages"), f"there is no page type `{page}`. {fix}"
    yield from _names(rule, output, path)
    for name, text in output.headers.items():
        if not _HEADER.fullmatch(f"{name}: {text}"):
            yield (*path, "headers", name), f"`{name}` is no header: write `Name: one line`"
    if output.timeout == 0:
        yield (*path, "timeout"), "a `timeout` of 0 fails every delivery: write more seconds"


def _names(rule: Rule, output: Output, path: KeyPath) -> Problems:
    for key in ("table", "collection"):
        name = getattr(output, key)
        if name is not None and not (_NAME.fullmatch(name) and len(name.encode()) <= 63):
            yield (*path, key), f"`{name}` cannot name a {key}: use up to 63 letters, digits and _"
    index = output.index_name(rule.task)
    if output.index is not None and not (_INDEX.fullmatch(index) and len(index.encode()) <= 255):
        fix = "use up to 255 letters, digits, _ and -, and begin with a letter or a digit"
        yield (*path, "index"), f"`{index}` cannot name an index: {fix}"


def _address(kind: str, address: str, path: KeyPath) -> Problems:
    """Check an output's target.

    A URL that begins with a secret is not known yet, so it is checked only when it is used.
    """
    if kind == "jsonl" or (kind == "sql" and address.startswith(SQLITE)):
        file = PureWindowsPath(address.removeprefix(SQLITE))
        if file.anchor or ".." in file.parts or not file.name or "\0" in address:
            folder = "the folder that CRAWLERHUB_OUTPUTS names"
            yield path, f"`{address}` is no file inside {folder}: write a relative path without .."
    elif kind in _ADDRESSES:
        pattern, example = _ADDRESSES[kind]
        if not address.startswith("${secret.") and not re.match(pattern, address):
            yield path, f"`{kind}` takes a URL such as {example}"
        for option, _ in parse_qsl(address.partition("?")[2].replace(";", "&")):
            if kind not in HTTP_KINDS and _LOCAL_OPTION.search(option):
                fix = f"put the whole URL in a secret, and write `{kind}: ${{secret.NAME}}`"
                yield path, f"`{option}` would let a rule read the hub's files: {fix}"
