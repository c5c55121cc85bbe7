"""The entries of a rule's `outputs`: where items and notices go."""

import re
from typing import Any, Literal
from urllib.parse import quote

from pydantic import Field

from crawlerhub.rules.base.templates import Values, expand_known, reveal_text
from crawlerhub.rules.schema.base import Model
from crawlerhub.rules.schema.types import Many, Seconds, Text
from crawlerhub.rules.urls.fingerprint import digest

# Each kind of output, with the keys that not every kind takes.
KINDS = {
    "sql": ("table",),
    "mongodb": ("collection",),
    "opensearch": ("index", "headers"),
    "elasticsearch": ("index", "headers"),
    "webhook": ("secret", "headers"),
    "jsonl": (),
    "plugin": ("options",),
    "notify": ("when",),
}
SEARCH_KINDS = ("opensearch", "elasticsearch")
HTTP_KINDS = (*SEARCH_KINDS, "webhook")
SQLITE = "sqlite:///"

_URL = re.compile(r"(?P<scheme>[\w+.-]+://)(?P<user>[^/?]*@)?(?P<place>[^?]*)(?P<query>.*)", re.S)
_SLOT = re.compile(r"\$\$\{|\$\{[^{}]+\}")


class Output(Model):
    """One target. It has exactly one of the keys that name a kind, such as sql or webhook."""

    late = frozenset({"sql", "mongodb", *HTTP_KINDS, "notify", "secret", "headers", "options"})

    sql: str | None = Field(None, description="A database's URL: a row for each item.")
    table: str | None = Field(None, description="For sql. Default: the task's name.")
    mongodb: str | None = Field(None, description="A MongoDB URL that names a database.")
    collection: str | None = Field(None, description="For mongodb. Default: the task's name.")
    opensearch: str | None = Field(None, description="An OpenSearch URL: a document for each item.")
    elasticsearch: str | None = Field(None, description="The same for Elasticsearch.")
    index: str | None = Field(
        None, description="For opensearch and elasticsearch. Default: the task's name."
    )
    webhook: str | None = Field(None, description="A URL to which changes are posted.")
    secret: Text | None = Field(None, description="For webhook: the key that signs requests.")
    headers: dict[str, Text] = Field(
        {}, description="For webhook, opensearch and elasticsearch: headers to send."
    )
    jsonl: str | None = Field(None, description="A file in the outputs folder: a line per change.")
    plugin: str | None = Field(None, description="An output plug-in, by its name.")
    options: dict[str, Any] = Field({}, description="For plugin: its options.")
    notify: str | None = Field(None, description="An Apprise URL that gets notices.")
    when: Many[Literal["changes", "failed", "drift", "attention"]] = Field(
        ["changes", "failed", "drift", "attention"],
        min_length=1,
        description="For notify: what is worth a notice.",
    )
    name: str | None = Field(
        None, description="Keeps the output's place when its target is edited."
    )
    pages: Many[str] = Field([], description="Only items of these page types. Default: all.")
    batch: int = Field(500, ge=1, le=10_000, description="The most changes sent at once.")
    timeout: Seconds = Field(30, description="Seconds to wait for the target.")

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, kind) is not None)

    def address(self, values: Values) -> str:
        """The target with params filled in, and secrets not."""
        return expand_known(getattr(self, self.kind), values)

    def index_name(self, task: str) -> str:
        """The servers take only lower case, which a task's name or a param need not be."""
        return (task if self.index is None else self.index).lower()

    def identity(self, values: Values) -> str:
        """Outputs with the same identity share a cursor, from one version of a rule to the next."""
        if self.name:
            return digest([self.kind, self.name])
        options = expand_known(repr(self.options), values)
        place = [self.address(values), self.table, self.collection or self.index, options]
        return digest([self.kind, place, sorted(self.pages)])

    def label(self, values: Values) -> str:
        """The output's name for display, without the parts of a URL that may be credentials."""
        if self.name:
            return self.name
        address = self.address(values)
        if url := _URL.fullmatch(address):
            shown = {"notify": ""} | dict.fromkeys(HTTP_KINDS, url["place"].partition("/")[0])
            address = url["scheme"] + shown.get(self.kind, url["place"])
        return " ".join(filter(None, [self.kind, address, self.table, self.collection, self.index]))


def reveal_url(template: str, values: Values) -> str:
    """A URL with its secrets filled in: percent-encoded in the user's part and in the query."""

    def encoded(part: str | None) -> str:
        return _SLOT.sub(lambda slot: quote(reveal_text(slot[0], values), safe=""), part or "")

    url = _URL.fullmatch(template)
    if url is None:
        return reveal_text(template, values).strip()
    place = reveal_text(url["place"], values)
    return url["scheme"] + encoded(url["user"]) + place + encoded(url["query"])
