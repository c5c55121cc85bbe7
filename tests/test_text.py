from dataclasses import replace

from crawlerhub.protocol.messages import Run, Stats, Tally
from crawlerhub.text import summarise

RUN = Run(
    id=3,
    task="books",
    params={},
    state="finished",
    reason=None,
    partial=False,
    started=100,
    ended=102.5,
    urls={"pending": 0, "leased": 0, "done": 1200, "failed": 0, "skipped": 0},
    items=1000,
    stats=Stats(changes={"added": 1000, "removed": 0}),
)


def test_a_clean_run_takes_three_lines():
    assert summarise(RUN).splitlines() == [
        "books: run 3 finished after 2.5 s",
        "  pages    1,200 done",
        "  items    1,000 (1,000 added)",
    ]


def test_a_troubled_run_shows_each_cause_with_an_example():
    stats = Stats(
        types={
            "book": Tally(pages=4, items=4, filled={"title": 4, "price": 0}),
            "list": Tally(pages=2),
            "home": Tally(pages=1, links=2),
        },
        failed={"timeout": 1, "HTTP 404": 2},
        skipped={"robots.txt": 1},
        outside={"another host": 9},
        notes={"price is not a number": 4},
        samples={"HTTP 404": ["http://a.test/x", "http://a.test/y"]},
        unchanged=1,
    )
    run = replace(
        RUN,
        params={"city": "Oslo"},
        state="failed",
        reason="4 items, expected 10",
        ended=230,
        urls={"done": 8, "failed": 3, "skipped": 1},
        items=4,
        stats=stats,
    )
    assert summarise(run).splitlines() == [
        "books (city=Oslo): run 3 failed after 2 min 10 s: 4 items, expected 10",
        "  pages    8 done (1 unchanged), 3 failed, 1 skipped",
        "  items    4 (no changes)",
        "  failed   2 x HTTP 404, e.g. http://a.test/x",
        "           1 x timeout",
        "  skipped  1 x robots.txt",
        "  outside  9 x another host",
        "  notes    4 x price is not a number",
        "  empty    book.price: no value in 4 items",
        "           list: no items or links on 2 pages",
    ]


def test_rare_reasons_are_counted_together():
    run = replace(RUN, stats=Stats(failed={f"reason {n}": n for n in range(1, 9)}))
    assert summarise(run).splitlines()[-2:] == [
        "           4 x reason 4",
        "           6 x 3 other reasons",
    ]


def test_scraped_text_sends_no_control_codes():
    stats = Stats(notes={"odd": 1}, samples={"odd": ["\x1b[2J\x9b\r\n\u202e茶"]})
    assert summarise(replace(RUN, stats=stats)).endswith(r"e.g. \x1b[2J\x9b\r\n\u202e茶")
