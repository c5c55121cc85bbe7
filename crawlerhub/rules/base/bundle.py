"""A rule file together with the files that it names."""

import hashlib
import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Bundle:
    task: str
    main: str  # This is the rule file's name.
    files: dict[str, str]  # It holds each file's text, by its path inside the rules folder.

    @property
    def digest(self) -> str:
        return hashlib.sha256(
            json.dumps([self.main, self.files], sort_keys=True).encode()
        ).hexdigest()
