import json

from tests.sites import Reply, page


def listed(cli, *options):
    return [json.loads(line) for line in cli("urls", "t", "--json", *options).out.splitlines()]


def test_add_takes_a_saved_list_in_batches_and_names_each_rejected_line(
    cli, project, site, monkeypatch
):
    monkeypatch.setattr("crawlerhub.protocol.messages.sizes.MAX_BATCH", 2)
    project.rule("t", {"scope": {"hosts": site.url}, "pages": {"p": {"fields": {"title": "h1"}}}})
    urls = [f"{site.url}/{name}" for name in "abac"]
    urls.insert(3, "http://elsewhere.invalid/")
    lines = ["url;label", *(f"{url};x" for url in urls), "", "ftp://\x1b[2J;x"]
    (project.folder / "list.csv").write_text("\r\n".join(lines), encoding="utf-16")

    result = cli("add", "t", "--file", "list.csv")

    assert result.out == "t: 3 URLs added, 1 known, 2 rejected.\n"
    assert {line.split()[0] for line in result.err.splitlines()} == {"list.csv:5:", "list.csv:8:"}
    assert "\x1b" not in result.err
    assert [url["url"] for url in listed(cli)] == [f"{site.url}/{name}" for name in "abc"]


def test_add_reads_standard_input_and_sets_the_page_type(cli, project, site):
    project.rule("t", {"pages": {"list": {"follow": "a"}, "item": {"fields": {"title": "h1"}}}})
    cli("add", "t", "-f", "-", "--page", "item", stdin=f"{site.url}/a\n".encode())
    assert cli("urls", "t").out.split() == ["pending", "item", f"{site.url}/a"]
    assert "item" in cli("add", "t", site.url, "--page", "iten", status=2).err


def test_add_fails_when_it_can_use_nothing(cli, task):
    assert "rejected nonsense" in cli("add", "t", "nonsense", status=2).err
    assert "Cannot read gone.txt" in cli("add", "t", "-f", "gone.txt", status=2).err
    assert "Name some URLs" in cli("add", "t", status=2).err


def test_add_starts_a_run_only_when_asked(cli, task, site):
    cli("add", "t", f"{site.url}/a")
    assert cli("status", "t").out == "t: no run yet, 1 URL pending\n"
    cli("add", "t", f"{site.url}/b", "--start")
    assert "partial run 1" in cli("status", "t").out


def test_a_failed_url_can_be_explained_retried_and_removed(cli, task, project, site):
    site["/"] = page("home", "/list", "http://elsewhere.invalid/")
    site["/list"] = page("list", "/flaky", "/gone")
    site["/flaky"] = [Reply(status=403), page("back")]
    project.cli("run", "t")
    (project.folder / "rules").rename(project.folder / "away")

    failed = {url["url"] for url in listed(cli, "--state", "failed")}
    assert failed == {f"{site.url}/flaky", f"{site.url}/gone"}
    history = cli("why", "t", f"{site.url}/flaky").out.splitlines()
    assert "failed: HTTP 403" in history[1]
    assert [step.strip() for step in history[3:5]] == [f"{site.url}/", f"{site.url}/list"]
    assert "outside the scope" in cli("why", "t", "http://elsewhere.invalid/").out
    assert "not in the URL library" in cli("why", "t", f"{site.url}/unseen").out

    assert cli("remove", "t", f"{site.url}/gone").out == "t: 1 URL removed.\n"
    assert cli("retry", "t").out == "t: 1 URL pending again.\n"
    (project.folder / "away").rename(project.folder / "rules")
    project.cli("run", "t")
    assert [len(site.hits(path)) for path in ("/list", "/flaky", "/gone")] == [1, 2, 1]
    assert {item["title"] for item in project.items("t")} == {"home", "list", "back"}


def test_add_says_that_a_list_holds_no_url(cli, task):
    assert "holds no URL" in cli("add", "t", "-f", "-", stdin=b"url,name\n", status=2).err


def test_add_warns_of_a_column_that_misses_its_param_by_case(cli, project, site):
    project.rule("t", {"params": {"city": "Oslo"}, "pages": {"p": {"fields": {"title": "h1"}}}})
    result = cli("add", "t", "-f", "-", stdin=f"url,City\n{site.url}/a,Rome\n".encode())
    assert "`City` is not the param `city`" in result.err


def test_add_names_every_rejected_line_however_many(cli, task):
    lines = "\n".join(f"ftp://shop.test/{n}" for n in range(120))
    result = cli("add", "t", "-f", "-", stdin=lines.encode(), status=2)
    assert result.err.count("rejected ftp://") == 120
