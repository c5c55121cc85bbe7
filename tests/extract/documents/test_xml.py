from crawlerhub.extract.documents.xml import parse_xml


def test_many_undeclared_prefixes_are_declared_in_one_pass():
    attributes = " ".join(f'p{number}:a="1"' for number in range(40_000))
    assert parse_xml(f'<r xmlns:p0 = "own" {attributes}>a</r>').content() == "a"
