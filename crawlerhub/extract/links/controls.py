"""Which controls belong to a form, and what each sends, as the HTML standard lays down."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborNode

Entry = tuple[str, str]

_CONTROLS = "input, select, textarea, button"
_LINE_BREAK = re.compile(r"\r\n?|\n")
_SPACES = " \t\n\f\r"
_NUMBER = re.compile(r"-?(\d+(\.\d+)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_DATE, _TIME = r"\d{4,}-\d\d-\d\d", r"\d\d:\d\d(:\d\d(\.\d+)?)?"
# An input of one of these types is empty if its value has another shape.
_SHAPES = {
    "number": _NUMBER.pattern,
    "date": _DATE,
    "time": _TIME,
    "datetime-local": f"{_DATE}[T ]{_TIME}",
    "month": r"\d{4,}-\d\d",
    "week": r"\d{4,}-W\d\d",
}
_WITHOUT_DIRECTION = {"checkbox", "radio", "select", "file", "range", "color", *_SHAPES}


def owner_of(node: LexborNode) -> LexborNode | None:
    """The form that a control belongs to, or that another element stands in."""
    if "form" in node.attrs:
        name = _attribute(node, "form")
        return next((form for form in node.parser.css("form") if name and form.id == name), None)
    above = [node, *_ancestors(node)]
    if form := next((one for one in above if one.tag == "form"), None):
        return form
    for table in (one for one in above if one.tag == "table"):
        form = None
        for one in table.traverse():
            if one.mem_id == node.mem_id and form is not None:
                return form
            if one.tag == "form" and _scope(one).mem_id == table.mem_id:
                form = one
    return None


def controls_of(form: LexborNode) -> list[LexborNode]:
    """In the page's order."""
    scope, current, own = _scope(form), None, {}
    for node in scope.css(f"form, {_CONTROLS}"):
        if node.tag == "form":
            current = node.mem_id
        elif "form" not in node.attrs and (scope is form or current == form.mem_id):
            own[node.mem_id] = node
    if not (form.id and form.parser.css_first("[form]")):
        return list(own.values())
    everywhere = form.parser.css(_CONTROLS)
    return [node for node in everywhere if node.mem_id in own or node.attrs.get("form") == form.id]


def kind_of(control: LexborNode) -> str:
    kind = _attribute(control, "type").lower()
    if control.tag == "button":
        return kind if kind in ("button", "reset") else "submit"
    return kind if control.tag == "input" else control.tag or ""


def submits(control: LexborNode) -> bool:
    return kind_of(control) in ("submit", "image")


def is_disabled(control: LexborNode) -> bool:
    """A disabled fieldset disables all that it holds, but for its first legend."""
    if "disabled" in control.attrs:
        return True
    child = control
    for parent in _ancestors(control):
        if parent.tag == "fieldset" and "disabled" in parent.attrs:
            legend = next((one for one in parent.iter() if one.tag == "legend"), None)
            if legend is None or legend.mem_id != child.mem_id:
                return True
        child = parent
    return False


def entries_of(controls: list[LexborNode], button: LexborNode | None, charset: str) -> list[Entry]:
    """The names and values that are sent when the button is pressed."""
    # Of the radio buttons of one name, only the last stays checked.
    checked = {
        _attribute(node, "name"): node.mem_id
        for node in controls
        if kind_of(node) == "radio" and "checked" in node.attrs
    }
    entries: list[Entry] = []
    for node in controls:
        name, kind = _attribute(node, "name"), kind_of(node)
        if submits(node):
            entries += _pressed(node) if button and node.mem_id == button.mem_id else []
        elif (
            not name or is_disabled(node) or (kind == "radio" and checked.get(name) != node.mem_id)
        ):
            continue
        elif kind == "hidden" and name.lower() == "_charset_":
            entries.append((name, charset))
        else:
            values = _values(node, kind)
            entries += [(name, value) for value in values]
            if (key := _attribute(node, "dirname")) and values and kind not in _WITHOUT_DIRECTION:
                entries.append((key, _direction(node, values[0])))
    return [
        (_LINE_BREAK.sub("\r\n", name), _LINE_BREAK.sub("\r\n", text)) for name, text in entries
    ]


