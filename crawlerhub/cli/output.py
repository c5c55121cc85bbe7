"""Prints for the commands, escaping the control codes that scraped text may hold."""

import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any


def say(line: str) -> None:
    from crawlerhub.text import printable

    print(printable(line))


def warn(message: str) -> None:
    from crawlerhub.text import printable

    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def say_json(value: Any) -> None:
    from crawlerhub.export import to_json

    sys.stdout.buffer.write(to_json(value) + b"\n")


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns that are never wrapped or cut, so that grep and awk can read them."""
    from rich.cells import cell_len

    from crawlerhub.text import printable

    lines = [[printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (c + " " * (width - cell_len(c)) for c, width in zip(line, widths, strict=True))
        print("  ".join(cells).rstrip())


def moment(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp).astimezone().strftime("%Y-%m-%d %H:%M:%S %Z")


def brief(value: Any, limit: int = 80) -> str:
    """A scraped value as JSON, cut to fit a line."""
    import json

    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= limit else text[: limit - 3] + "..."
