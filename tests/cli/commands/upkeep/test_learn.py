import json

import pytest

from crawlerhub.cli.commands.upkeep.learn import learn
from crawlerhub.errors import CrawlerhubError


def test_a_rule_is_learned_from_a_url_and_a_file_and_runs_as_it_is_printed(project, site):
    site["/a"] = "<h1>Oak</h1><p class=price>$3</p>"
    project.write("examples/b.html", "<h1>Tin</h1><p class=price>$4.50</p>")
    examples = [
        {"page": f"{site.url}/a", "fields": {"name": "Oak", "price": 3}},
        {"page": "b.html", "fields": {"name": "Tin", "price": 4.5, "isbn": "978"}},
    ]
    project.write("examples/all.jsonl", "\ufeff" + "\r\n\r\n".join(map(json.dumps, examples)))
    result = project.cli("learn", "examples/all.jsonl")
    assert result.err == 'isbn: could not find "978" in b.html\n'
    project.rule("shop", result.out)
    project.crawl("shop")
    assert [(item["name"], item["price"]) for item in project.items("shop")] == [("Oak", 3)]


@pytest.mark.parametrize(
    ("text", "message", "status"),
    [
        ("", "holds 0 examples", 2),
        ('{"page": "a.html", "fields": {"a": "x"}}\n{"page"', ":2: not valid JSON", 2),
        ('```json\n{"page": "a.html"}\n```', "Markdown fence", 2),
        ('{"page": "a.html", "fields": []}', ":1: this is no example", 2),
        ('{"page": "a.html", "fields": {" ": "x"}}', ":1: this is no example", 2),
        ('{"page": "gone.html", "fields": {"a": "x"}}', "cannot read gone.html", 2),
        ('{"page": "a.html", "fields": {"a": "absent"}}', "None of the values", 1),
    ],
)
@pytest.mark.slow
def test_bad_examples_get_one_clear_error(tmp_path, text, message, status):
    (tmp_path / "a.html").write_text("<p>x</p>")
    (tmp_path / "all.jsonl").write_text(text)
    with pytest.raises(CrawlerhubError) as raised:
        learn(str(tmp_path / "all.jsonl"))
    assert message in str(raised.value)
    assert raised.value.exit_status == status
