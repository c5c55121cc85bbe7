"""The `article` extractor: a page's main text and its metadata, by trafilatura."""

from importlib.util import find_spec
from typing import Any

from crawlerhub.extract.documents.document import Document
from crawlerhub.extract.selectors.query import UNBOUNDED, Cost
from crawlerhub.extract.values.context import Context
from crawlerhub.plugins import extractor
from crawlerhub.rules.schema.models import PageType

_DEFAULTS = {"comments": False, "tables": True}


def _prepare(spec: PageType, context: Context) -> dict[str, Any]:
    if find_spec("trafilatura") is None:
        raise ValueError("The article extractor needs trafilatura: pip install trafilatura")
    if unknown := set(spec.options) - set(_DEFAULTS):
        raise ValueError(f"The article extractor has no option {min(unknown)}: comments, tables.")
    context.costs.add(Cost(UNBOUNDED))
    return _DEFAULTS | spec.options


@extractor("article", prepare=_prepare)
def article(document: Document, options: dict[str, Any]) -> list[dict[str, Any]]:
    from trafilatura import bare_extraction

    document.guesses.saw_time = True  # trafilatura takes no date that lies in the future.
    found: Any = bare_extraction(
        document.root.source(),
        url=document.url,
        with_metadata=True,
        include_comments=options["comments"],
        include_tables=options["tables"],
    )
    names = ["title", "author", "date", "text", *["comments"] * bool(options["comments"])]
    return [{name: getattr(found, name, None) for name in names}]
