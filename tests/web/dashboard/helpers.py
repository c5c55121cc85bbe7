"""Reading the dashboard's pages, and a small crawl to show on them."""

from selectolax.lexbor import LexborHTMLParser

from tests.hub.driver import answer, done, product

SMALL_SHOP = {
    "/": done("/a", "/b", "/gone", "http://other.test/x"),
    "/a": product("Anvil", price=5, note="Größe XL"),
    "/b": product("Bell", price=None, note="100% brass"),
    "/gone": answer("failed", 404),
}


def texts(response, css):
    return [" ".join(node.text(separator=" ").split()) for node in _nodes(response, css)]


def attribute(response, css, name):
    return _nodes(response, css)[0].attributes[name]


def notice(response):
    return texts(response, "#notice")[0]


def button(tab, name):
    return tab.get_by_role("button", name=name, exact=True)


def framed(tab, type):
    """The picker's page, once it listens for clicks."""
    tab.locator(f"#window[data-ready$='={type}']").wait_for()
    return tab.frame_locator("iframe")


def _nodes(response, css):
    return LexborHTMLParser(response.text).css(css)
