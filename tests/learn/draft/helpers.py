"""Picks on given pages as a user would, with no browser and no fetching."""

from crawlerhub.extract import Page, RuleExtractor
from crawlerhub.learn.draft import fields, links
from crawlerhub.learn.draft.choices import Choices, choose_piece, click
from crawlerhub.learn.draft.model import Draft, State
from crawlerhub.rules import Bundle, Link

START = "http://shop.test/list"
EMPTY = f"start: {START}\npages:\n  list: {{}}\n"
CARDS = "".join(
    f'<div class="line">{"".join(cards)}</div>'
    for cards in [
        [
            f'<div class="card"><img data-src="/{n}.png" src="x.gif"><h3><a href="/p/{n}">N{n}</a>'
            f'</h3><p class="cost">£{n}.50</p><i class="tag">a{n}</i><i class="tag">b</i>'
            f'<a href="/cart/{n}">Buy</a></div>'
            for n in numbers
        ]
        for numbers in ((1, 2), (3, 4))
    ]
)
LIST = f'<h1>Tools</h1>{CARDS}<div class="nav"><a href="?p=2">More</a></div>'


def page_of(html, url=START):
    return Page(url, html.encode(), "text/html", Link(url, "list"))


def table(*rows):
    return "<table>" + "".join("<tr><td>" + "<td>".join(map(str, row)) for row in rows) + "</table>"


class Picking:
    def __init__(self, *pages, text=EMPTY, main="t.yaml", others=None):
        self.pages = pages or [LIST]
        self.draft = Draft(
            State(text), {}, lambda new: Bundle("t", main, {main: new, **(others or {})})
        )
        urls = [START, *(f"{START}?p={n}" for n in range(2, len(self.pages) + 1))]
        self.draft.set_pages("list", list(map(page_of, self.pages, urls)))

    def click(self, css, *which):
        sample = self.draft.shown
        self.draft.show(self.draft.showing, self.draft.state.number)
        for index in which or [0]:
            click(self.draft, sample.numbers(sample.select(css))[index])
        return Choices(self.draft)

    def add(self, css, *which, name=None, piece=None, reading=None, step=fields.add_field):
        self.click(css, *which)
        if piece is not None:
            choose_piece(self.draft, piece)
        choices = Choices(self.draft)
        reading = reading or next(iter(choices.readings))
        step(self.draft, name or choices.name, reading)

    def follow(self, css, *which):
        """Gives the notice, and goes back to the list."""
        self.click(css, *which)
        notice = links.follow(self.draft)
        self.draft.show("list")
        return notice

    @property
    def text(self):
        bundle = self.draft.result().bundle
        return bundle.files[bundle.main]

    def extract(self, html=None):
        return RuleExtractor(self.draft.result()).extract(page_of(html or self.pages[0]))

    def values(self, html=None):
        """The values of each item, without its URL and type."""
        return [list(item.data.values())[:-2] for item in self.extract(html).items]

    def carried(self, html=None):
        return [link.carry for link in self.extract(html).links]
