"""Pages that scripts draw, and rules that read them."""

import psutil

from tests.crawl.helpers import rule
from tests.programs import need

ROWS = {"fields": {"rows": {"css": "li", "many": True}}}


def scripted(script, html=""):
    """A page whose script may call add(text) and get(path)."""
    return f"""<!doctype html><ul></ul>{html}<script>
        const add = text => document.querySelector('ul').innerHTML += `<li>${{text}}</li>`;
        const get = (...request) => fetch(...request).then(answer => answer.text());
        {script}</script>"""


def rendered(site, pages, **fetch):
    """A rule with a start URL and a page type for each path, rendered as `pages` says."""
    need("chromium")
    start = [{"url": f"{site.url}/{name}", "to": name} for name in pages]
    types = {name: ROWS | {"fetch": options} for name, options in pages.items()}
    return rule(*start, pages=types, **{"render": True, "retries": 0, "timeout": 60} | fetch)


def rows(project, task):
    return {item["_page"]: item["rows"] for item in project.items(task)}


def offspring(process):
    """What a crawl has started so far."""
    return psutil.Process(process.popen.pid).children(recursive=True)
