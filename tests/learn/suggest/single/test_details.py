import pytest

from crawlerhub.learn.suggest.single.fields import suggest_single
from tests.learn.suggest.single.pages import (
    document,
    html,
    linked,
    paragraphs,
    sentences,
    suggested,
)

FORMS = [
    ("<table>{}</table>", "<tr><th>{}</th><td>{}</td></tr>"),
    ("<table>{}</table>", "<tr><td>{}</td><td>{}</td></tr>"),
    ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    ("<p>{}</p>", "<b>{}:</b> {}<br>"),
    ("<p>{}</p>", "<b>{}</b>: {}<br>"),
    ("<ul>{}</ul>", "<li>{}: {}</li>"),
    ("<div>{}</div>", '<div><div class="label">{}</div><div>{}</div></div>'),
]
FILM = {"Director": "Ann Lee", "Released": "4 March 2024", "Seats": "1,250", "Phone": "5551234"}


def record(values, form=FORMS[0], title="Low Tide", more="", head=""):
    rows = "".join(form[1].format(*pair) for pair in values.items())
    return html(f"<h1>{title}</h1>{form[0].format(rows)}{more}", title, head)


@pytest.mark.parametrize("form", FORMS)
def test_labelled_values_are_named_and_typed(form):
    suggestion, item = suggested(record(FILM, form))
    assert suggestion.kind == "page"
    assert item == {
        "title": "Low Tide",
        "director": "Ann Lee",
        "released": "2024-03-04",
        "seats": 1250,
        "phone": "5551234",
    }


@pytest.mark.parametrize("form", FORMS)
def test_a_value_that_a_page_lacks_is_empty_there_and_doubted(form):
    short = {"Released": "5 May 2023", "Seats": "80"}
    suggestion, *items = suggested(*(record(values, form) for values in (FILM, short, FILM)))
    assert [item["director"] for item in items] == ["Ann Lee", None, "Ann Lee"]
    assert items[1]["seats"] == 80
    assert suggestion.doubts == ["Some of the pages have no `director`, `phone`."]


def test_a_table_of_one_row_has_its_labels_along_the_top():
    table = "<table><tr><th>city</th><th>seats</th></tr><tr><td>Oslo</td><td>80</td></tr></table>"
    assert suggested(record({}, more=table))[1] == {
        "title": "Low Tide",
        "city": "Oslo",
        "seats": 80,
    }


def test_a_value_of_several_links_is_read_whole():
    cast = '<a href="/ann">Ann Lee</a>, <a href="/bo">Bo Chen</a>'
    assert suggested(record({"Cast": cast}, FORMS[3]))[1]["cast"] == "Ann Lee, Bo Chen"


def test_the_labels_of_a_form_are_no_fields():
    values = FILM | {"Tickets": "<select><option>1</option><option>2</option></select>"}
    assert "tickets" not in suggested(record(values))[1]


def test_a_page_has_its_structured_data_and_its_text():
    head = linked(
        "JobPosting",
        title="Pilot",
        datePosted="2024-03-04",
        hiringOrganization={"name": "Port Ltd"},
        jobLocation={"address": {"addressLocality": "Oslo"}},
    )
    text = f"<div>{paragraphs(sentences(4))}</div>"
    assert suggested(record({}, title="Pilot", more=text, head=head))[1] == {
        "title": "Pilot",
        "date_posted": "2024-03-04",
        "hiring_organization": "Port Ltd",
        "address_locality": "Oslo",
        "text": "\n".join(sentences(4)),
    }


@pytest.mark.parametrize("body", ["<html></html>", html("<h1>Not found</h1>"), '{"a": 1}'])
def test_nothing_is_suggested_where_nothing_is_found(body):
    assert suggest_single([document(body)]) is None
