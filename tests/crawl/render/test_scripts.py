"""What is drawn in open shadow roots and in the page's own frames is read."""

from tests.crawl.render.helpers import rendered, rows, scripted
from tests.sites import Reply, redirect

SHADOWS = """
    const attach = (host, html, mode = 'open') => {
        const root = host.attachShadow({mode});
        root.innerHTML = html;
        return root;
    };
    const outer = attach(one, '<li>a &lt;b&gt;</li><div></div><button>more</button>');
    attach(outer.querySelector('div'), '<li>nested</li>');
    attach(two, '<li>closed</li>', 'closed');
    let clicks = 0;
    document.onclick = () => ++clicks < 3 && outer.querySelector('div').after(
        Object.assign(document.createElement('li'), {textContent: clicks}));
"""


def test_open_shadow_roots_and_frames_of_the_same_origin_are_read(project, site, sites):
    other = sites()
    site["/shadow"] = scripted(SHADOWS, "<div id=one></div><div id=two></div>")
    site["/frames"] = f"""<p><iframe src=/moved></iframe></p><iframe src={other.url}></iframe>
        <iframe src=/missing></iframe><iframe srcdoc="<li>inline</li>"></iframe><li>top</li>
        <p style="height: 30000px"></p><iframe loading=lazy src=/in/gbk></iframe>"""
    site["/moved"] = redirect("/in/late")
    site["/in/late"] = scripted("setTimeout(() => add('<a href=next>late</a>'), 900)")
    site["/in/gbk"] = Reply("<li>中文</li>".encode("gbk"), type="text/html; charset=gbk")
    site["/set"] = "<frameset><frame src=/in/gbk><frame src=/in/gbk?2></frameset>"
    pages = {
        "shadow": {"render": {"click": "button"}},
        "frames": {"render": {"wait_for": "li a"}},
        "set": {},
    }
    spec = rendered(site, pages)
    spec["pages"]["frames"]["fields"] = spec["pages"]["set"]["fields"] = {
        "rows": {"css": "li", "many": True},
        "links": {"xpath": "//frame-content//a/@href | //frame/@src", "many": True},
    }
    project.rule("inside", spec)
    project.crawl("inside")

    assert rows(project, "inside") == {
        "shadow": ["a <b>", "nested", "2", "1"],
        "frames": ["top", "late", "inline", "中文"],
        "set": ["中文", "中文"],
    }
    links = {item["_page"]: item.get("links") for item in project.items("inside")}
    assert links["frames"] == [f"{site.url}/in/next"]
    assert links["set"] == ["/in/gbk", "/in/gbk?2"]
    assert len(site.hits("/in/late")) == 1
    assert not other.log


def test_a_frame_neither_fails_nor_replaces_its_page(project, site):
    site["/page"] = """<iframe hidden src=/hidden></iframe><iframe src=/broken></iframe>
        <iframe src=/slow></iframe><li>a <iframe id=ad src=/buster></iframe> b</li>"""
    site["/hidden"] = site["/login"] = "<li>sign in</li>"
    site["/broken"] = Reply(status=500)
    site["/slow"] = Reply("<li>slow</li>", delay=20)
    site["/buster"] = "<li>advert</li><script>top.location = '/login'</script>"
    spec = rendered(site, {"page": {"timeout": 9}})
    spec["pages"]["page"]["fields"]["ad"] = "frame-content[for=ad] li"
    project.rule("inside", spec)
    result = project.crawl("inside")

    assert rows(project, "inside") == {"page": ["a b", "advert"]}
    assert project.items("inside")[0]["ad"] == "advert"
    assert "a frame failed or was too slow" in result.out + result.err
