"""The API calls that are recorded on a release's data: every route, and the kinds of error."""

import re
import zlib
from base64 import b64encode
from typing import Any

from tests.released.hubs import Api
from tests.released.world import UNLISTED, product_url

OUTLET = 'params={"branch":"outlet"}'
LISTS = ["", "/rules", "/versions", "/runs", "/urls", "/items", "/changes", "/pages"]
READS = [
    "tasks",
    *(f"tasks/{task}{part}" for task in ("shop", "news") for part in LISTS),
    *(f"tasks/shop{part}?{OUTLET}" for part in ("", "/urls", "/items", "/changes", "/pages")),
    *(f"tasks/shop/{part}?run={run}" for part in ("items", "changes") for run in (2, 5)),
    "tasks/shop/items.jsonl",
    "tasks/shop/items?after=5&limit=2",
    "tasks/shop/rules?version=1",
    "tasks/shop/urls?state=leased",
    f"tasks/shop/urls/why?url={product_url(13)}",
    "tasks/shop/urls/why?url=http://shop.test/basket",
    "runs/6",
    "runs/6/job",
    "runs/1/job?version=1",
    "tasks/missing",
    "tasks/shop/items?limit=many",
]


def record_calls(api: Api) -> list[dict[str, Any]]:
    calls = []

    def call(method: str, path: str, body: Any = None) -> Any:
        status, answer = api.call(method, path, body)
        calls.append(
            {"method": method, "path": path, "body": body, "status": status, "answer": answer}
        )
        return answer

    api.wait_for_outputs()
    for path in READS:
        call("GET", path)
    _work(call)
    _manage(call)
    for route, methods in api.call("GET", "/openapi.json")[1]["paths"].items():
        pattern = re.sub(r"{\w+}", "[^/]+", route.removeprefix("/api/v1/")) + r"(\?.*)?"
        called = {one["method"].lower() for one in calls if re.fullmatch(pattern, one["path"])}
        assert called == set(methods), f"{route} is not recorded"
    return calls


def _work(call: Any) -> None:
    """Play a worker that takes over the unfinished run."""
    worker = {"id": "second", "machine": "elsewhere.test", "pid": 1}
    ask = {"worker": worker, "limit": 2, "run": 6, "held": [], "started": [], "wait": 0}
    ask |= {"leaving": False, "claims": None}
    first, second = (one["token"] for one in call("POST", "leases", {"ask": ask})["leases"])
    call("GET", "workers")
    for url in (product_url(50), "http://other.test/"):
        call("POST", "runs/6/refusal", {"url": url})
    body = b64encode(zlib.compress(b"<h1>Reported</h1>")).decode()
    done = {"token": first, "outcome": "done", "status": 200, "etag": '"new"', "digest": "d"}
    done["items"] = [['["P50"]', {"sku": "P50", "price": 1.5, "name": "Reported"}]]
    done["links"] = [[product_url(50), "product", {"shelf": "C"}, 0, True, None]]
    done["snapshot"] = {"body": body, "content_type": "text/html", "encoding": "utf-8"}
    failed = {"token": second, "outcome": "failed", "reason": "HTTP 403", "status": 403}
    call("POST", "reports", {"worker": "second", "reports": [done, failed]})
    call("POST", "reports", {"worker": "second", "reports": [done]})
    call("POST", "leases", {"ask": ask | {"limit": 0, "held": [first], "leaving": True}})
    call("GET", "tasks/shop/changes?run=6")
    call("GET", "runs/6")


def _manage(call: Any) -> None:
    links = [product_url(UNLISTED[0]), {"url": product_url(51), "carry": {"shelf": "D"}}, "ftp://x"]
    call("POST", "tasks/shop/urls", {"links": links})
    call("POST", "tasks/shop/urls/remove", {"urls": [product_url(50)]})
    call("POST", "tasks/shop/urls/retry", {})
    call("GET", "tasks/shop/urls")
    call("POST", "tasks/shop/runs", {"params": {}})
    for action in ("pause", "resume", "stop", "stop"):
        call("POST", f"tasks/shop/run/{action}", {})
    call("POST", "tasks/shop/rollback", {"version": 1})

    call("POST", "tasks/news/accept", {})
    story = call("GET", "tasks/news/pages")[-1]
    item = call("GET", "tasks/news/items")[-1]
    page = {"id": story["id"], "fetched": story["fetched"], "version": 3}
    page["items"] = [[item["key"], item["data"] | {"author": "Found again"}]]
    call("POST", "tasks/news/reextract", {"pages": [page]})
    call("GET", "tasks/news/changes")

    for text in ("start: http://blog.test/\npages: {post: {fields: {title: h1}}}", "pagse: {}"):
        bundle = {"task": "blog", "main": "blog.yaml", "files": {"blog.yaml": text}}
        call("POST", "tasks", {"bundle": bundle, "origin": "push"})
    call("POST", "tasks/blog/runs", {})
    call("GET", "tasks/blog")
