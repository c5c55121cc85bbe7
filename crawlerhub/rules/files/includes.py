"""Following a rule file to the files that it names: `extends`, `xslt` and `file`."""

import posixpath
from collections.abc import Callable, Iterator
from typing import Literal

from crawlerhub.errors import RuleError
from crawlerhub.rules.yaml.reader import YamlNode, parse

ENDINGS = (".yaml", ".yml", ".json")
MAX_EXTENDS = 20

Kind = Literal["rule", "stylesheet", "list"]
# A reader gives the text of a path in the rules folder, or None if there is no such file.
Reader = Callable[[str, Kind], str | None]


def assemble(main: str, read: Reader) -> YamlNode:
    """The rule file, merged over the files that it extends.

    Each `xslt` path is replaced by the stylesheet's text, and each `file` by its path in the
    folder.
    """
    text = read(main, "rule")
    if text is None:
        raise RuleError("the rule file is missing", main)
    root = _extended(parse(text, main), read, [main])
    for page in _parts(root.child("pages"), by_name=True):
        node = page.child("xslt")
        if node and isinstance(node.value, str | int | float) and "<" not in str(node.value):
            node.value = _named_file(node, "stylesheet", read)[1]
    for entry in _parts(root.child("start"), by_name=False):
        if (node := entry.child("file")) and isinstance(node.value, str | int | float):
            path = _named_file(node, "list", read)[0]
            entry.value = entry.value | {"file": YamlNode(path, node.file, node.line)}
    return root


def _extended(root: YamlNode, read: Reader, chain: list[str]) -> YamlNode:
    root.value.pop("$schema", None)
    if (node := root.child("extends")) is None:
        return root
    if not isinstance(node.value, str):
        raise RuleError("`extends` takes the name of one rule file", node.file, node.line)
    path, text = _named_file(node, "rule", read)
    if path in chain or len(chain) > MAX_EXTENDS:
        fault = "goes in a circle" if path in chain else f"is more than {MAX_EXTENDS} files deep"
        problem = f"`extends` {fault} ({' -> '.join([*chain, path])}): remove one"
        raise RuleError(problem, node.file, node.line)
    return root.over(_extended(parse(text, path), read, [*chain, path]))


def _named_file(node: YamlNode, kind: Kind, read: Reader) -> tuple[str, str]:
    name = str(node.value).strip().replace("\\", "/")
    path = posixpath.normpath(posixpath.join(posixpath.dirname(node.file), name))
    if path.split("/")[0] in ("", "..") or ":" in path or "\0" in path:
        problem = f"`{name}` is outside the rules folder: move it there and give its relative path"
        raise RuleError(problem, node.file, node.line)
    bare = kind == "rule" and not path.lower().endswith(ENDINGS)
    for candidate in [path + ending for ending in ENDINGS] if bare else [path]:
        try:
            text = read(candidate, kind)
        except RuleError as error:
            if error.line:
                raise
            raise RuleError(f"`{name}`: {error.problem}", node.file, node.line) from None
        if text is not None:
            return candidate, text
    problem = f"there is no file `{path}` in the rules folder: add it, or fix the name"
    raise RuleError(problem, node.file, node.line)


def _parts(node: YamlNode | None, by_name: bool) -> Iterator[YamlNode]:
    if node is None:
        return
    if isinstance(node.value, list):
        yield from node.value
    elif isinstance(node.value, dict):
        yield from node.value.values() if by_name else [node]
