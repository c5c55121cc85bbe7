"""Plays workers against a hub, on a clock that the test moves."""

import json
from dataclasses import replace

from crawlerhub.protocol.messages import Ask, Report, WorkerId
from crawlerhub.rules import Bundle, Link

SITE = "http://shop.test"
PAGES = {"list": {"follow": {"css": "a", "to": "item"}}, "item": {"fields": {"name": "h1"}}}


class Clock:
    def __init__(self):
        self.now = 1_800_000_000.0

    def __call__(self):
        return self.now


def bundle(task="shop", defaults=None, **rule):
    """`defaults` is the rule's `params`, for callers to which that name means overrides."""
    rule = {"params": defaults, "start": f"{SITE}/", "pages": PAGES, "fetch": {"delay": 0}} | rule
    text = json.dumps({key: value for key, value in rule.items() if value is not None})
    return Bundle(task, f"{task}.yaml", {f"{task}.yaml": text})


def with_page(name, **keys):
    return PAGES | {name: PAGES[name] | keys}


def link(path, page="item", **fields):
    return Link(path if "://" in path else SITE + path, page, **fields)


def done(*links, items=(), **fields):
    """A report without its token. A link may be a path, and an item's key is its name."""
    links = [link(one) if isinstance(one, str) else one for one in links]
    return Report("", "done", None, 200, None, [(i["name"], i) for i in items], links, **fields)


def product(name, **values):
    return done(items=[{"name": name, **values}])


def answer(outcome, status=None, **fields):
    return Report("", outcome, status and f"HTTP {status}", status, **fields)


def shop(size, failing=0, price=1):
    """A site that lists so many products, of which the first few answer 500."""
    pages = {
        f"/p{n}": answer("failed", 500) if n < failing else product(f"p{n}", price=price)
        for n in range(size)
    }
    return {"/": done(*pages), **pages}


def path_of(url):
    return url.removeprefix(SITE)


class Driver:
    def __init__(self, hub, clock):
        self.hub, self.clock = hub, clock
        self.held = {}
        self.leases = []

    def start(self, task="shop", params=None, **rule):
        self.hub.publish(bundle(task, **rule))
        return self.hub.start(task, params or {})

    def ask(self, worker="a", limit=100, **fields):
        held = self.held.setdefault(worker, {})
        grant = self.hub.lease(
            Ask(WorkerId(worker, "elsewhere", 1), limit, held=list(held), **fields)
        )
        held.update((lease.token, lease) for lease in grant.leases)
        self.leases += grant.leases
        return grant

    def lease(self, worker="a", **fields):
        return self.ask(worker, **fields).leases

    def report(self, *pairs, worker="a"):
        for lease, _ in pairs:
            self.held[worker].pop(lease.token, None)
        return self.hub.report(worker, [replace(one, token=lease.token) for lease, one in pairs])

    def work(self, run, site):
        """Bring a run to its end. `site` holds reports by path; the rest is 404."""
        self.leases = []
        for _ in range(500):
            grant = self.ask(run=run)
            if grant.state != "running":
                return self.hub.run(run)
            missing = answer("failed", 404)
            self.report(*((x, site.get(path_of(x.link.url), missing)) for x in grant.leases))
            self.clock.now += 0.01 if grant.leases else 1
        raise AssertionError("the run does not end")

    def crawl(self, site, **rule):
        self.clock.now += 1
        return self.work(self.start(**rule), site)

    @property
    def fetched(self):
        return [path_of(lease.link.url) for lease in self.leases]

    def urls(self, task="shop", **filters):
        return {path_of(url.url): url for url in self.hub.urls(task, **filters)}

    def names(self, task="shop", **filters):
        return sorted(item.data["name"] for item in self.hub.items(task, **filters))

    def changes(self, run):
        return sorted((c.change, c.key) for c in self.hub.changes(run.task, run=run.id))
