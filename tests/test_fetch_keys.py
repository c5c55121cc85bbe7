"""The table of `fetch` keys in docs/fetching.md agrees with the rule format."""

import json
import re
from pathlib import Path

from crawlerhub.rules.schema.models import Fetch

MANUAL = (Path(__file__).parents[1] / "docs/fetching.md").read_text(encoding="utf-8")


def test_the_table_gives_every_key_with_its_default():
    section = MANUAL.partition("## The `fetch` keys")[2].partition("\n## ")[0]
    table = dict(re.findall(r"(?m)^\| `(\w+)` \| (.+?) \|", section))
    assert table == {
        key: "none" if default in (None, [], {}) else f"`{json.dumps(default)}`"
        for key, default in Fetch().model_dump(by_alias=True, warnings=False).items()
    }
