"""The Dockerfile and compose.yaml, with each container's command run as a plain process."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg
import pytest
from psycopg import sql

from tests.crawl.helpers import rule, shop, titles
from tests.databases import PostgresServer
from tests.programs import free_port, need, wait_for
from tests.projects import Process

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text()
WORKDIR = re.findall(r"^WORKDIR (\S+)", DOCKERFILE, re.MULTILINE)[-1]
SECRETS = {
    "CRAWLERHUB_TOKEN": "everything",
    "CRAWLERHUB_WORKER_TOKEN": "work",
    "POSTGRES_PASSWORD": "for-postgres",
    "REDIS_PASSWORD": "for-redis",
}


def compose_config(folder, variables):
    """Another project folder keeps out the developer's own .env and secrets.env."""
    command = [need("docker-compose"), "-f", ROOT / "compose.yaml", "--project-directory", folder]
    command += ["config", "--format", "json"]
    return subprocess.run(command, env=variables, capture_output=True, text=True)


class Containers:
    """Each service gets a folder with links to its volumes, and a port of its own on loopback."""

    def __init__(self, project, stack):
        config = compose_config(project.folder, SECRETS)
        assert config.returncode == 0, config.stderr
        self.services = json.loads(config.stdout)["services"]
        self.ports = {name: free_port() for name in self.services}
        self._folder, self._stack = project.folder, stack
        programs = os.pathsep.join([str(Path(sys.executable).parent), project.env["PATH"]])
        self._env = project.env | {"PATH": programs}

    def start_postgres(self):
        """What the image does with its variables. From then on the server demands the password."""
        server = self._stack.enter_context(closing(PostgresServer()))
        self.ports["postgres"], env = server.port, self.services["postgres"]["environment"]
        user, database = sql.Identifier(env["POSTGRES_USER"]), sql.Identifier(env["POSTGRES_DB"])
        with psycopg.connect(server.url, autocommit=True) as admin:
            password = env["POSTGRES_PASSWORD"]
            admin.execute(sql.SQL("CREATE USER {} PASSWORD {}").format(user, password))
            admin.execute(sql.SQL("CREATE DATABASE {} OWNER {}").format(database, user))
            [access] = admin.execute("SHOW hba_file").fetchone()
            Path(access).write_text("host all all all scram-sha-256\n")
            admin.execute("SELECT pg_reload_conf()")

    def start(self, name):
        service = self.services[name]
        for needed in service.get("depends_on", ()):
            wait_for(lambda needed=needed: self.healthy(needed), f"{needed} to be healthy")
        return self.execute(name, *self._command(name, service["command"]))

    def healthy(self, name):
        _, program, *arguments = self._command(name, self.services[name]["healthcheck"]["test"])
        program = need(program) if program == "pg_isready" else program
        return self.execute(name, program, *arguments).wait().status == 0

    def execute(self, name, *command):
        variables = self.services[name]["environment"]
        env = self._env | {key: self._on_loopback(value) for key, value in variables.items()}
        return self._stack.enter_context(closing(Process(list(command), self._home(name), env)))

    def url(self, name):
        return f"http://127.0.0.1:{self.ports[name]}"

    def volume(self, name):
        (folder := self._folder / "volumes" / name).mkdir(parents=True, exist_ok=True)
        return folder

    def _home(self, name):
        if not (home := self._folder / name).exists():
            home.mkdir()
            for volume in self.services[name]["volumes"]:
                if (target := Path(volume["target"])).is_relative_to(WORKDIR):
                    (home / target.relative_to(WORKDIR)).symlink_to(self.volume(volume["source"]))
        return home

    def _inner_port(self, name):
        if name == "postgres":
            return "5432"
        command = self.services[name]["command"]
        return command[command.index("--port") + 1] if "--port" in command else None

    def _command(self, name, command):
        """Only the right port is replaced, so a wrong one is found before anything calls it."""
        own, moved = self._inner_port(name), str(self.ports[name])
        assert set(re.findall(r"\b\d{4,5}\b", " ".join(command))) <= {own}
        parts = [part.replace("0.0.0.0", "127.0.0.1") for part in command]
        return [part.replace(own, moved) for part in parts] if own else parts

    def _on_loopback(self, value):
        def address(match):
            name, port = match.groups()
            assert port == self._inner_port(name)
            return f"127.0.0.1:{self.ports[name]}"

        return re.sub(r"(?<=[/@])([\w.-]+):(\d+)\b", address, value)


@pytest.fixture
def containers(project):
    with ExitStack() as stack:
        yield Containers(project, stack)


def test_the_services_crawl_with_either_hub_and_stop_cleanly(containers, project, site):
    expected = shop(site, 20)
    project.rule("shop", rule(site.url) | {"outputs": [{"jsonl": "shop.jsonl"}]})
    containers.start_postgres()
    containers.start("redis")
    assert not containers.healthy("hub-1")
    first, second, worker = map(containers.start, ["hub-1", "hub-2", "worker"])

    project.env["CRAWLERHUB_URL"] = f"{containers.url('hub-1')},{containers.url('hub-2')}"
    project.env["CRAWLERHUB_TOKEN"] = SECRETS["CRAWLERHUB_TOKEN"]
    project.cli("push", "shop")
    assert first.stop(signal.SIGTERM).status == 0
    started = containers.execute("hub-2", "crawlerhub", "start", "shop").wait()
    assert started.status == 0, started.err
    with project.hub() as hub:
        wait_for(lambda: sum(one.delivered for one in hub.status("shop").outputs) == len(expected))
    changes = (containers.volume("outputs") / "shop.jsonl").read_text().splitlines()
    assert titles(json.loads(change)["item"] for change in changes) == expected

    assert [process.stop(signal.SIGTERM).status for process in (worker, second)] == [0, 0]
    said = first.err + second.err + worker.err
    assert not re.search("Traceback|Redis cannot be used", said), said


def test_workers_get_neither_the_database_nor_the_full_token(containers):
    given = json.dumps(containers.services["worker"])
    assert SECRETS["CRAWLERHUB_TOKEN"] not in given
    assert SECRETS["POSTGRES_PASSWORD"] not in given


@pytest.mark.parametrize("name", SECRETS)
def test_no_token_or_password_has_a_default(tmp_path, name):
    config = compose_config(tmp_path, SECRETS | {name: ""})
    assert config.returncode != 0
    assert f"required variable {name} is missing" in config.stderr


def test_the_builder_is_sent_just_the_files_that_the_dockerfile_copies():
    copies = re.findall(r"^COPY (?!--from)(.+) \S+$", DOCKERFILE, re.MULTILINE)
    sent = re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    assert sorted(" ".join(copies).split()) == sorted(sent)
    assert all((ROOT / name).exists() for name in sent)
