"""Servers that a test can kill and start again on the same port."""

import signal
import subprocess

from redis import Redis

from crawlerhub.protocol.client import HttpHub
from tests.programs import free_port, listening, need, wait_for


class RedisServer:
    def __init__(self, folder):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = Redis.from_url(self.url)
        self._command = [need("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port)]
        self._command += ["--save", "", "--dir", str(folder)]
        self.start()

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        wait_for(lambda: listening(self.port), "Redis to start")

    def kill(self):
        self._process.kill()
        self._process.wait()

    def close(self):
        self.client.close()
        self.kill()


class Served:
    """`crawlerhub serve` in a project's folder."""

    def __init__(self, project):
        self.project, self.port = project, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.hub = HttpHub(self.url)

    def start(self, workers=0, **env):
        options = ["--port", self.port, "--workers", workers]
        self.process = process = self.project.start("crawlerhub", "serve", *options, env=env)
        wait_for(lambda: "The hub is at" in process.err or not process.running, "serve to start")
        assert process.running, process.err
        return self.hub

    def kill(self):
        self.process.stop(signal.SIGKILL)

    def worker(self, *options, **env):
        """A passive worker that has no rule files."""
        remote = {"CRAWLERHUB_URL": self.url, "CRAWLERHUB_RULES": "nowhere"}
        return self.project.start_crawl(None, *options, env=remote | env)

    def close(self):
        self.hub.close()


def ended(hub, task):
    """The task's latest run, once it has one that has ended."""

    def look():
        run = hub.status(task).run
        return run if run and run.ended else None

    return wait_for(look, f"the run of {task} to end", timeout=180)
