"""Changes to a rule's data that keep it whole: what names a field or a type follows it."""

from collections.abc import Iterator
from typing import Any

from crawlerhub.learn.draft.sample import keys_of
from crawlerhub.learn.suggest.names import unused
from crawlerhub.rules.base.templates import RESERVED
from crawlerhub.rules.schema.types import as_list

Data = dict[str, Any]


def page_of(data: Data, name: str) -> Data:
    page: Data = data["pages"][name] or {}
    data["pages"][name] = page
    return page


def follows_of(page: Data) -> list[Any]:
    return list(as_list(page.get("follow") or []))


def set_follows(page: Data, follows: list[Any]) -> None:
    if not follows:
        page.pop("follow", None)
    else:
        is_list = len(follows) > 1 or isinstance(page.get("follow"), list)
        page["follow"] = follows if is_list else follows[0]


def holder_of(page: Data, follow: int | None) -> tuple[Data, str]:
    """The page type or one of its links as a mapping, and the key of the fields in it."""
    if follow is None:
        return page, "fields"
    follows = follows_of(page)
    follows[follow] = link = keys_of(follows[follow])
    set_follows(page, follows)
    return link, "carry"


def holders(page: Data) -> Iterator[tuple[Data, str]]:
    yield page, "fields"
    yield from ((link, "carry") for link in follows_of(page) if isinstance(link, dict))


def put_field(holder: Data, key: str, name: str, spec: Any) -> None:
    holder[key] = (holder.get(key) or {}) | {name: spec}


def rename(data: Data, page_type: str, old: str, new: str) -> None:
    for listing in _mentions(data, page_type, old):
        holder, key = listing
        if isinstance(names := holder[key], dict):
            holder[key] = {new if name == old else name: part for name, part in names.items()}
        else:
            renamed = [new if name == old else name for name in as_list(names)]
            holder[key] = renamed if isinstance(names, list) else new


def _mentions(data: Data, page_type: str, name: str) -> list[tuple[Data, str]]:
    """Each mapping and key under which a field of this type is defined or named."""
    page = page_of(data, page_type)
    found = [(holder, key) for holder, key in holders(page) if name in (holder.get(key) or {})]
    is_carried = any(key == "carry" for _, key in found)
    rivals = [other for other in data["pages"].values() if other is not page and _has(other, name)]
    for other in filter(None, data["pages"].values()):
        if other is page or (is_carried and not _has(other, name)):
            found += [(other, "key"), (other.get("next"), "merge")]
            found += [(link, "distinct") for link in follows_of(other)]
    found += [(data.get("expect") or {}, "fill")] * (not rivals)
    return [
        (holder, key)
        for holder, key in found
        if isinstance(holder, dict) and name in _names(holder.get(key))
    ]


def _names(listing: Any) -> list[Any]:
    return list(listing) if isinstance(listing, dict) else as_list(listing)


def _has(page: Data | None, name: str) -> bool:
    return any(name in (holder.get(key) or {}) for holder, key in holders(page or {}))


def remove(data: Data, page_type: str, kind: str, name: str) -> None:
    """Take a part out. One that has gone already, as with its page type, is passed over."""
    if page_type not in data["pages"]:
        return
    page = page_of(data, page_type)
    if kind == "field":
        _remove_field(data, page_type, name)
    elif kind == "follow":
        _remove_links(data, page_type, name)
    elif kind == "next":
        page.pop("next", None)


def _remove_field(data: Data, page_type: str, name: str) -> None:
    for holder, key in _mentions(data, page_type, name):
        if isinstance(names := holder[key], dict):
            holder[key] = {other: part for other, part in names.items() if other != name}
        else:
            holder[key] = [other for other in as_list(names) if other != name]
        # What is left of a key would make one item of several.
        if key == "key" or not holder[key]:
            del holder[key]


def _remove_links(data: Data, page_type: str, to: str) -> None:
    """The values that the links carried stay, as fields of the page that they were read on."""
    page, reached = page_of(data, page_type), _reached(data)
    gone = [link for link in follows_of(page) if target_of(link, page_type) == to]
    set_follows(page, [link for link in follows_of(page) if link not in gone])
    for link in map(keys_of, gone):
        carry = link.get("carry") or {}
        if not (page.get("fields") or page.get("each") or all(_has(page, name) for name in carry)):
            page |= {key: link[key] for key in ("each", "where") if key in link}
            page["fields"] = carry
            if (key := page_of(data, to).get("key")) and set(as_list(key)) <= carry.keys():
                page["key"] = key
    _remove_types(data, reached - _reached(data))


def remove_rows(data: Data, page_type: str) -> None:
    """Take out a type's rows, with the fields and links that are read in them."""
    page, reached = page_of(data, page_type), _reached(data)
    for holder, key in list(holders(page)):
        for name in list(holder.get(key) or ()) if holder.get("each") else ():
            _remove_field(data, page_type, name)
    if page.pop("each", None):
        page.pop("where", None)
        page.pop("key", None)
    set_follows(page, [link for link in follows_of(page) if "each" not in keys_of(link)])
    _remove_types(data, reached - _reached(data))


def _remove_types(data: Data, names: set[str]) -> None:
    for name in names:
        for holder, key in list(holders(page_of(data, name))):
            for field in list(holder.get(key) or ()):
                _remove_field(data, name, field)
        del data["pages"][name]


def target_of(link: Any, page_type: str) -> str:
    return str(keys_of(link).get("to") or page_type)


def _reached(data: Data) -> set[str]:
    """The page types that a crawl can come to."""
    pages = {name: page or {} for name, page in data["pages"].items()}
    starts = (one.get("to") for one in as_list(data.get("start")) if isinstance(one, dict))
    matched = (name for name in pages if pages[name].get("match"))
    found = [next(iter(pages)), *filter(None, starts), *matched]
    for name in found:
        targets = (target_of(link, name) for link in follows_of(pages.get(name, {})))
        found += [target for target in dict.fromkeys(targets) if target not in found]
    return set(found) & pages.keys()


def carry_fields(data: Data, page_type: str, link: Data) -> dict[str, str]:
    """Let a new link carry a type's fields, so that both levels make one item.

    A field whose name no carried value may have is renamed. Gives the new names by the old.
    """
    page = page_of(data, page_type)
    fields = page["fields"]
    renamed = {name: unused(f"{page_type}_{name}", fields) for name in fields if name in RESERVED}
    for old, new in renamed.items():
        rename(data, page_type, old, new)
    page.pop("each", None)
    if "where" in page:
        link["where"] = page.pop("where")
    link["carry"] = page.pop("fields")
    if "key" in page:
        page_of(data, link["to"])["key"] = page.pop("key")
    return renamed


def set_rendering(data: Data, page_type: str) -> None:
    page = page_of(data, page_type)
    page["fetch"] = (page.get("fetch") or {}) | {"render": True}
