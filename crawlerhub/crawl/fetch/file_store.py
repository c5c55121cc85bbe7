"""Keeps downloaded files under the hash of their content, in one of Scrapy's file stores."""

import asyncio
import hashlib
import mimetypes
import os
from io import BytesIO
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.pipelines.files import FilesPipeline
from scrapy.utils.defer import ensure_awaitable

from crawlerhub.config import Config
from crawlerhub.errors import StorageError, UsageError

# Python's own table and not the system's, so that every worker gives a file the same name.
TYPES = mimetypes.MimeTypes()
for _type, _ending in {
    "application/epub+zip": ".epub",
    "application/gzip": ".gz",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "audio/flac": ".flac",
    "audio/mp4": ".m4a",
    "audio/ogg": ".ogg",
    "image/webp": ".webp",
}.items():
    TYPES.add_type(_type, _ending)


def _write(target: Path, content: bytes) -> None:
    """Unlike Scrapy's store for folders, it shows a file only once all of it is on the disk."""
    if target.is_file() and target.stat().st_size == len(content):
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


class FileStore:
    def __init__(self, crawler: Crawler) -> None:
        assert crawler.spider
        default = Path(Config.read(crawler.settings.get).outputs, "files")
        uri = os.path.expanduser(crawler.settings["FILES_STORE"] or default)  # noqa: PTH111
        scheme = urlsplit(uri).scheme if "://" in uri else "file"
        if scheme not in FilesPipeline.STORE_SCHEMES:
            raise UsageError(f"FILES_STORE must be a folder, s3://, gs:// or ftp://, not {scheme}:")
        self._name = uri.rpartition("@")[2]  # This leaves out a password.
        self._info = FilesPipeline.SpiderInfo(crawler.spider)
        self._folder = Path(uri.partition("://")[2] or uri)
        try:
            self._remote = None if scheme == "file" else FilesPipeline.from_crawler(crawler).store
        except Exception as error:
            raise self._unusable(error) from error

    async def put(self, response: Response) -> str:
        """The file's path within the store."""
        digest = hashlib.sha256(response.body).hexdigest()
        header = (response.headers.get(b"Content-Type") or b"").decode("latin-1")
        path = f"{digest[:2]}/{digest}{ending(header, response.url)}"
        headers = {"Content-Type": TYPES.guess_type(path)[0] or "application/octet-stream"}
        try:
            if self._remote is None:
                await asyncio.to_thread(_write, self._folder / path, response.body)
            else:
                file = path, BytesIO(response.body), self._info
                await ensure_awaitable(self._remote.persist_file(*file, headers=headers))
        except Exception as error:
            raise self._unusable(error) from error
        return path

    def _unusable(self, error: Exception) -> StorageError:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".") or type(error).__name__
        fix = "Make room or change FILES_STORE, then run it again"
        return StorageError(f"Cannot store downloads in {self._name}: {cause}. {fix}.")


def ending(content_type: str, url: str) -> str:
    """One from the table of known types, never the site's own text."""
    kind = content_type.partition(";")[0].strip().lower()
    written = PurePosixPath(urlsplit(url).path).suffix.lower()
    known = written if written in TYPES.types_map[True] else ""
    if kind in ("application/octet-stream", "text/plain") and known:
        return known
    return TYPES.guess_extension(kind) or known
