"""The rule format, as models that mirror the file."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Value(Model):
    css: str | None = None
    xpath: str | None = None
    jsonld: str | None = None
    label: str | None = None
    value: Any = None
    attr: str | None = None
    html: bool = False
    table: bool = False
    fields: dict[str, ValueSpec] | None = None
    remove: str | None = None
    regex: str | None = None
    json_: str | None = Field(None, alias="json")
    clean: list[str | dict[str, Any]] = []
    as_: Literal["int", "number", "bool", "date", "datetime", "url"] | None = Field(None, alias="as")
    many: bool = False
    default: Any = None
    required: bool = False
    download: bool = False
    locale: str | None = None
    timezone: str | None = None


ValueSpec = str | Value | list[str | Value]


class RequestValue(Value):
    """A link value that may build its own request."""

    url: str | None = None
    method: str | None = None
    form: dict[str, Any] | None = None
    body: Any = None
    submit: str | None = None  # CSS of the page's own form, or of the button to press in it


class Follow(RequestValue):
    to: str | None = None
    each: ValueSpec | None = None
    carry: dict[str, ValueSpec] = {}
    distinct: list[str] = []
    allow: list[str] = []
    deny: list[str] = []
    priority: int = 0


class Next(RequestValue):
    param: str | None = None
    step: int = 1
    from_: int | None = Field(None, alias="from")
    merge: list[str] = []


class Render(Model):
    wait_for: str | None = None
    scroll: bool | int = False
    click: str | None = None


class Fetch(Model):
    delay: float = 0.25
    concurrency: int = 4
    robots: bool = True
    retries: int = 3
    timeout: float = 30
    headers: dict[str, str] = {}
    cookies: dict[str, str] = {}
    encoding: str | None = None
    type: Literal["html", "xml", "json", "csv"] | None = None
    proxies: list[str] = []
    session: Literal["sticky"] | None = None
    render: bool | Render = False
    verify: bool = True


class PageType(Model):
    fields: dict[str, ValueSpec] = {}
    each: ValueSpec | None = None
    follow: list[str | Follow] = []
    next: str | Next | list[str | Next] | None = None
    key: list[str] = []
    where: ValueSpec | None = None
    fail_if: ValueSpec | None = None
    match: str | None = None
    xslt: str | None = None  # once loaded, always the stylesheet's text
    extractor: str | None = None
    options: dict[str, Any] = {}
    revisit: float = 0  # once loaded, seconds: 0 is `always`, infinity `never`
    watch: ValueSpec | None = None
    fetch: Fetch | None = None


class Start(Model):
    url: str | None = None
    sitemap: str | None = None
    file: str | None = None
    to: str | None = None
    carry: dict[str, Any] = {}
    method: str | None = None
    form: dict[str, Any] | None = None
    body: Any = None
    for_: dict[str, list[Any]] = Field({}, alias="for")


class Scope(Model):
    hosts: list[str] = []
    allow: list[str] = []
    deny: list[str] = []
    max_depth: int | None = None
    max_pages: int | None = None
    ignore_params: list[str] = []
    keep_fragments: bool = False


class Login(Model):
    url: str
    form: dict[str, str] = {}
    check: ValueSpec


class Expect(Model):
    """Once loaded, a share such as 5% is a fraction."""

    min_items: int | None = None
    max_failed: float | None = None
    fill: dict[str, float] = {}


class RuleFile(Model):
    params: dict[str, Any] = {}
    start: list[Start] = []
    pages: dict[str, PageType]
    scope: Scope = Field(default_factory=Scope)
    fetch: Fetch = Field(default_factory=Fetch)
    login: Login | None = None
    locale: str | None = None
    timezone: str | None = None
    schedule: str | None = None
    outputs: list[dict[str, Any]] = []
    expect: Expect | None = None
    archive: Literal["sample", "all", "none"] = "sample"
    extends: str | None = None