def _pressed(button: LexborNode) -> list[Entry]:
    name = _attribute(button, "name")
    if kind_of(button) == "image":
        return [(f"{name}.{axis}" if name else axis, "0") for axis in "xy"]
    # An input with no value sends the label that the browser gives it.
    unlabelled = button.tag == "input" and "value" not in button.attrs
    return [(name, "Submit" if unlabelled else _attribute(button, "value"))] if name else []


def _values(node: LexborNode, kind: str) -> list[str]:
    value = _attribute(node, "value")
    match kind:
        case "button" | "reset":
            return []
        case "checkbox" | "radio":
            return [value if "value" in node.attrs else "on"] if "checked" in node.attrs else []
        case "select":
            return [_option_value(option) for option in _selected(node)]
        case "textarea":
            return [node.text()]
        case "hidden":
            return [value]
    return [_sanitised(node, kind, value)]


def _sanitised(node: LexborNode, kind: str, value: str) -> str:
    """What an input that is typed in, or has a picker, makes of its `value`."""
    if kind in _SHAPES:
        return value.replace(" ", "T") if re.fullmatch(_SHAPES[kind], value, re.ASCII) else ""
    match kind:
        case "file":
            return ""
        case "color":
            return value.lower() or "#000000"
        case "range":
            return _slider(node)
    value = _LINE_BREAK.sub("", value)
    return value.strip(_SPACES) if kind in ("email", "url") else value


def _slider(node: LexborNode) -> str:
    def number(name: str, default: float) -> float:
        text = _attribute(node, name)
        return float(text) if _NUMBER.fullmatch(text) else default

    low = number("min", 0)
    high, step = max(number("max", 100), low), number("step", 1)
    value = min(max(number("value", (low + high) / 2), low), high)
    if step > 0 and _attribute(node, "step").lower() != "any":
        base = number("min", number("value", 0))
        with suppress(OverflowError, ValueError):
            value = base + step * int((value - base) / step + 0.5) if value >= base else value
            value -= step * (value > high + step / 1e9)
    return f"{value:.12g}"


def _selected(select: LexborNode) -> list[LexborNode]:
    options = select.css("option")
    chosen = [option for option in options if "selected" in option.attrs]
    if "multiple" not in select.attrs:
        is_list = re.match(r"\s*0*([2-9]|1\d)", _attribute(select, "size"))
        first = next(filter(_may_be_chosen, options), None)
        chosen = chosen[-1:] or ([] if is_list or first is None else [first])
    return list(filter(_may_be_chosen, chosen))


def _may_be_chosen(option: LexborNode) -> bool:
    group = option.parent
    in_disabled = group is not None and group.tag == "optgroup" and "disabled" in group.attrs
    return not (in_disabled or "disabled" in option.attrs)


def _option_value(option: LexborNode) -> str:
    if "value" in option.attrs:
        return _attribute(option, "value")
    return re.sub(f"[{_SPACES}]+", " ", option.text()).strip(" ")


def _direction(node: LexborNode, value: str) -> str:
    stated = (_attribute(one, "dir").lower() for one in (node, *_ancestors(node)))
    direction = next((one for one in stated if one in ("ltr", "rtl", "auto")), "ltr")
    if direction != "auto":
        return direction
    strong = (kind for kind in map(unicodedata.bidirectional, value) if kind in ("L", "R", "AL"))
    return "ltr" if next(strong, "L") == "L" else "rtl"


def _scope(form: LexborNode) -> LexborNode:
    """The element that holds a form's fields.

    That is the form, unless it opens between a table's rows: the parser then leaves it empty.
    """
    scope = form
    while scope.parent is not None and scope.parent.tag in (
        "tr",
        "tbody",
        "thead",
        "tfoot",
        "table",
    ):
        scope = scope.parent
    return scope


def _ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent is not None and parent.is_element_node:
        yield parent
        parent = parent.parent


def _attribute(node: LexborNode, name: str) -> str:
    return node.attrs.get(name) or ""
