"""The rule format, as one pydantic model for each mapping in the file."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag

from crawlerhub.rules.schema.base import Model
from crawlerhub.rules.schema.outputs import Output
from crawlerhub.rules.schema.types import Lifetime, Many, Revisit, Seconds, Share, Text, Word


def _shape(value: Any) -> str:
    if isinstance(value, list):
        return "<list>"
    return "<mapping>" if isinstance(value, dict | Model) else "<one>"


# A union is chosen by the shape of what is written, so that a mistake gives one error.
ONE, MAPPING, LIST = Tag("<one>"), Tag("<mapping>"), Tag("<list>")
BY_SHAPE = Discriminator(_shape)
SHAPES = {ONE.tag, MAPPING.tag, LIST.tag}


def _about(description: str, default: Any = None, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class Value(Model):
    """How to read one value. The steps run in the order of these keys."""

    late = frozenset({"request", "value", "expr", "then", "url", "form", "body"})

    request: RequestSpec | None = _about("Read another page: a URL template, or a link value.")
    css: str | None = _about("Select by CSS.")
    xpath: str | None = _about("Select by XPath.")
    jsonld: str | None = _about("Select the JSON-LD object of this @type.")
    structured: str | None = _about("Select the objects of this schema.org type or a subtype.")
    label: Text | None = _about("Select the value beside this label in a table or list.")
    header: str | None = _about("Select this header of the response.")
    value: Any = _about("A constant or a template.")
    expr: Text | None = _about("An expression.")
    attr: str | None = _about("Read this attribute.")
    html: bool = _about("Read the markup.", False)
    markdown: bool = _about("Read the element as Markdown.", False)
    table: bool = _about("Read a table as a list of objects, by its headers.", False)
    fields: dict[str, ValueSpec] | None = _about("Read a nested object.")
    remove: str | None = _about("CSS of elements to leave out before reading.")
    visible: bool = _about("Leave out the elements that are hidden.", False)
    regex: str | None = _about("Keep group 1, or the whole match.")
    json_: str | None = Field(default=None, alias="json", description="A JMESPath into the text.")
    clean: Many[Cleaner] = _about("Cleaners, in order.", [])
    as_: Literal["int", "number", "bool", "date", "datetime", "url"] | None = Field(
        default=None, alias="as", description="Convert to this type."
    )
    then: Text | None = _about("An expression of `value`, which replaces it.")
    many: bool = _about("Give every match, as a list.", False)
    default: Any = _about("Stands in for an empty value.")
    required: bool = _about("Withhold an item that lacks this value.", False)
    helper: bool = _about("Let expressions and templates see this value, but not items.", False)
    download: bool = _about("Store the file at this URL.", False)
    locale: str | None = _about("How numbers and dates are written, such as de-CH.")
    timezone: str | None = _about("The zone of times that name none, such as Asia/Tokyo.")


Cleaner = Annotated[Annotated[str, ONE] | Annotated[dict[str, Any], MAPPING], BY_SHAPE]
_OneValue = Annotated[Annotated[str, ONE] | Annotated[Value, MAPPING], BY_SHAPE]
ValueSpec = Annotated[
    Annotated[str, ONE] | Annotated[Value, MAPPING] | Annotated[list[_OneValue], LIST], BY_SHAPE
]


class RequestValue(Value):
    """A link value that may build its own request."""

    url: str | None = _about("A template for the URL; ${value} is the match.")
    method: str | None = _about("The HTTP method. Default: GET, or POST with a form or body.")
    form: dict[str, Any] | None = _about("Form fields to send.")
    body: Any = _about("A body to send: text as it is, anything else as JSON.")
    submit: str | None = _about("CSS of the page's own form, or of the button to press in it.")


RequestSpec = Annotated[Annotated[str, ONE] | Annotated[RequestValue, MAPPING], BY_SHAPE]


class Follow(RequestValue):
    """Links to follow."""

    to: str | None = _about("The type of the linked pages. Default: this type.")
    each: ValueSpec | None = _about("Rows, within which the link and `carry` are read.")
    carry: dict[str, ValueSpec] = _about("Values read here and added to the items below.", {})
    where: ValueSpec | None = _about("Only links whose row has this value are followed.")
    distinct: Many[str] = _about("Carried names that make the same URL another request.", [])
    allow: Many[str] = _about("Follow only URLs in which one of these regexes is found.", [])
    deny: Many[str] = _about("Follow no URL in which one of these regexes is found.", [])
    priority: int = _about("Higher goes first.", 0, ge=-1_000_000, le=1_000_000)


class Next(RequestValue):
    """The next page: a link, or a counter."""

    param: str | None = _about("The name to count up, in the query or body.")
    step: int = _about("What the counter adds for each page.", 1)
    from_: int | None = Field(
        default=None, alias="from", description="The counter on the second page."
    )
    merge: Many[str] = _about("Make one item of all the pages, joining these fields.", [])
    while_: ValueSpec | None = Field(
        default=None, alias="while", description="Paging ends at a page that lacks this value."
    )
    click: str | None = _about("On a rendered page, click this and read each view as a page.")


_OneFollow = Annotated[Annotated[str, ONE] | Annotated[Follow, MAPPING], BY_SHAPE]
_OneNext = Annotated[Annotated[str, ONE] | Annotated[Next, MAPPING], BY_SHAPE]
_NextSpec = Annotated[
    Annotated[str, ONE] | Annotated[Next, MAPPING] | Annotated[list[_OneNext], LIST], BY_SHAPE
]


class Render(Model):
    """What the browser does before the page is read."""

    wait_for: str | None = _about("Wait until this selector matches.")
    scroll: bool | int = _about("Scroll until the page stops growing, or this many times.", False)
    click: str | None = _about("Click this selector for as long as it is there.")


class Auth(Model):
    """Credentials for Basic or Digest authentication."""

    late = frozenset({"user", "password"})

    user: Text = Field(description="The user name.")
    password: Text = _about("The password, such as ${secret.PASSWORD}.", "")


class Blocked(Model):
    """How to tell that the site refuses us for now, and how long to leave it alone."""

    status: Many[Annotated[int, Field(ge=100, le=599)]] = _about("Statuses of a refusal.", [])
    when: ValueSpec | None = _about("A page that has this value is a refusal.")
    pause: Seconds | None = _about("Seconds for which the host rests.")


class Fetch(Model):
    """How pages are asked for."""

    late = frozenset({"headers", "cookies", "proxies", "meta"})

    delay: Seconds = _about("Seconds between requests to one host.", 0.25)
    concurrency: int = _about("Requests at once to one host.", 4, ge=1, le=1_000)
    robots: bool = _about("Obey robots.txt.", True)
    retries: int = _about("Further attempts after a failure.", 3, ge=0, le=100)
    timeout: Seconds = _about("Seconds that one request may take.", 30)
    headers: dict[str, Text] = _about("Headers to send.", {})
    cookies: dict[str, Text] = _about("Cookies to send.", {})
    encoding: str | None = _about("The pages' encoding, whatever they declare.")
    type: Literal["html", "xml", "json", "csv", "pdf", "xlsx", "ical"] | None = _about(
        "Default: told by content."
    )
    proxies: Many[str] = _about("Proxy URLs, used in turn.", [])
    session: Literal["sticky"] | None = _about("Keep a run on one worker at a time.")
    render: Annotated[Annotated[bool, ONE] | Annotated[Render, MAPPING], BY_SHAPE] = _about(
        "Load pages in a browser.", False
    )
    verify: bool = _about("Verify TLS certificates.", True)
    auth: Auth | None = _about("Basic or Digest credentials, for the task's own hosts.")
    blocked: Blocked | None = _about("What shows that the site refuses us for now.")
    meta: dict[str, Any] = _about("Merged into request.meta, for Scrapy add-ons.", {})


class PageType(Model):
    """One kind of page: its fields and its links."""

    late = frozenset({"xslt"})

    fields: dict[str, ValueSpec] = _about("The item's fields, by name.", {})
    let: dict[str, ValueSpec] = _about("Values of the page that its rows' expressions see.", {})
    each: ValueSpec | None = _about("Rows: each gives an item.")
    follow: Many[_OneFollow] = _about("Links to follow.", [])
    next: _NextSpec | None = _about("The next page of this type.")
    key: Many[str] = _about("The fields that identify an item.", [])
    where: ValueSpec | None = _about("Only rows or pages that have this value give items.")
    fail_if: ValueSpec | None = _about("A page that has this value has failed, and is retried.")
    match: str | None = _about("A regex: URLs that come with no type and match it get this one.")
    # In a loaded rule this is always the stylesheet's text, and never its path.
    xslt: str | None = _about("A stylesheet, or the path of one.")
    extractor: str | None = _about("A plug-in, by its name.")
    options: dict[str, Any] = _about("Options for the plug-in.", {})
    # In a loaded rule this is in seconds: 0 is `always`, and infinity is `never`.
    revisit: Revisit = _about("always, never, lastmod, or an age such as 7d.", 0)
    removal: Literal["evidence", "never"] = _about("Whether items that go are removed.", "evidence")
    watch: ValueSpec | None = _about("While this value is the same, the page is unchanged.")
    fetch: Fetch | None = _about("Overrides the top-level `fetch`.")


class Start(Model):
    """Where a run begins."""

    late = frozenset({"url", "sitemap", "file", "carry", "form", "body", "for"})

    url: str | None = _about("A URL. {1..50} and {0..500..25} count.")
    sitemap: str | None = _about("The URL of a sitemap or sitemap index.")
    only: str | None = _about("A regex: which sitemaps of an index to read.")
    file: str | None = _about("A list of URLs in the rules folder.")
    to: str | None = _about("The page type. Default: by `match`, else the first.")
    carry: dict[str, Any] = _about("Values added to the items below.", {})
    method: str | None = _about("The HTTP method. Default: GET, or POST with a form or body.")
    form: dict[str, Any] | None = _about("Form fields to send.")
    body: Any = _about("A body to send: text as it is, anything else as JSON.")
    for_: dict[str, Many[Any]] = Field(
        {}, alias="for", description="Repeats the entry for each value of each name."
    )


_OneStart = Annotated[
    Start,
    BeforeValidator(
        lambda entry: {"url": entry} if isinstance(entry, str) else entry,
        json_schema_input_type=str | Start,
    ),
]


class Scope(Model):
    """Which URLs may be fetched."""

    hosts: Many[str] = _about("Such as *.example.com. Default: those of start and added URLs.", [])
    allow: Many[str] = _about("Follow only URLs in which one of these regexes is found.", [])
    deny: Many[str] = _about("Follow no URL in which one of these regexes is found.", [])
    max_depth: int | None = _about("The most links from a start URL.", ge=0, le=10**9)
    max_pages: int | None = _about("The most pages in a run.", ge=1, le=10**9)
    ignore_params: Many[str] = _about("Query parameters that do not make another page.", [])
    keep_fragments: bool = _about("Whether a #fragment makes another page.", False)


class Login(Model):
    """How to log in."""

    late = frozenset({"url", "form", "body"})

    url: str = Field(description="The page of the login form or, with `take`, the URL to ask.")
    form: dict[str, Text] = _about("Fields to fill in, over the form's own.", {})
    check: ValueSpec | None = _about("A value that every page has while logged in.")
    take: dict[str, ValueSpec] = _about("Values of the answer, each to be sent as a secret.", {})
    method: str | None = _about("The HTTP method. Default: GET, or POST with a form or body.")
    body: Any = _about("A body to send: text as it is, anything else as JSON.")


class Hooks(Model):
    """Python functions that plug-ins register, by name."""

    start: str | None = _about("Gives start entries for the params.")
    request: str | None = _about("Changes each Scrapy request.")
    item: str | None = _about("Gives an item, several or none for each item.")


class Expect(Model):
    """What a run must reach, or it has failed."""

    min_items: int | None = _about("The fewest items.", ge=0)
    # In a loaded rule, a share such as 5% is a fraction.
    max_failed: Share | None = _about("The greatest share of failed pages, such as 5%.")
    fill: dict[str, Share] = _about("The least share of items that have each field.", {})


class RuleFile(Model):
    """A crawlerhub task."""

    late = frozenset({"params", "start", "outputs", "extends", "description"})

    description: Text | None = _about("What the task is for, as lists show it.", max_length=500)
    tags: Many[Word] = _about("Words by which commands and lists pick tasks.", [], max_length=20)
    params: dict[str, Any] = _about("Defaults for ${name}; -a name=value overrides one.", {})
    start: Many[_OneStart] = _about("The URLs that a run begins with.", [])
    pages: dict[str, PageType] = Field(min_length=1, description="Page types, by name.")
    scope: Scope = Field(default_factory=Scope)
    fetch: Fetch = Field(default_factory=Fetch)
    login: Login | None = None
    hooks: Hooks = Field(default_factory=Hooks)
    locale: str | None = _about("How numbers and dates are written, such as de-CH.")
    timezone: str | None = _about("For times that name no zone, and for `schedule`.")
    schedule: str | None = _about("`every 30s`, `every 6h`, or a cron line.")
    outputs: Many[Output] = _about("Where items go besides the hub.", [])
    retention: Lifetime = Field(
        30 * 86_400, allow_inf_nan=True, description="How long runs are kept: 30d, or forever."
    )
    expect: Expect | None = None
    archive: Literal["sample", "all", "none"] = _about("Which pages the hub keeps.", "sample")
    extends: str | None = _about("A rule file that is merged, key by key, beneath this one.")
