"""The hub's state in Prometheus's format, read from the database at each scrape."""

from collections.abc import Iterator
from typing import get_args

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from starlette.responses import Response

from crawlerhub.hub.local import LocalHub
from crawlerhub.protocol.messages import RunState, Status, UrlState
from crawlerhub.text import state_of

_TASK_GAUGES = {
    "items": "Items that the task holds.",
    "rule_version": "The version of its rules in use.",
    "rule_error": "1 while its rule file is invalid.",
    "attention": "How many things need attention. 0 means that all is well.",
    "run_started_timestamp_seconds": "When its latest run started.",
    "run_ended_timestamp_seconds": "When its latest run ended.",
}


def response(hub: LocalHub) -> Response:
    return Response(generate_latest(_Collector(hub)), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Collector:
    def __init__(self, hub: LocalHub) -> None:
        self._hub = hub

    def collect(self) -> Iterator[Metric]:
        yield from _of_tasks([one.status for one in self._hub.reader.reviews()])
        workers = self._hub.workers()
        yield GaugeMetricFamily("crawlerhub_workers", "Workers that are alive.", len(workers))
        pages = CounterMetricFamily("crawlerhub_worker_pages", "Pages reported.", labels=["worker"])
        for worker in workers:
            pages.add_metric([worker.id], worker.pages)
        yield pages
        yield from ProcessCollector(registry=None).collect()


def _of_tasks(tasks: list[Status]) -> list[Metric]:
    def gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
        return GaugeMetricFamily(f"crawlerhub_{name}", meaning, labels=["task", *labels])

    plain = [gauge(name, meaning) for name, meaning in _TASK_GAUGES.items()]
    urls = gauge("urls", "URLs of the task, as its latest runs have left them.", "state")
    states = gauge("run_state", "1 for the state of its latest run.", "state")
    for task in tasks:
        times = (task.run.started, task.run.ended) if task.run else (None, None)
        values = (task.items, task.version, int(bool(task.error)), len(task.attention), *times)
        for metric, value in zip(plain, values, strict=True):
            if value is not None:
                metric.add_metric([task.task], value)
        for state in get_args(UrlState):
            urls.add_metric([task.task, state], task.urls.get(state, 0))
        for state in get_args(RunState):
            states.add_metric([task.task, state], state_of(task) == state)
    return [*plain, urls, states]
