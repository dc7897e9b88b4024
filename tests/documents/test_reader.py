"""Documents of each kind become text, passages and metadata."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from pathfinder.core.dates import find_date
from pathfinder.documents.errors import Gone, Unreadable
from pathfinder.documents.formats import metadata
from pathfinder.documents.reader import read_bytes, read_file
from tests.documents.samples import pdf


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tue, 5 Mar 2024 10:00", "2024-03-05"),
        ("March 5th, 2024", "2024-03-05"),
        ("2024년 3월 5일", "2024-03-05"),
        ("D:20240305120000Z", "2024-03-05"),
        ("2024/03", "2024-03"),
        ("2024", "2024"),
        ("01/02/2024", ""),
        ("2024-02-30", ""),
    ],
)
def test_dates_are_as_exact_as_they_were_given(text, expected):
    assert find_date(text) == expected


WESTERN = "The café’s “best” naïve guess, as ever, costs £5 in the old part of town."
KOREAN = "데이터베이스는 한 번에 하나의 쓰기만 허용합니다. 읽는 쪽은 쓰는 쪽을 막지 않습니다."


@pytest.mark.parametrize(
    ("text", "encoding", "content_type", "declaration"),
    [
        (KOREAN, "cp949", "text/html; charset=EUC-KR", ""),
        (KOREAN, "cp949", "text/html; charset=iso-8859-1", "<meta charset=ks_c_5601-1987>"),
        (KOREAN, "cp949", "text/html; charset=utf-8", ""),
        (KOREAN, "cp949", "text/html", ""),
        (KOREAN, "utf-8", "text/html; charset=iso-8859-1", ""),
        (KOREAN, "utf-16", "", ""),
        ("書き込みは同時に一つだけ許可されます。読み取りは妨げられません。", "cp932", "text/html", ""),
        ("数据库一次只允许一个写入者，读者不会受到任何影响。", "gb18030", "text/html", ""),
        ("База данных допускает только одного писателя за раз.", "cp1251", "text/html", ""),
        (WESTERN, "cp1252", "text/html", "<meta charset=windows-1252>"),
        ("5 µm ±2°", "utf-8", "text/html", ""),
        ("It’s one writer.", "utf-8", "text/html", "<meta charset=iso-8859-1>"),
        (WESTERN, "cp1252", "text/html", ""),
        ("Café", "cp1252", "text/html; charset=rot13", ""),
        ("Łódź", "iso-8859-2", 'text/html; charset="ISO-8859-2"', ""),
        ("Łódź", "iso-8859-2", "text/html", "<meta charset=iso-8859-2>"),
        (WESTERN, "cp1252", "text/html; charset=iso-8859-1", ""),
    ],
)
def test_charsets(text, encoding, content_type, declaration):
    data = f"<html>{declaration}<p>{text}".encode(encoding)
    assert read_bytes(data, "https://example.org/", content_type).text == text


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.pdf", b"%PDF-1.4 and then nonsense", "corrupt"),
        ("a.pdf", b"nonsense", "corrupt"),
        ("a.pdf", pdf([]), "no text"),
        ("a.txt", bytes(range(256)) * 8, "binary"),
        ("a.png", b"\x89PNG", "binary"),
        ("a.md", b" \n", "no text"),
    ],
    ids=range(6),
)
def test_a_document_without_words_is_unreadable(name, data, reason):
    with pytest.raises(Unreadable, match=reason):
        read_bytes(data, name)


def test_only_regular_files_are_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "pipe", tmp_path):
        with pytest.raises(Unreadable):
            read_file(path, "x")
    with pytest.raises(Gone):
        read_file(tmp_path / "missing", "x")


def test_checking_quotations_loads_no_fetcher_or_parser():
    code = (
        "import sys; from pathfinder.documents import identity, passages, snapshot, snapshot_store;"
        "from pathfinder.documents.web import deep_links; from pathfinder.verify.quotations import quotes;"
        "print(*{'httpx', 'selectolax', 'pypdfium2', 'rapidfuzz', 'publicsuffixlist'} & set(sys.modules))"
    )
    scripts = Path(metadata.__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=scripts).strip() == b""
