import pytest

from crawlerhub.errors import RuleError
from crawlerhub.rules import Bundle, load
from crawlerhub.rules.schema.outputs import reveal_url


def rule(*lines, params=None):
    text = "params: {city: oslo}\npages: {book: {}}\noutputs:\n" + "".join(
        f"  {x}\n" for x in lines
    )
    return load(Bundle("shop", "shop.yaml", {"shop.yaml": text}), params)


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        (["- {batch: 5}"], "names no target"),
        (["- jsonl: a", "  webhok: b"], "Did you mean `webhook`?"),
        (["- sql: sqlite:///a", "  jsonl: a"], "two outputs"),
        (["- jsonl: a", "  table: t"], "`table` belongs to a `sql` output"),
        (["- jsonl: a", "  pages: boook"], "Did you mean `book`?"),
        (["- jsonl: a", "- jsonl: a"], "an output above is the same"),
        (["- jsonl: ../a"], "no file inside"),
        (["- jsonl: /a"], "no file inside"),
        (["- jsonl: ${secret.A}"], "only params work here"),
        (["- sql: sqlite:////a.db"], "no file inside"),
        (["- sql: duckdb:///a.db"], "takes a URL such as"),
        (["- sql: postgresql://h/d?passfile=a"], "would let a rule read the hub's files"),
        (["- sql: sqlite:///a", "  table: a;b"], "cannot name a table"),
        (["- mongodb: mongodb://host"], "mongodb://host/database"),
        (["- opensearch: host:9200"], "takes a URL such as"),
        (["- elasticsearch: https://me:a/b@host"], "takes a URL such as"),
        (["- opensearch: http://h", "  index: a b"], "cannot name an index"),
        (["- opensearch: http://h", "  index: _all"], "cannot name an index"),
        (["- opensearch: http://h", "  index: ${secret.A}"], "only params work here"),
        (["- opensearch: http://h", "  secret: a"], "`secret` belongs to a `webhook` output"),
        (["- jsonl: a", "  index: a"], "belongs to an `opensearch` or `elasticsearch` output"),
        (["- opensearch: http://h", "  elasticsearch: http://h"], "two outputs"),
        (["- webhook: example.com"], "takes a URL such as"),
        (["- webhook: https://h/${cty}"], "Did you mean `city`?"),
        (["- webhook: https://h", "  headers: {a b: c}"], "is no header"),
        (["- notify: ntfy://a", "  when: change"], "Did you mean `changes`?"),
        (["- jsonl: a", "  timeout: 0"], "fails every delivery"),
    ],
)
def test_a_mistake_is_reported_at_its_line(lines, problem):
    with pytest.raises(RuleError) as raised:
        rule(*lines)
    assert problem in raised.value.problem
    assert raised.value.line == 3 + len(lines)


def test_a_param_cannot_lead_a_file_out_of_the_folder():
    with pytest.raises(RuleError, match="no file inside"):
        rule("- jsonl: ${city}.jsonl", params={"city": "../x"})


def test_labels_leave_out_what_may_be_a_key():
    loaded = rule(
        "- {sql: 'postgresql://me:pw@db/shop?password=pw', table: '${city}'}",
        "- webhook: https://example.com/hooks/pw",
        "- notify: tgram://pw/1",
        "- mongodb: ${secret.URL}",
        "- {opensearch: 'https://me:pw@db:9200/pw', index: '${city}', headers: {Key: pw}}",
    )
    assert [output.label(loaded.values) for output in loaded.spec.outputs] == [
        "sql postgresql://db/shop oslo",
        "webhook https://example.com",
        "notify tgram://",
        "mongodb ${secret.URL}",
        "opensearch https://db:9200 oslo",
    ]


def test_an_index_is_named_in_lower_case_and_another_index_is_another_output():
    loaded = rule(
        "- elasticsearch: http://h",
        "- {elasticsearch: 'http://h', index: 'shop-${city}'}",
        params={"city": "Tromsø"},
    )
    assert [one.index_name("Shop") for one in loaded.spec.outputs] == ["shop", "shop-tromsø"]


def test_a_secret_is_encoded_only_in_the_users_part_and_the_query(monkeypatch):
    monkeypatch.setenv("CRAWLERHUB_SECRET_A", "p@:/")
    url = reveal_url("https://me:${secret.A}@h/${secret.A}?k=${secret.A}", {})
    assert url == "https://me:p%40%3A%2F@h/p@:/?k=p%40%3A%2F"
