import signal
import threading

import psutil
import pytest

from tests.programs import wait_for


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("call", "number"), [("run('t')", signal.SIGINT), ("preview('t', '{}/')", signal.SIGKILL)]
)
def test_no_process_outlives_an_interrupted_call(rule, site, project, call, number):
    asked, over = threading.Event(), threading.Event()
    site["/"] = lambda hit: (asked.set(), over.wait(), "")[-1]
    project.write("program.py", f"import crawlerhub\ncrawlerhub.Client().{call.format(site.url)}")
    program = project.start("program")
    try:
        wait_for(asked.is_set, "the page to be asked for")
        children = psutil.Process(program.popen.pid).children(recursive=True)
        assert program.stop(number).status == -number
        wait_for(lambda: all(map(is_gone, children)), "the children to end", timeout=20)
    finally:
        over.set()
    assert children
