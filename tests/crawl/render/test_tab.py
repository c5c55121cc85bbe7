"""Waiting, scrolling and clicking, in real Chromium."""

from tests.crawl.render.helpers import rendered, rows, scripted
from tests.sites import Reply

BUTTON = "<button>More</button>"
ON_CLICK = "let n = 0; const button = document.querySelector('button'); button.onclick = "


def test_pages_are_read_when_their_scripts_have_done_what_the_rule_asks(project, site):
    site["/data"] = lambda hit: Reply(hit.query["n"], delay=0.2)
    site["/broken"] = Reply("", 500)
    site["/plain"] = Reply(scripted("get('/data?n=1').then(n => add('é' + n))"), type="text/html")
    site["/late"] = scripted("setTimeout(() => add('late'), 1500)")
    site["/more"] = scripted(
        ON_CLICK
        + """async () => {
            button.disabled = true;
            add(await get(`/data?n=${++n}`));
            n < 3 ? setTimeout(() => button.disabled = false, 300) : button.remove();
        }""",
        BUTTON,
    )
    site["/endless"] = scripted(ON_CLICK + "() => add(++n)", BUTTON)
    site["/gap"] = scripted(ON_CLICK + "() => get('/broken')", BUTTON)
    site["/scroll"] = scripted(
        """let n = 0;
        new IntersectionObserver(async ([end]) => {
            if (end.isIntersecting && n < 3) add(await get(`/data?n=${++n}`));
        }).observe(document.querySelector('hr'))""",
        "<style>ul, li {min-height: 2000px}</style><hr>",
    )
    site["/never"] = scripted("")
    site["/hung"] = scripted(
        """const wait = new XMLHttpRequest();
        while (true) try { wait.open('GET', '/stalls', false); wait.send() } catch {}"""
    )
    site["/stalls"] = Reply("", delay=120)
    pages = {
        "hung": {"timeout": 1},
        "plain": {},
        "late": {"render": {"wait_for": "//li"}},
        "more": {"render": {"click": "button:contains('More')"}},
        "endless": {"render": {"click": "button"}},
        "gap": {"render": {"click": "button"}},
        "scroll": {"render": {"scroll": True}},
        "never": {"render": {"wait_for": "li"}, "timeout": 5},
    }
    project.rule("js", rendered(site, pages))
    result = project.crawl("js", "-s", "CRAWLERHUB_RENDER_STEPS=5")

    assert rows(project, "js") == {
        "plain": ["é1"],
        "late": ["late"],
        "more": list("123"),
        "endless": list("12345"),
        "scroll": list("123"),
    }
    assert "1 x render: stopped after 5 steps" in result.err
    urls = project.urls("js")
    assert urls["/gap"].reason == f"a request of the page failed: HTTP 500: {site.url}/broken"
    assert urls["/never"].reason == "render.wait_for timed out: nothing matches li after 5 s"
    assert urls["/hung"].reason.startswith("timed out")
    assert result.err.count("ERROR:") == result.err.count("ERROR: Gave up retrying") == 3


def test_clicking_that_cannot_go_on_says_so(project, site):
    site["/*"] = "<li>1</li><button>next</button>"
    spec = rendered(site, {"typo": {}, "asks": {}})
    spec["pages"]["typo"]["next"] = {"click": "a.nxt"}
    spec["pages"]["asks"]["next"] = {"click": "button", "while": {"request": "/more"}}
    project.rule("app", spec)
    assert "next: `click` finds no button" in project.crawl("app").err
    assert "`next.while` needs a `request`" in project.urls("app")["/asks"].reason
