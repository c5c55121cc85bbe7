"""Compiles the rules of each run and version once."""

import asyncio
import logging
from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial

from crawlerhub.crawl.middlewares.private_addresses import Guard
from crawlerhub.crawl.state.hub_client import AsyncHub
from crawlerhub.crawl.state.lru import LruDict
from crawlerhub.crawl.state.session import Session
from crawlerhub.errors import CrawlerhubError, UnavailableError, UsageError
from crawlerhub.extract import RuleExtractor
from crawlerhub.protocol.messages import Job
from crawlerhub.rules import Rule, load

logger = logging.getLogger(__name__)

KEPT = 256


@dataclass(slots=True)
class CompiledJob:
    rule: Rule
    extractor: RuleExtractor
    guard: Guard
    session: Session  # shared by all runs and versions of a dataset


class Jobs:
    def __init__(self, line: AsyncHub) -> None:
        self._line = line
        self._jobs: LruDict[tuple[int, int], asyncio.Task[CompiledJob | UsageError]] = LruDict(KEPT)
        self._compiled: LruDict[Hashable, CompiledJob] = LruDict(KEPT)
        self._sessions: LruDict[tuple[str, frozenset[tuple[str, str]]], Session] = LruDict(KEPT)
        self._complaints: LruDict[tuple[int, str], None] = LruDict(KEPT)

    async def get(self, run: int, version: int) -> CompiledJob:
        task = self._jobs.get(
            (run, version), lambda: asyncio.create_task(self._compile(run, version))
        )
        job = task.result() if task.done() else await asyncio.shield(task)
        if isinstance(job, UsageError):
            raise job.with_traceback(None)
        return job

    def complain(self, run: int, error: UsageError) -> None:
        """Log why this worker cannot work on a run, once."""
        log = partial(logger.error, "Leaving run %s to other workers: %s", run, error)
        self._complaints.get((run, str(error)), log)

    async def _compile(self, run: int, version: int) -> CompiledJob | UsageError:
        try:
            job = await self._line.call(self._line.hub.job, run, version)
            # A schedule may start many runs a minute, all with the same rules.
            rules = (job.task, job.bundle.digest, frozenset(job.params.items()), job.public)
            return self._compiled.get(rules, partial(self._build, job))
        except UnavailableError:
            self._jobs.forget((run, version))
            raise
        except UsageError as error:
            return error
        except CrawlerhubError:
            raise
        except Exception as error:  # as from a plug-in; other runs are not to suffer
            logger.exception("Cannot compile the rules of run %s", run)
            return UsageError(f"its rules do not compile: {error!r}")

    def _build(self, job: Job) -> CompiledJob:
        rule = load(job.bundle, job.params)
        extractor = RuleExtractor(rule)
        logger.info(
            "Working on run %s of %s, with version %s of its rules", job.run, job.task, job.version
        )
        session = self._sessions.get((job.task, frozenset(job.params.items())), Session)
        return CompiledJob(rule, extractor, Guard(rule, job.public), session)
