import io
import zipfile

import pytest

from crawlerhub.rules.base.url_lists import read_url_list

A, B = "http://a.test/1", "http://a.test/2"


def read(data: str | bytes) -> list:
    return list(read_url_list(io.BytesIO(data if isinstance(data, bytes) else data.encode())))


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"\n  {A}  \r\n\r\n\t{B}\u00a0\r\n",
        f"{A}\r{B}\r",
        f"url\n{A}\n{B}\n",
        f"My pages, saved in March\n\nURL\n{A}\n{B}\n",
        f"# to do\n{A}  # first\n# more\n{B}\n",
        f'"{A}"\n<{B}>\n',
        f"url;\n{A};\n;\n{B};\n",
        f"{A};;\n{B},,\n",
        f"{A};{B}",
        f"{A}, {B}",
        f"{A} {B}",
        f"{A};Mug\n{B};Cup\n",
        f"{A},Red mug\n{B},Cup\n",
        f"{A}\tMug\n{B}\n",
        f"1,{A}\n2,{B}\n",
        f'"{A}","Mug"\n"{B}","Cup"\n',
        f"sep=;\n{A};Mug\n{B};Cup\n",
        f"url\n{A}\nurl\n{B}\n",
    ],
)
def test_a_list_without_named_columns_gives_its_urls(text):
    assert [row[1:] for row in read(text)] == [(A, None, None), (B, None, None)]


@pytest.mark.parametrize(
    "text",
    [
        f"url,name\n{A},Mug\n{B},Cup\n",
        f"name;Link\nMug;{A}\n;\nCup;{B}\n",
        f"Shop pages;\nMarch;2024\n\nname;Adresse\nMug;{A}\nCup;{B}\n",
        f'"name"\t"url"\n"Mug"\t"{A}"\nCup\t{B}\n',
        f' name , url \n Mug , {A} \n "Cup" , "{B}"\n',
        f"sep=|\nurl|name|\n{A}|Mug|\n{B}|Cup|\n",
        f",url,name\n0,{A},Mug\n1,{B},Cup\n",
        f"url,name\n{A},Mug\n\ufeffurl,name\n{B},Cup\n",
        f"name,_url,_page\nMug,{A},p\nCup,{B},p\n",
    ],
)
def test_named_columns_become_carried_values(text):
    assert [row[1:] for row in read(text)] == [
        (A, {"name": "Mug"}, None),
        (B, {"name": "Cup"}, None),
    ]


@pytest.mark.parametrize(
    "urls",
    [
        ["http://a.test/@1,2,3z", "http://a.test/@4,5,6z"],
        ["http://a.test/p;jsessionid=1", "http://a.test/q;jsessionid=2"],
        ["http://a.test/?a=1;b=2", "http://a.test/?tags=x,y"],
        ["http://a.test/p;v2"],
        ["http://a.test/?images=http://b.test/1,http://b.test/2"],
    ],
)
@pytest.mark.parametrize("header", ["", "url\n", "Pages, old; new\n"])
def test_commas_and_semicolons_in_a_bare_url_survive(header, urls):
    assert [row.url for row in read(header + "\n".join(urls))] == urls


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *((e, "杯子 é") for e in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        ("cp1252", "Crème brûlée 5 €"),
        ("gbk", "招标公告"),
        ("shift_jis", "新着情報のページ"),
    ],
)
def test_any_encoding_gives_the_same_text(encoding, name):
    (row,) = read(f"url;name\r\n{A};{name}\r\n".encode(encoding))
    assert row == (2, A, {"name": name}, None)


def test_rejected_lines_are_reported_with_their_number_and_cause():
    lines = ["a.test/0", A, "ftp://a.test/", "n/a", "http://[x]/", A + "x" * 9000, "x" * 300_000, B]
    assert [(row.line, row.problem) for row in read("\n".join(lines))] == [
        (1, "no http:// or https://"),
        (2, None),
        (3, "not an http(s) URL"),
        (4, "no http:// or https://"),
        (5, "not a valid URL"),
        (6, "longer than 8,192 characters"),
        (7, "a line of over 100,000 characters"),
        (8, None),
    ]


def test_bad_rows_of_a_table_cost_no_good_ones():
    rows = read(f'url,name\noops,a\n{A},"two\nlines"\n,b\n{A},1,2\n{A},"open\n{B},"x, y"\n{B},9"')
    assert [(row.line, row.carry or row.problem) for row in rows] == [
        (2, "no http:// or https://"),
        (3, {"name": "two\nlines"}),
        (5, "its URL cell is empty"),
        (6, "more cells than the header has: quote text that holds ','"),
        (7, {"name": "open"}),
        (8, {"name": "x, y"}),
        (9, {"name": '9"'}),
    ]


def test_the_column_named_url_wins_over_other_urls():
    (row,) = read(f"image,url\n{B},{A}")
    assert (row.url, row.carry) == (A, {"image": B})


def test_a_file_with_no_url_is_reported_and_an_empty_one_gives_nothing():
    with zipfile.ZipFile(workbook := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", A)
    assert [row.line for row in read("one\ntwo")] == [1, 2]
    assert "save the list as CSV" in read(workbook.getvalue())[0].problem
    assert read("") == []


def test_a_long_list_streams_and_keeps_its_line_numbers():
    stream = io.BytesIO("".join(f"http://a.test/é{n}\r\n" for n in range(40_000)).encode())
    rows = read_url_list(stream)
    assert next(rows).line == 1
    assert stream.tell() < len(stream.getvalue()) / 2
    assert all(row.url == f"http://a.test/%C3%A9{row.line - 1}" for row in rows)


@pytest.mark.parametrize("space", [" ", "\t", "\u3000"])
def test_long_runs_of_space_do_not_hold_up_a_list(space):
    text = f"x{space * 90_000}x\n" * 4 + "http://a.test/\nx" + f"{space * 90_000}x\nx" * 4
    rows = read_url_list(io.BytesIO(text.encode()))
    assert [row.url for row in rows if not row.problem] == ["http://a.test/"]
