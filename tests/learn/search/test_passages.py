import pytest

from tests.learn.helpers import items, rule_of
from tests.learn.test_examples import learn_from

STORIES = [
    [
        "The river rose all night.",
        "By dawn the <a href=/b>bridge</a> had gone.",
        "Nobody was hurt.",
    ],
    ["A new library has opened.", "It lends tools as well as books."],
    ["Snow closed the pass.", "Ploughs came at noon.", "Traffic moved by five.", "More is due."],
]


def text(story, gap="\n"):
    return gap.join(story).replace("<a href=/b>", "").replace("</a>", "")


def article(story, between):
    body = f"<p>{story[0]}</p>{between}" + "".join(f"<p>{line}</p>" for line in story[1:])
    return f"<h1>News</h1><p>Subscribe today</p><div class=story>{body}</div><p>Contact us</p>"


@pytest.mark.parametrize("examples", [1, 2])
@pytest.mark.parametrize("gap", ["\n", "\n\n", " "])
@pytest.mark.parametrize(
    "between",
    [
        "<div class=ad>Buy our soap</div>",
        "<div><p>Buy our soap</p></div>",
        "<p class=promo>Buy our soap</p>",
        "<p>Advertisement</p>",
        "<aside>{last}</aside><figure><figcaption>A view</figcaption></figure>",
        "Buy our soap",
    ],
)
def test_a_body_is_read_without_what_interrupts_it(between, gap, examples):
    bodies = [article(story, between.format(last=story[-1])) for story in STORIES]
    learned = learn_from(bodies, [{"body": text(story, gap)} for story in STORIES[:examples]])
    assert not learned.misses
    got = [items(rule_of(learned.rule), body)[0]["body"] for body in bodies]
    assert got == [text(story, gap[0]) for story in STORIES], learned.rule


def test_a_body_may_lie_in_several_containers():
    def page(story):
        parts = (
            f"<section class=part><p>{line}</p></section><p>Buy soap {len(line)}" for line in story
        )
        return "".join(parts)

    rule = rule_of(learn_from([page(STORIES[0])], [{"body": text(STORIES[0])}]).rule)
    assert items(rule, page(STORIES[2])) == [{"body": text(STORIES[2])}]


def test_a_body_that_can_only_nearly_be_read_gets_a_rule_and_a_warning():
    story = [f"This is sentence number {number} of a rather long story." for number in range(12)]
    body = article(story, "<p>Photo by A. Nother, 2020</p>")
    learned = learn_from([body], [{"body": text(story)}])
    assert [miss.field for miss in learned.misses] == ["body"]
    assert items(rule_of(learned.rule), body)[0]["body"].endswith(text(story[1:]))


def test_a_text_that_is_mostly_not_on_the_page_gets_no_rule():
    learned = learn_from([article(STORIES[0], "")], [{"body": text(STORIES[0][:1] + STORIES[2])}])
    assert learned.rule is None
