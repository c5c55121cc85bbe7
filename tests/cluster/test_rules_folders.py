"""Two `crawlerhub serve` processes on one PostgreSQL, each with a rules folder of its own."""

from contextlib import closing

from tests.cluster.servers import Served
from tests.programs import wait_for
from tests.web.dashboard.conftest import client_of
from tests.web.dashboard.helpers import attribute, texts

RULE = "start: http://shop.test/\npages: {page: {fields: {title: %s}}}\n"


def test_what_is_done_through_one_hub_outlasts_the_restart_of_the_other(project, served, postgres):
    project.env["CRAWLERHUB_DB"] = postgres.new_database()
    for folder in ("a", "b"):
        for task in ("edited", "renamed", "deleted"):
            project.write(f"{folder}/{task}.yaml", RULE % "h1")
    with closing(Served(project)) as other, client_of(served.url) as web:
        a = served.start(CRAWLERHUB_RULES="a")
        other.start(CRAWLERHUB_RULES="b")
        stamp = attribute(web.get("/tasks/edited/rules"), "[name=stamp]", "value")
        web.post("/tasks/edited/rules", data={"stamp": stamp, "text": RULE % "h2"})
        a.rename("renamed", "successor")
        a.delete("deleted")
        other.kill()
        b = other.start(CRAWLERHUB_RULES="b")

        assert [(one.task, one.version) for one in b.tasks()] == [("edited", 2), ("successor", 1)]
        assert b.bundle("edited").files == {"edited.yaml": RULE % "h2"}
        for fate in ("newer rules, in version 2", "been renamed to successor", "been deleted"):
            assert fate in other.process.err
        assert "is not used" not in served.process.err
        [sentence] = a.status("edited").attention
        assert f"{project.folder / 'b'} on" in sentence
        [banner] = texts(web.get("/"), "#left-behind")
        assert "renamed has been renamed to successor" in banner
        assert "deleted has been deleted" in banner

        for path in (project.folder / "b").iterdir():
            path.unlink()
        for path in (project.folder / "a").iterdir():
            project.write(f"b/{path.name}", path.read_text())
        wait_for(lambda: not (a.tasks(attention=True) or texts(web.get("/"), "#left-behind")))
        assert [one.version for one in a.tasks()] == [2, 1]
