"""Downloads the files of `download: true` fields, and puts their paths in the items."""

import asyncio
import hashlib
import logging
import mimetypes
import os
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.pipelines.files import FilesPipeline
from scrapy.utils.defer import ensure_awaitable

from crawlerhub.config import Config
from crawlerhub.crawl.fetch.fetch import FILE, Fetch
from crawlerhub.crawl.fetch.requests import is_login_form
from crawlerhub.crawl.fetch.shared import SharedFetches
from crawlerhub.crawl.state.failures import PageFailure, check_status
from crawlerhub.crawl.state.lease import ActiveLease
from crawlerhub.errors import StorageError, UsageError
from crawlerhub.export import replacing
from crawlerhub.extract import Item
from crawlerhub.protocol.messages import DOWNLOAD_FAILED
from crawlerhub.rules import Link, same_site

logger = logging.getLogger(__name__)

REMEMBERED = 20_000  # URLs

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


@dataclass(slots=True)
class _LoggedOut:
    lasting: bool = False  # The file has met an ended session before.


class Files:
    def __init__(self, crawler: Crawler) -> None:
        self._store = FileStore(crawler)
        self._shared: SharedFetches[str | PageFailure] = SharedFetches(REMEMBERED)

    async def download(self, lease: ActiveLease, referer: str, items: list[Item]) -> None:
        links: dict[str, Link] = {}

        def find(_: str, url: str) -> str:
            links[url] = Link(url, "")
            return url

        def stored(name: str, url: str) -> str | None:
            if isinstance(path := paths[url], str):
                return path
            _note(lease, name, path)
            return None

        for item in items:
            item.with_files(find)
        paths = await self._shared.gather(lease, links, partial(self._fetch, lease, referer))
        for item in items:
            item.data = item.with_files(stored)

    async def _fetch(self, lease: ActiveLease, referer: str, link: Link) -> str | PageFailure:
        """The file's path in the store, or why it has none."""
        try:
            response = await Fetch.of_link(lease, link, FILE, referer).download()
            if _logged_out(lease, response):
                before = lease.job.run.records.of(_LoggedOut)[link.url]
                if before.lasting:
                    raise PageFailure("failed", "not logged in")
                before.lasting = lease.job.session.expired = True
                raise PageFailure("deferred", "the session ended before a download")
            check_status(response)
        except PageFailure as failure:
            if failure.outcome == "deferred":
                raise
            logger.warning("Cannot download %s, named on %s: %s", link.url, referer, failure.reason)
            return PageFailure(failure.outcome, failure.reason)  # Its traceback holds the response.
        (hold := lease.hold()).force(len(response.body))
        try:
            return await self._store.put(response)
        finally:
            hold.release()


def _logged_out(lease: ActiveLease, response: Response) -> bool:
    if lease.job.rule.spec.login is None or not same_site(lease.terms.link.url, response.url):
        return False
    return response.status == 401 or is_login_form(lease, response.url)


def _note(lease: ActiveLease, name: str, failure: PageFailure) -> None:
    lease.note(f"{name}: {DOWNLOAD_FAILED}, {failure.reason.partition(': ')[0]}")
    report = lease.report
    if failure.outcome != "skipped":  # A page that counts as unchanged would never get its file.
        report.etag = report.last_modified = report.watched = None


def _write(target: Path, content: bytes) -> None:
    """Unlike Scrapy's store for folders, it shows a file only once all of it is on the disk."""
    if not (target.is_file() and target.stat().st_size == len(content)):
        with replacing(target) as file:
            file.write(content)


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
