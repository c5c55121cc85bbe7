"""Replaces a rule file's text, in the encoding and with the line ends that it has."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from crawlerhub.errors import StorageError
from crawlerhub.rules.base.bundle import Bundle
from crawlerhub.rules.base.text_files import encoding_of
from crawlerhub.rules.files.folder import RuleFolder

_BOM = "\ufeff"
_FORMS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")


def rewrite(folder: RuleFolder, bundle: Bundle) -> Path:
    named = Path(str(folder.root), bundle.main)
    path = named.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        old = path.read_bytes() if path.exists() else b""
        # Python's utf-16 and utf-32 codecs would write this machine's byte order, not the file's.
        marked = next((form for form in _FORMS if old.startswith(_BOM.encode(form))), None)
        encoding = marked or encoding_of(old)
        text = _BOM * bool(marked) + bundle.files[bundle.main].removeprefix(_BOM)
        ending = "\r\n" if "\r\n" in old.decode(encoding) else "\n"
        draft.write_bytes(text.replace("\n", ending).encode(encoding))
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise StorageError(f"Cannot write {named}: {error.strerror}.") from None
    return named
