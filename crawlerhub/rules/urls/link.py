"""A link: a request for a page, as plain data."""

from typing import Any, NamedTuple

from typing_extensions import TypedDict


class Extra(TypedDict, total=False):
    """What only some links need. It is stored as JSON."""

    method: str
    form: list[list[str]]  # name and value pairs, in order
    charset: str  # the Python codec in which `form` is sent, if its page was not in UTF-8
    body: Any  # text is sent as it is, anything else as JSON
    distinct: list[str]  # carried names that are part of the link's identity
    sitemap: bool  # the page is a sitemap; the link's type is that of the URLs in it
    paging: dict[str, Any]  # what `next` remembers of earlier pages; not part of the identity
    secrets: bool  # url, form and body are templates that hold ${secret.NAME}; else literal


class Link(NamedTuple):
    url: str  # absolute, as written
    page: str  # its page type; "" leaves the choice to `Rule.page_for`
    carry: dict[str, Any] | None = None  # all carried values, from every level above
    priority: int = 0  # higher goes first
    deeper: bool = True  # False for `next` and sitemap entries, which keep their page's depth
    extra: Extra | None = None

    def answered_at(self, url: str) -> "Link":
        """Whose page it is, after a redirect to `url`.

        The answer to a POST stays with its request: many may end at one address.
        """
        extra = self.extra or {}
        sends = "form" in extra or "body" in extra or extra.get("method", "GET") != "GET"
        return self if sends else self._replace(url=url)
