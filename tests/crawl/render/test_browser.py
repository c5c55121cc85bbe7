"""The browser's life: its start, its replacement and its end."""

import os
import signal
from contextlib import suppress

import psutil

from tests.crawl.helpers import rule, shop
from tests.crawl.render.helpers import offspring, rendered, rows, scripted
from tests.programs import wait_for
from tests.sites import Reply


def gone(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


def driver_of(crawl):
    return max(psutil.Process(crawl.popen.pid).children(), key=psutil.Process.create_time)


def test_a_browser_that_crashes_or_grows_is_replaced_and_none_is_left(project, site):
    site["/*"] = scripted("get('/data').then(add)")
    site["/data"] = [Reply("", delay=120), "drawn"]
    project.rule("js", rendered(site, {"a": {}, "b": {}}))
    settings = ["-s", "CRAWLERHUB_RENDER_TABS=1", "-s", "CRAWLERHUB_RENDER_GROWTH_MB=1"]
    crawl = project.start_crawl("js", *settings)
    wait_for(lambda: site.hits("/data"), "the page's request")
    started = offspring(crawl)
    driver_of(crawl).children()[0].kill()
    wait_for(lambda: len(site.hits("/data")) > 1, "the second try")
    started += offspring(crawl)
    result = crawl.wait()

    assert rows(project, "js") == {"a": ["drawn"], "b": ["drawn"]}
    assert "Replacing Chromium, which has crashed" in result.err
    assert "Replacing Chromium, which has grown" in result.err
    assert "ERROR" not in result.err
    wait_for(lambda: gone(started), "the browsers to end")


def test_neither_a_killed_driver_nor_a_killed_worker_leaves_a_browser(project, site):
    site["/a"], site["/data"] = scripted("get('/data')"), Reply("", delay=120)
    project.rule("js", rendered(site, {"a": {}}))
    crawl = project.start_crawl("js")
    wait_for(lambda: site.hits("/data"), "the page's request")
    started = offspring(crawl)
    driver_of(crawl).kill()
    wait_for(lambda: len(site.hits("/data")) > 1, "the second try")
    started += offspring(crawl)
    assert any("chrom" in process.name() for process in driver_of(crawl).children())
    crawl.stop(signal.SIGKILL)
    wait_for(lambda: gone(started), "the browser to end")


def test_a_signal_that_also_ends_the_browser_costs_the_page_nothing(project, site):
    site["/a"], site["/data"] = scripted("get('/data')"), Reply("", delay=120)
    project.rule("js", rendered(site, {"a": {}}))
    crawl = project.start_crawl("js")
    wait_for(lambda: site.hits("/data"), "the page's request")
    os.killpg(crawl.popen.pid, signal.SIGTERM)
    assert crawl.wait().status == 0
    assert project.urls("js")["/a"].state == "pending"


def test_what_is_missing_is_named_with_its_fix(project, site):
    site["/"] = scripted("")
    project.rule("js", rule(site.url, render=True))
    result = project.crawl("js", status=2, env={"CRAWLERHUB_CHROMIUM": "no-such-browser"})
    assert "there is no program no-such-browser: install it" in result.err

    result = project.crawl("js", status=2, env={"CRAWLERHUB_CHROMIUM": "false"})
    assert "fetch.render cannot start Chromium" in result.err

    project.settings("import sys; sys.modules['scrapy_playwright'] = None")
    result = project.crawl("js", status=2)
    assert "pip install scrapy-playwright" in result.err
    assert "Traceback" not in result.err


def test_a_plain_task_loads_nothing_for_browsers_or_files(project, site):
    shop(site, 1)
    project.rule("plain", rule(site.url))
    imports = project.crawl("plain", env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert "crawlerhub.crawl.page" in imports
    for name in ("playwright", "psutil", "crawl.render", "crawl.fetch.files"):
        assert name not in imports
