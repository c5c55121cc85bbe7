"""What a worker logs reaches the log of the right run, with no secret."""

import asyncio
import json
import logging
import signal
from contextlib import closing
from types import SimpleNamespace

from crawlerhub.config import Config
from crawlerhub.crawl.fetch.run_log import RunLog
from crawlerhub.errors import NotFoundError, UnavailableError
from crawlerhub.protocol.async_client import AsyncHub
from crawlerhub.protocol.messages.logs import LONGEST_LINE
from crawlerhub.rules import RuleFolder
from tests.crawl.helpers import TITLED, rule
from tests.programs import wait_for
from tests.sites import Reply, page
from tests.web.servers import served

logger = logging.getLogger(__name__)

NOISY = """
    import asyncio, logging, os
    from crawlerhub import cleaner

    CRAWLERHUB_PLUGINS = ["mine"]

    @cleaner("noisy")
    def noisy(value):
        logging.getLogger("plugin").warning("cleaning %s", value)
        return value

    class Noisy:
        async def process_item(self, item):
            await asyncio.sleep(0.05)
            if "bad" in item["title"]:
                key = os.environ["CRAWLERHUB_SECRET_KEY"]
                raise ValueError(f"{item['title']} {key} postgresql://me:{'hunter' + '2'}@db/x")
            return item

    ITEM_PIPELINES = {Noisy: 1}
"""
SECRET = {"CRAWLERHUB_SECRET_KEY": "s3cret-key"}


def noisy_task(project, site, name):
    site["/"], site["/bad"] = page(name, "/bad", "/gone"), page(f"{name}-bad")
    pages = {"page": TITLED | {"fields": {"title": {"css": "h1", "clean": "noisy"}}}}
    project.rule(name, rule(site.url, pages=pages, retries=0))
    project.settings(NOISY)


def check(lines, name, site):
    assert {line.url.removeprefix(site.url) for line in lines} == {"/", "/bad", "/gone"}
    messages = [line.message for line in lines]
    assert {f"cleaning {name}", "The page failed: HTTP 404"} < {*messages}
    [traceback] = [message for message in messages if "Traceback" in message]
    assert traceback.endswith(f"ValueError: {name}-bad ${{secret.KEY}} postgresql://me:***@db/x")
    assert "hunter2" not in str(lines) and "s3cret" not in str(lines)


def test_run_keeps_its_log_whatever_the_log_level(project, site):
    noisy_task(project, site, "shop")
    project.cli("run", "shop", "-s", "LOG_LEVEL=CRITICAL", env=SECRET)
    with project.hub() as hub:
        check(hub.logs("shop"), "shop", site)


def test_a_remote_worker_of_two_runs_gives_each_its_own_lines(project, sites):
    tasks = {"first": sites(), "second": sites()}
    with project.hub() as hub, served(hub, token="all", worker_token="work") as url:
        for name, site in tasks.items():
            noisy_task(project, site, name)
            hub.publish(RuleFolder(project.folder / "rules").read(name))
            hub.start(name)
        remote = {"CRAWLERHUB_URL": url, "CRAWLERHUB_WORKER_TOKEN": "work"}
        worker = project.start("crawlerhub", "worker", env=SECRET | remote)
        for name, site in tasks.items():
            wait_for(lambda name=name: hub.status(name).run.ended, "the run")
            check(hub.logs(name), name, site)
        worker.stop(signal.SIGKILL)


def test_a_logins_values_stay_out(project, site):
    site["/login"] = Reply(json.dumps({"token": "tok-0123456789"}), type="application/json")
    site["/"] = page("index")
    project.settings("""
        import logging

        class Telling:
            def process_item(self, item):
                logging.warning("The token is %s", "tok-0123456789")
                return item

        ITEM_PIPELINES = {Telling: 1}
    """)
    login = {"url": f"{site.url}/login", "take": {"token": {"json": "token"}}}
    project.rule("shop", rule(site.url, headers={"X-Token": "${login.token}"}) | {"login": login})
    project.crawl("shop")
    assert site.hits("/")[0].headers["X-Token"] == "tok-0123456789"
    with project.hub() as hub:
        lines = str(hub.logs("shop"))
    assert "${login.token}" in lines and "tok-0123456789" not in lines


def test_a_plug_in_that_raises_leaves_its_traceback_there_and_not_on_the_terminal(project, site):
    site["/"] = page("index")
    project.settings("""
        from crawlerhub import cleaner, hook

        CRAWLERHUB_PLUGINS = ["mine"]

        @cleaner("fussy")
        def clean(value):
            if value == "bad":
                raise KeyError("in the cleaner")
            return value

        @hook("fussy")
        def fussy(request):
            if "refused" in request.url:
                raise KeyError("in the hook")
    """)
    site["/bad"] = page("bad")
    pages = {"page": {"fields": {"title": {"css": "h1", "clean": "fussy"}}}}
    start = (site.url + path for path in ("/", "/bad", "/refused"))
    project.rule("shop", rule(*start, pages=pages) | {"hooks": {"request": "fussy"}})
    assert "Traceback" not in project.cli("run", "shop").err
    with project.hub() as hub:
        lines = str(hub.logs("shop"))
    assert 'raise KeyError("in the hook")' in lines
    assert 'raise KeyError("in the cleaner")' in lines


def sent_by(rounds, answers):
    """What a hub is sent, which raises the errors in `answers` at its first calls."""
    calls = []

    def log(run, worker, entries):
        calls.append(entries)
        if answers:
            raise answers.pop(0)

    async def work():
        hub = AsyncHub(SimpleNamespace(inline=True, log=log))
        with closing(RunLog(hub, "w", 1, Config(token="hub-token-1"))) as run_log:
            for messages in rounds:
                for message in messages:
                    logger.warning("%s", message)
                await run_log.deliver()

    asyncio.run(work())
    return calls


def test_nothing_logged_makes_no_call_and_an_older_hub_is_asked_once():
    assert sent_by([[], []], []) == []
    assert len(sent_by([["a"], ["b"]], [NotFoundError("There is no such route.")])) == 1


def test_entries_wait_within_bounds_while_the_hub_is_down():
    long = "hub-token-1" + "x" * 20_000 + "end"
    failed, again, rest = sent_by([[long], range(5000)], [UnavailableError("down")])
    [entry] = failed
    assert again == failed and len(entry.message) <= LONGEST_LINE
    assert (entry.message[:4], entry.message[-3:]) == ("***x", "end")
    assert (len(rest), rest[500].skipped, rest[-1].message) == (1000, 4000, "4999")
