"""A link: a request for a page, as plain data."""

from typing import Any, NamedTuple

from typing_extensions import TypedDict

MULTIPART, PLAIN = "multipart/form-data", "text/plain"


class Extra(TypedDict, total=False):
    """What only some links need. It is stored as JSON."""

    method: str
    form: list[list[str]]  # These are pairs of a name and a value, in order.
    charset: str  # `form` is sent in this Python codec, if its page was not in UTF-8.
    enctype: str  # `form` is sent as MULTIPART or PLAIN, and not encoded as a query is.
    files: list[str]  # These fields of a multipart `form` are file inputs.
    body: Any  # Text is sent as it is, and anything else as JSON.
    distinct: list[str]  # These carried values are part of the link's key.
    sitemap: bool  # The page is a sitemap, and the link's page type is that of the URLs in it.
    only: str  # Of the sitemaps that this one lists, those with this regex in their URL are read.
    unmatched: bool  # `only` has not chosen this sitemap, so it counts only if it is an index.
    lastmod: str  # The sitemap gives this for the page. It is no part of the link's key.
    paging: dict[str, Any]  # `next` remembers earlier pages here. It is no part of the link's key.
    # This is an origin with a user and password, which may name secrets. It is part of the
    # link's key, and the links of its page inherit it.
    userinfo: str
    # If true, url, form and body are templates that hold ${secret.NAME}. Otherwise they are
    # literal.
    secrets: bool


class Link(NamedTuple):
    url: str  # The URL is absolute, and not normalised.
    page: str  # This is the page type. "" leaves the choice to `Rule.page_for`.
    carry: dict[str, Any] | None = None  # These are the values carried from every page above.
    priority: int = 0  # A higher priority goes first.
    deeper: bool = True  # `next` and sitemap entries are not deeper: they keep their page's depth.
    extra: Extra | None = None

    @property
    def guessed(self) -> bool:
        """Whether a `next` counter made it, so that there may be no such page."""
        return isinstance(self.extra and self.extra.get("paging", {}).get("value"), int)

    def answered_at(self, url: str) -> "Link":
        """The link that identifies the page after a redirect to `url`.

        A POST keeps its own URL, since many different POSTs may be redirected to one address.
        """
        extra = self.extra or {}
        sends = "form" in extra or "body" in extra or extra.get("method", "GET") != "GET"
        return self if sends else self._replace(url=url)


def lost_carry_note(dropped: Link, kept: dict[str, Any] | None) -> str | None:
    """What to say of a link that is dropped for one to the same page with these carried values."""
    lost = [
        name for name, value in (dropped.carry or {}).items() if (kept or {}).get(name) != value
    ]
    if not lost:
        return None
    cause = "dropped, as another link to its URL carries other values"
    return f"link to {dropped.page}: {cause}; `distinct: [{', '.join(lost)}]` keeps both"
