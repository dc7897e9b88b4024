import pytest

from pathfinder.text.decoding import decode

KOREAN = "데이터베이스는 한 번에 하나의 쓰기만 허용합니다. 읽는 쪽은 쓰는 쪽을 막지 않습니다.\n"


@pytest.mark.parametrize("text", ["", "# 한\n", "┌─┬┐\n│ ││\n├─┼┤\n", "<meta charset=iso-8859-1>café"])
def test_valid_utf8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_a_file_saved_on_windows_gives_the_same_text(encoding):
    assert decode(KOREAN.replace("\n", "\r\n").encode(encoding)) == KOREAN


def test_binary_data_is_not_text():
    assert decode(bytes(range(256)) * 8) is None


def test_a_stray_byte_spoils_only_itself():
    assert decode(KOREAN.encode() + b"\xff" + KOREAN.encode()) == f"{KOREAN}\ufffd{KOREAN}"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("naïve", "cp1252"),
        ("name,city\nJosé,Zürich\n", "cp1252"),
        ("이름,나이\n김철수,30\n", "cp949"),
        ('{"question": "한글 질문", "iteration": 3}', "cp949"),
        ("name\tcity\nAda\tLondon\n", "utf-16-le"),
    ],
)
def test_short_files_in_other_encodings_are_read(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["BMI,age\n22,30\n", "\x1b[31mfailed\x1b[0m\n" * 9])
def test_text_that_resembles_a_binary_format_is_text(text):
    assert decode(text.encode()) == text
