"""What `as` costs for a row's value, over what another version of crawlerhub takes.

Usage: python benchmarks/conversion.py OTHER_PYTHON
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

from extraction import compiled, page

ROWS, PASSES, ROUNDS = 500, 20, 7
VALUES = {
    "an integer": ("int", "{0}"),
    "a decimal": ("number", "{0}.50"),
    "a decimal within an element": ("number", " <b>{0}.50</b> "),
    "an ISO date": ("date", "2024-03-{1:02}"),
    "an ISO time": ("datetime", "2024-03-{1:02}T10:00:00+01:00"),
    "a price": ("number", "${0}.50"),
    "a number among words": ("int", "In stock ({0} available)"),
    "a date in words": ("date", "March {1}, 2024"),
}


def least_cpu(function: Callable[[], object]) -> float:
    times = []
    for _ in range(PASSES):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)


def measure() -> dict[str, float]:
    """Microseconds for a row with one such field."""
    results = {}
    for name, (type_, form) in VALUES.items():
        extractor = compiled({"each": "p", "fields": {"x": {"as": type_}}})
        one = page("".join(f"<p>{form.format(n, n % 28 + 1)}</p>" for n in range(ROWS)))
        assert all(item.data["x"] is not None for item in extractor.extract(one).items)
        results[name] = least_cpu(lambda: extractor.extract(one)) / ROWS * 1e6  # noqa: B023
    return results


def measure_with(python: str) -> dict[str, float]:
    # In another folder, each Python imports the version that it has installed.
    output = subprocess.check_output([python, __file__], cwd=tempfile.gettempdir())
    return dict(json.loads(output))


def main(other: str) -> None:
    rounds = [(measure_with(sys.executable), measure_with(other)) for _ in range(ROUNDS)]
    for name in VALUES:
        ours, theirs = (min(one[side][name] for one in rounds) for side in (0, 1))
        print(f"{name}: {ours:.1f} µs a row against {theirs:.1f}, {ours / theirs:.2f} times")


if __name__ == "__main__":
    main(sys.argv[1]) if sys.argv[1:] else print(json.dumps(measure()))
