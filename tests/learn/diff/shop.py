"""A shop of 48 products of 3 kinds, which a real extractor reads for a real hub."""

import zlib

from crawlerhub.extract import Page, RuleExtractor
from crawlerhub.protocol.messages import Report, Snapshot
from crawlerhub.rules import load
from tests.hub.driver import SITE, bundle, path_of

KINDS = ("cups", "pans", "pots")
PRODUCT = {"key": "sku", "fields": {"sku": "h1", "kind": "b", "price": "i"}}
PAGES = {
    "home": {"follow": {"css": "a", "to": "list"}},
    "list": {"follow": {"css": "li a", "to": "product"}, "next": "a.next"},
    "product": PRODUCT,
}
RULE = {"pages": PAGES, "fetch": {"delay": 0, "concurrency": 50}}


def with_product(**keys):
    return {"pages": PAGES | {"product": PRODUCT | keys}}


def _sitemap(kind, entry, paths):
    entries = "".join(f"<{entry}><loc>{SITE}{path}</loc></{entry}>" for path in paths)
    return f'<?xml version="1.0"?><{kind}>{entries}</{kind}>'


def _bodies():
    bodies = {"/": "".join(f'<a href="/{kind}">{kind}</a>' for kind in KINDS)}
    bodies["/index.xml"] = _sitemap("sitemapindex", "sitemap", [f"/{kind}.xml" for kind in KINDS])
    for kind in KINDS:
        paths = [f"/p/{kind}?n={n}" for n in range(16)]
        links = [f'<li><a href="{path}">x</a></li>' for path in paths]
        bodies[f"/{kind}"] = "".join(links[:8]) + f'<a class="next" href="/{kind}/2">next</a>'
        bodies[f"/{kind}/2"] = "".join(links[8:])
        bodies[f"/{kind}.xml"] = _sitemap("urlset", "url", paths)
        for n, path in enumerate(paths):
            bodies[path] = f"<h1>{kind}-{n}</h1><b>{kind}</b><i>{n + 1}</i>"
    return bodies


def crawl(driver, task="shop", **edit):
    """Run the edited rule to its end. Gives the number of its items."""
    run, bodies = driver.start(task, **RULE | edit), _bodies()
    extractor = RuleExtractor(load(driver.hub.bundle(task)))

    def report(lease):
        body = bodies[path_of(lease.link.url)].encode()
        found = extractor.extract(Page(lease.link.url, body, "", lease.link))
        items = [(item.key, item.data) for item in found.items]
        shot = Snapshot(zlib.compress(body), "") if lease.keep else None
        return Report("", "done", None, 200, None, items, found.links, snapshot=shot)

    while (grant := driver.ask(run=run)).state == "running":
        driver.report(*((lease, report(lease)) for lease in grant.leases))
        driver.clock.now += 1
    return driver.hub.status(task).items


def edited(**edit):
    return bundle(**RULE | edit)
