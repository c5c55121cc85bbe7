from crawlerhub.web.dashboard.picker.frame import framed
from tests.learn.draft.helpers import Picking


def test_the_frame_holds_nothing_that_runs_or_fetches():
    html = """<base href="//o.test"><meta http-equiv=refresh content="0;//o.test">
        <link rel=preconnect href="//o.test"><script src="//o.test"></script>
        <style>@import "//o.test?a;o.test"; p {background: URL( '//(1)o.test')} /*</ST*/</style>
        <body background="//o.test" onload="o.test"><iframe src="//o.test"></iframe>
        <a href="//o.test" ping="//o.test" style="background:url(//o.test)" title='"><b>'>&lt;i></a>
        <img src="//o.test" srcset="//o.test 2x" name=body><video poster="//o.test"></video>
        <form action="//o.test"><svg><use xlink:href="//o.test"/><image href="//o.test"/></svg>
        <noscript><img src="//o.test"></noscript><xmp><script></xmp><p data-crawlerhub=0>kept"""
    frame = framed(Picking(html).draft.shown, {}).decode()
    for gone in ("o.test", "<script", "<b>", "<i>", "</ST", "name="):
        assert gone not in frame
    assert frame.count('data-crawlerhub="0"') == 1
    assert "kept" in frame
