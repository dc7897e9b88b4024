"""A file that can't be read is refused with its cause, and harms nothing."""

import sys

import pytest

from pathfinder.documents.errors import Damaged, TooLarge, Unreadable
from pathfinder.documents.formats import isolation
from pathfinder.documents.formats.extraction import RawDocument
from pathfinder.documents.reader import read_bytes
from tests.documents.samples import archive, file

WORD = archive({"word/document.xml": "<document><p><r><t>Herons.</t></r></p></document>"})
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
ENTITY = '<!DOCTYPE a [<!ENTITY e SYSTEM "file:///no/such/file">]><article><front/><body>&e;</body></article>'
LOCKED = {"content.xml": "x", "META-INF/manifest.xml": "<manifest><encryption-data/></manifest>"}


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("cut.docx", WORD[:60], "damaged or cut short"),
        ("broken.docx", archive({"word/document.xml": "<document><p>"}), "XML is damaged"),
        ("broken.xlsx", archive({"xl/workbook.xml": "<workbook/>"}), "damaged"),
        ("text.pptx", b"Only words.", "mislabelled"),
        ("text.pdf", b"Only words.", "mislabelled"),
        ("empty.xlsx", b"", "empty"),
        ("locked.xlsx", COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("locked.odt", archive(LOCKED), "encrypted"),
        ("old.docx", COMPOUND_FILE + "WordDocument".encode("utf-16-le"), "Save it as .docx"),
        ("entity.nxml", ENTITY.encode(), "entities are never"),
        ("entity.docx", archive({"word/document.xml": ENTITY}), "entities are never"),
        ("cut.ipynb", b'{"cells": [', "JSON is damaged"),
        ("cut.rtf", rb"{\rtf1 {\b Her", "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(name, data, cause):
    with pytest.raises(Unreadable, match=cause):
        read_bytes(data, name)


def test_an_archive_that_unpacks_too_far_is_refused():
    with pytest.raises(Unreadable, match="unpacks to more than the limit of 100 MB"):
        read_bytes(archive({"word/document.xml": bytes(100_000_001)}), "a.docx")


def test_spans_that_multiply_a_table_are_refused():
    with pytest.raises(Unreadable, match="a table in it has more than"):
        file(
            "a.html", f"<table><tr><td>a<td colspan=1000 rowspan=0>{'word ' * 200}{'<tr><td>b' * 50}</table>"
        )


def test_content_counts_for_more_than_the_name():
    assert read_bytes(WORD, "a.pdf").text == "Herons."


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit on memory")
def test_a_reader_that_crashes_or_exhausts_memory_does_not_stop_the_next(monkeypatch, tmp_path):
    (tmp_path / "greedy.py").write_text("def extract(document):\n    bytearray(2_000_000_000)\n")
    (tmp_path / "crashing.py").write_text("import os\ndef extract(document):\n    os._exit(1)\n")
    monkeypatch.syspath_prepend(tmp_path)
    isolation.stop_worker()
    with pytest.raises(TooLarge, match="1 GB of memory"):
        isolation.extract("greedy", RawDocument(b"", "a"))
    with pytest.raises(Damaged):
        isolation.extract("crashing", RawDocument(b"", "a"))
    assert read_bytes(WORD, "a.docx").text == "Herons."
