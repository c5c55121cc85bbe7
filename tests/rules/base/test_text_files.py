import io

import pytest

from crawlerhub.rules.base.text_files import decode, read_lines


def by_lines(data: bytes) -> str:
    return "\n".join(read_lines(io.BytesIO(data)))


@pytest.mark.parametrize("read", [decode, by_lines])
@pytest.mark.parametrize("text", ["", "é", "Ã©", "→ ★★★★☆ ■□", "<meta charset=gbk>,绿茶"])
def test_valid_utf8_is_never_taken_for_another_encoding(read, text):
    assert read(text.encode()) == text


@pytest.mark.parametrize("read", [decode, by_lines])
@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp1252", "España niño"), ("gbk", "北京市"), ("cp1251", "Новости"), ("utf-16-le", "★☆")],
)
def test_an_encoding_is_found_from_one_word_far_down(read, encoding, name):
    text = "http://a.test/,x\n" * 20_000 + f"http://a.test/,{name}\n"
    assert read(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
@pytest.mark.parametrize("shift", range(8))
def test_a_long_file_reads_the_same_wherever_its_blocks_end(encoding, ending, shift):
    text = "x" * shift + "公告\n" * 70_000
    assert by_lines(text.replace("\n", ending).encode(encoding)) == text
