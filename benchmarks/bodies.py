"""What costly requests take of a hub. Fails if one of 1 MB takes 5 s, or the hub 500 MB.

Usage: python benchmarks/bodies.py [--small]

A pause is the longest wait for a route that needs only the event loop.
"""

import gzip
import json
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import requests
from measuring import Site, serving, workspace

LIMIT_MB, LIMIT_SECONDS = 500, 5
MB = 10**6
FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data; boundary=b"
RULE = "start: http://shop.test/\npages: {item: {fields: {name: h1}}}\n"
API, TASK, ADD = "/api/v1", "/api/v1/tasks/t", "/tasks/t/urls/add"


def repeated(template: str, entry: str, size: int = MB) -> bytes:
    """The template with so many bytes of entries in place of its `@`. A `#` in one counts up."""
    count = size // (len(entry) + 1 + 4 * entry.count("#"))
    entries = (
        (entry.replace("#", str(n)) for n in range(count)) if "#" in entry else [entry] * count
    )
    return template.replace("@", ",".join(entries)).encode()


def rule_file(text: str) -> bytes:
    return json.dumps(
        {"bundle": {"task": "u", "main": "u.yaml", "files": {"u.yaml": text}}}
    ).encode()


def small_requests() -> Iterator[tuple[str, str, Iterable[bytes], str]]:
    report = '{"worker": "w", "reports": [{"token": "1", "outcome": "done", %s}]}'
    for name, path, template, entry in [
        ("wrong links", f"{TASK}/urls", '{"links": [@]}', "1"),
        ("too many links", f"{TASK}/urls", '{"links": [@]}', '"a"'),
        ("a wrong form in a link", f"{TASK}/urls", '{"links": [{"extra": {"form": [@]}}]}', "1"),
        ("unknown keys in a link", f"{TASK}/urls", '{"links": [{@}]}', '"#":1'),
        ("unknown arguments", f"{TASK}/urls", "{@}", '"#":1'),
        ("wrong params", f"{TASK}/runs", '{"params": {@}}', '"#":1'),
        ("unknown params", f"{TASK}/runs", '{"params": {@}}', '"#":""'),
        ("unknown tasks", f"{API}/runs/stop", '{"tasks": [@]}', f'"#{"t" * 100}"'),
        ("wrong tokens", f"{API}/leases", '{"ask": {"held": [@]}}', "1"),
        ("wrong log entries", f"{API}/runs/1/log", '{"entries": [@]}', "{}" + " " * 99),
        ("wrong items", f"{API}/reports", report % '"items": [@]', "1"),
        ("wrong notes", f"{API}/reports", report % '"notes": {@}', '"#":[]'),
        ("wrong pages", f"{TASK}/reextract", '{"pages": [{"links": [@]}]}', "1"),
    ]:
        yield name, path, repeated(template, entry), "application/json"
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30))
    for name, path, body in [
        ("aliases of aliases", f"{API}/tasks", rule_file(f"a0: &a0 x\n{aliases}")),
        ("deep nesting", f"{TASK}/urls", b"[" * MB),
        ("gzip", f"{TASK}/urls", gzip.compress(b" " * 100 * MB)),
        ("a long rule file", f"{API}/tasks", rule_file(repeated("start: [@]", "1").decode())),
        ("a deep rule file", f"{API}/tasks", rule_file("start: " + "[" * MB)),
        (
            "wrong keys in a rule",
            f"{API}/tasks",
            rule_file(repeated("{@}", "a#: 1", MB // 3).decode()),
        ),
    ]:
        yield name, path, body, "application/json"
    yield "100 MB in chunks", f"{TASK}/urls", (b" " * MB for _ in range(100)), "application/json"
    yield "a form of separators", ADD, b"&" * MB, FORM
    yield "a form of many fields", ADD, b"a=1&" * (MB // 4), FORM
    yield "a long sign-in", "/sign-in", b"token=" + b"%" * MB, FORM
    yield "a form of escapes", ADD, b"page=" + b"%" * MB, FORM
    yield "a form of blank lines", ADD, b"\r\n" * (MB // 2), MULTIPART
    part = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
    yield "a file of near boundaries", ADD, part + b"\r\n--" * (MB // 4), MULTIPART
    yield "a list of no URLs", ADD, part + b"1\n" * (MB // 2) + b"\r\n--b--", MULTIPART


@contextmanager
def measured(name: str, hub: psutil.Process, url: str) -> Iterator[dict]:
    found = {"status": "", "memory": hub.memory_info().rss / MB, "pause": 0.0}
    over, before = threading.Event(), sum(hub.cpu_times()[:2])

    def watch_memory() -> None:
        while not over.wait(0.005):
            found["memory"] = max(found["memory"], hub.memory_info().rss / MB)

    def watch_pauses() -> None:
        while not over.wait(0.05):
            began = time.perf_counter()
            requests.get(f"{url}/api/none", timeout=600)
            found["pause"] = max(found["pause"], time.perf_counter() - began)

    with ThreadPoolExecutor() as threads:
        threads.submit(watch_memory)
        threads.submit(watch_pauses)
        try:
            yield found
        finally:
            over.set()
    found["cpu"] = sum(hub.cpu_times()[:2]) - before
    figures = "{status:>9} {cpu:6.2f} s of CPU {memory:5.0f} MB, a pause of {pause:.2f} s"
    print(f"{name:<28}", figures.format(**found), flush=True)


def main() -> None:
    at_once, failed = 3 if "--small" in sys.argv else 20, False
    with workspace(Site("", "")) as place:
        place["env"]["CRAWLERHUB_RULES"] = place["cwd"]
        with serving(place) as process:
            hub, url = psutil.Process(process.pid), place["env"]["CRAWLERHUB_URL"]

            def post(path: str, body: Iterable, kind: str = "application/json") -> str:
                headers = {"Content-Type": kind, "Origin": url}
                if isinstance(body, bytes) and body.startswith(b"\x1f\x8b"):
                    headers["Content-Encoding"] = "gzip"
                return str(
                    requests.post(url + path, body, headers=headers, timeout=600).status_code
                )

            post(f"{API}/tasks", rule_file(RULE).replace(b'"u', b'"t'))
            for name, *request in small_requests():
                with measured(name, hub, url) as found:
                    found["status"] = post(*request)
                failed |= found["cpu"] > LIMIT_SECONDS or found["memory"] > LIMIT_MB
            for name, entry in {"numbers": "1", "objects": "{}", "texts": f'"{"a" * 99}"'}.items():
                body = repeated('{"links": [@]}', entry, 60 * MB)
                with (
                    measured(f"{at_once} times 60 MB of {name}", hub, url) as found,
                    ThreadPoolExecutor(at_once) as threads,
                ):
                    statuses = threads.map(post, [f"{TASK}/urls"] * at_once, [body] * at_once)
                    found["status"] = ",".join(sorted(set(statuses)))
                failed |= found["memory"] > LIMIT_MB
    sys.exit(failed)


if __name__ == "__main__":
    main()
