"""Finds the block that holds a row's price, in which a sale may strike out a former one."""

from crawlerhub.learn.search import dom
from crawlerhub.learn.suggest.conversions import is_price
from crawlerhub.learn.suggest.lists.boxes import Box
from crawlerhub.learn.suggest.lists.parts import Part

STRUCK = ("del", "s", "strike")
_LONGEST = 40


def is_price_block(part: Part) -> bool:
    """Whether in every row it shows one price, apart from what is struck out."""
    boxes = [box for box in part.all if box.size]
    if part.parent is None or part.many or any(box.size > _LONGEST for box in boxes):
        return False
    return bool(boxes) and all(box.tag not in STRUCK and is_price(_current(box)) for box in boxes)


def left_out(part: Part) -> str:
    """CSS for what is no part of the price. Sales may begin on a page that has not been seen."""
    inside = [one for box in part.all for one in box.within()[1:]]
    hidden = (f".{dom.css_name(one.classes[0])}" for one in inside if one.hidden and one.classes)
    return ", ".join(dict.fromkeys(["del", "s", *struck_tags(part), *hidden]))


def currency_of(part: Part) -> Part | None:
    """The part within the block that the page calls its currency, in every row."""
    inner = (
        one for one in part.within() if one is not part and one.boxes.keys() == part.boxes.keys()
    )
    return next((one for one in inner if "currency" in one.first.name and not one.children), None)


def struck_tags(part: Part) -> list[str]:
    inside = (one for box in part.all for one in box.within() if one.size)
    return list(dict.fromkeys(one.tag for one in inside if one.tag in STRUCK))


def _current(box: Box) -> str:
    text = box.text
    for one in box.within()[1:]:
        if one.tag in STRUCK or (one.hidden and one.parent and not one.parent.hidden):
            text = text.replace(one.text, "", 1)
    return " ".join(text.split())
