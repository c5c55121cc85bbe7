import json
import zipfile

import pytest

from crawlerhub.errors import NotFoundError, RuleError
from crawlerhub.rules import Bundle, RuleFolder, load
from crawlerhub.rules.files.folder import rewrite
from tests.rules.helpers import PAGES

BASE = """\
params: {base: 'http://a.test', city: x}
fetch: {delay: 2, headers: {A: a}}
scope: {deny: [/one]}
pages:
  p:
    fields: {title: h1, price: b}
"""
SHEET = "<xsl:stylesheet/>"


@pytest.fixture
def folder(tmp_path):
    def write(files: dict[str, str | bytes]) -> RuleFolder:
        for name, text in files.items():
            path = tmp_path / "rules" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return RuleFolder(tmp_path / "rules")

    return write


def refusal(rules: RuleFolder) -> str:
    with pytest.raises(RuleError) as caught:
        load(rules.read("t"))
    return str(caught.value)


def test_tasks_are_the_rule_files_that_are_not_bases_or_hidden(folder):
    names = ["a.yaml", "b.yml", "c.json", "_base.yaml", ".schema.json", "u.csv", "a/page.json"]
    assert folder(dict.fromkeys(names, "")).tasks() == ["a", "b", "c"]


def test_an_unknown_task_lists_the_known_ones(folder, tmp_path):
    with pytest.raises(NotFoundError, match=r"mean `books`\? The tasks are: books, news"):
        folder({"books.yaml": "", "news.yaml": ""}).read("book")
    with pytest.raises(NotFoundError, match="does not exist"):
        RuleFolder(tmp_path / "gone").read("../books")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_how_a_file_is_saved_changes_nothing(folder, encoding, newline):
    text = "pages:\n  列表:\n    fields: {标题: h1}\n"
    bundle = folder({"cafe\u0301.yaml": text.replace("\n", newline).encode(encoding)}).read("café")
    assert list(bundle.files.values()) == [text]
    assert load(bundle).pages["列表"].fields == {"标题": "h1"}


def test_a_json_rule_loads(folder):
    text = json.dumps({"$schema": "x", "pages": {"p": {"each": "li"}}}, indent="\t")
    assert load(folder({"t.json": text}).read("t")).pages["p"].each == "li"


def test_extends_merges_key_by_key_and_null_removes_a_key(folder):
    child = """\
extends: _base
params: {city: y}
fetch: {headers: {B: b}}
scope: {deny: [/two]}
pages: {p: {fields: {price: null, sku: i}}}
"""
    rule = load(folder({"_base.yaml": BASE, "t.yaml": child}).read("t"))
    assert rule.params == {"base": "http://a.test", "city": "y"}
    assert (rule.spec.fetch.delay, rule.spec.fetch.headers) == (2, {"A": "a", "B": "b"})
    assert rule.spec.scope.deny == ["/two"]
    assert rule.pages["p"].fields == {"title": "h1", "sku": "i"}
    assert rule.locate("pages", "p", "fields", "title") == ("_base.yaml", 6)
    assert rule.locate("pages", "p", "fields", "sku") == ("t.yaml", 5)


def test_named_files_are_found_beside_the_file_that_names_them_even_in_a_zip(tmp_path):
    files = {
        "t.yaml": "extends: lib/_a.yaml",
        "lib/_a.yaml": "start: {file: ../urls.csv}\npages: {p: {xslt: s.xsl}}",
        "lib/s.xsl": SHEET,
        "urls.csv": "http://a.test/1",
    }
    with zipfile.ZipFile(tmp_path / "egg.zip", "w") as egg:
        for name, text in (files | {"other.yaml": PAGES}).items():
            egg.writestr(f"rules/{name}", text)
    with zipfile.ZipFile(tmp_path / "egg.zip") as egg:
        bundle = RuleFolder(zipfile.Path(egg, "rules/")).read("t")
    assert bundle.files == files
    assert load(bundle).pages["p"].xslt == SHEET
    assert [link.url for link in load(bundle).start_links()] == ["http://a.test/1"]


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({"t.yaml": "extends: _a", "_a.yaml": "\nextends: t"}, "_a.yaml:2: `extends` goes in a"),
        ({"t.yaml": "extends: _a", "_a.yaml": f"{PAGES}feth: {{}}"}, "_a.yaml:2: unknown key"),
        (
            {
                "_a.yaml": "pages: {p: {each: {css: a}}}",
                "t.yaml": "extends: _a\npages: {p: {each: {xpath: //a}}}",
            },
            "t.yaml:2: `css` and `xpath` contradict each other: set the one that comes by",
        ),
        ({"t.yaml": "extends: _gone.yaml"}, "t.yaml:1: there is no file `_gone.yaml`"),
        ({"t.yaml": "extends: [a, b]"}, "t.yaml:1: `extends` takes the name of one"),
        ({"t.yaml": "extends: ../x.yaml", "../x.yaml": PAGES}, "outside the rules folder"),
        ({"t.yaml": "pages: {p: {xslt: /x.xsl}}"}, "outside the rules folder"),
        ({"t.yaml": "start: {file: 'a\\..\\..\\u.csv'}"}, "outside the rules folder"),
        ({"t.yaml": PAGES, "t.yml": PAGES}, "t.yml is the task `t` too"),
        ({"t.yaml": f"{PAGES}# é".encode("cp1252")}, "t.yaml:2: this line is not UTF-8"),
        ({"t.yaml": "#" * (2**20 + 1)}, "t.yaml: larger than 1 MB"),
    ],
)
def test_a_bad_set_of_files_is_refused_at_the_guilty_one(folder, files, told):
    assert told in refusal(folder(files))


def test_a_link_may_not_lead_out_of_the_folder(folder):
    rules = folder({"t.yaml": "extends: _out.yaml", "../x.yaml": PAGES, "_real.yaml": PAGES})
    (rules.root / "_out.yaml").symlink_to("../x.yaml")
    (rules.root / "inside.yaml").symlink_to("_real.yaml")
    assert refusal(rules).startswith("t.yaml:1: `_out.yaml`: a link that leads outside")
    assert list(load(rules.read("inside")).pages) == ["p"]


@pytest.mark.parametrize(
    ("mark", "encoding", "ending"),
    [("", "utf-8", "\n"), ("\ufeff", "utf-8", "\r\n"), ("\ufeff", "utf-16-be", "\r\n")],
)
def test_a_rule_file_keeps_its_encoding_and_line_ends(tmp_path, mark, encoding, ending):
    text = f"{mark}# 店{ending}pages: {{page: {{fields: {{name: h1}}}}}}{ending}"
    (tmp_path / "shop.yaml").write_bytes(text.encode(encoding))
    folder = RuleFolder(tmp_path)
    new = folder.read("shop").files["shop.yaml"].replace("h1", "h2")
    path = rewrite(folder, Bundle("shop", "shop.yaml", {"shop.yaml": new}))
    assert path.read_bytes() == text.replace("h1", "h2").encode(encoding)
