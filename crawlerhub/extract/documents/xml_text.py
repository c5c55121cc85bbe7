"""Text and names as XPath sees them: with stand-ins for the characters that lxml refuses."""

import re

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NOT_NAME = re.compile("[\0- &<>/\"'{}\ufffe\uffff]")


def legal_text(text: str) -> str:
    return _NOT_XML.sub(_stand_in, text)


def legal_name(name: str) -> str:
    return _NOT_NAME.sub("_", name)


def _stand_in(match: re.Match[str]) -> str:
    return " " if match[0].isspace() else "\ufffd"
