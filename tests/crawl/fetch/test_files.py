"""Fields with `download: true`."""

import hashlib
import resource

import pytest

from crawlerhub.crawl.fetch.files import ending
from tests.crawl.helpers import rule
from tests.programs import wait_for
from tests.sites import Reply, page, redirect

IMAGE = {"css": "img", "attr": "src", "download": True}


def path_of(content, suffix=".png"):
    digest = hashlib.sha256(content).hexdigest()
    return f"{digest[:2]}/{digest}{suffix}"


def stored(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def picture(content):
    return Reply(content, type="image/png")


@pytest.mark.usefixtures("handler")
def test_files_are_stored_once_under_their_hash_wherever_a_rule_names_them(project, site, sites):
    cdn = sites()
    cdn["/logo"] = cdn["/copy/..%2F..%2Fx.sh"] = picture(b"logo")
    site["/thumb"], site["/moved"] = picture(b"thumb"), redirect(f"{cdn.url}/copy/..%2F..%2Fx.sh")
    site["/manual.pdf"] = Reply(b"%PDF", type="application/octet-stream")
    site["/"] = "".join(f'<p><a href="/p/{n}">.</a><img src="/thumb"></p>' for n in range(8))
    site["/p/*"] = f"""<img src="{cdn.url}/logo"><img><img src="/moved">
        <li><b>Manual</b><a href="/manual.pdf">.</a></li>"""
    papers = {"name": "b", "file": {"css": "a", "attr": "href", "download": True}}
    pages = {
        "list": {"follow": {"each": "p", "css": "a", "to": "page", "carry": {"thumb": IMAGE}}},
        "page": {
            "fields": {
                "all": IMAGE | {"many": True},
                "papers": {"css": "li", "many": True, "fields": papers},
            }
        },
    }
    project.rule("art", rule(site.url, pages=pages, headers={"X-Key": "${secret.KEY}"}))
    project.crawl("art", env={"CRAWLERHUB_SECRET_KEY": "open-sesame"})

    logo, thumb, manual = path_of(b"logo"), path_of(b"thumb"), path_of(b"%PDF", ".pdf")
    assert [(item["thumb"], item["all"], item["papers"]) for item in project.items("art")] == [
        (thumb, [logo, None, logo], [{"name": "Manual", "file": manual}])
    ] * 8
    files = {logo: b"logo", thumb: b"thumb", manual: b"%PDF"}
    assert stored(project.folder / "outputs/files") == files
    assert {hit.nth for hit in site.log + cdn.log} == {1}
    assert site.hits("/thumb")[0].headers["X-Key"] == "open-sesame"
    assert not any("X-Key" in hit.headers for hit in cdn.hits())


@pytest.mark.usefixtures("handler")
def test_a_failed_download_is_named_keeps_its_item_and_is_tried_in_the_next_run(project, site):
    names = ["missing", "flaky", "forbidden", "cut"]
    site["/robots.txt"] = "User-agent: *\nDisallow: /forbidden"
    site["/"] = lambda hit: Reply(
        "".join(f'<p><b>{name}</b><img src="/{name}"></p>' for name in names),
        304 if hit.headers["If-None-Match"] else 200,
        {"ETag": '"1"'},
    )
    site["/flaky"] = [Reply("", 500), picture(b"flaky")]
    site["/cut"] = Reply([b"half"], headers={"Content-Length": "8"})
    rows = {"each": "p", "key": "name", "fields": {"name": "b", "file": IMAGE}}
    project.rule("art", rule(site.url, pages={"page": rows}, retries=1))
    result = project.crawl("art", "-s", "FILES_STORE=kept")

    files = {item["name"]: item["file"] for item in project.items("art")}
    assert files == dict.fromkeys(names) | {"flaky": path_of(b"flaky")}
    assert stored(project.folder / "kept") == {path_of(b"flaky"): b"flaky"}
    assert "1 x file: download failed, HTTP 404" in result.err
    assert f"Cannot download {site.url}/missing" in result.err
    assert not site.hits("/forbidden")

    site["/missing"] = site["/cut"] = picture(b"late")
    project.crawl("art", "-s", "FILES_STORE=kept")
    assert [item["file"] for item in project.items("art")].count(path_of(b"late")) == 2


@pytest.mark.usefixtures("handler")
def test_a_session_that_ends_before_a_download_is_renewed(project, site):
    form = '<form method="post"><input name="user"></form>'
    site["/login"] = lambda hit: (
        form if hit.method == "GET" else redirect("/", cookie=f"session={hit.nth}")
    )
    site["/"] = page("inside") + '<img src="/private">'
    site["/private"] = lambda hit: (
        redirect("/login") if hit.cookies["session"] == "2" else picture(b"private")
    )
    login = {"url": f"{site.url}/login", "form": {"user": "me"}, "check": "h1"}
    pages = {"page": {"fields": {"file": IMAGE}}}
    project.rule("art", rule(site.url, pages=pages, retries=0) | {"login": login})
    project.crawl("art")
    assert stored(project.folder / "outputs/files") == {path_of(b"private"): b"private"}


@pytest.mark.usefixtures("handler")
def test_a_file_that_does_not_fit_stops_the_run_and_leaves_no_part(project, site):
    room, video = 4 * 2**20, b"x" * 5 * 2**20
    site["/"], site["/video"] = '<img src="/video">', Reply(video, type="video/mp4")
    project.rule("art", rule(site.url, pages={"page": {"fields": {"file": IMAGE}}}))
    result = project.crawl(
        "art", status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    )
    assert "Cannot store downloads in outputs/files: File too large. Make room" in result.err
    assert "Traceback" not in result.err
    assert not project.items("art")
    assert not stored(project.folder / "outputs/files")

    project.crawl("art")
    assert [item["file"] for item in project.items("art")] == [path_of(video, ".mp4")]


@pytest.mark.parametrize(
    ("content_type", "name", "expected"),
    [
        ("image/JPEG; q=1", "a.php", ".jpg"),
        ("image/webp", "a.png", ".webp"),
        ("application/octet-stream", "a.PDF?b=.exe", ".pdf"),
        ("", "a.mp3", ".mp3"),
        ("../../x", "a.$(x)", ""),
    ],
)
def test_a_files_ending_is_a_known_one(content_type, name, expected):
    assert ending(content_type, f"https://shop.example/{name}") == expected


def test_files_that_wait_for_their_host_hold_up_no_page(project, site, sites):
    cdn = sites()
    cdn["/*"] = Reply(delay=600)
    site["/0"] = "".join(f'<img src="{cdn.url}/{number}">' for number in range(20))
    site["/*"] = Reply(page("plain"), delay=0.1)
    pages = {"page": {"fields": {"files": IMAGE | {"many": True}}}}
    project.rule("art", rule(site.url + "/{0..5}", pages=pages, concurrency=1, timeout=600))
    project.start_crawl("art", "-s", "CONCURRENT_REQUESTS=8")
    wait_for(lambda: len(site.hits()) == 6, "every page")
    assert len(cdn.hits()) == 1
