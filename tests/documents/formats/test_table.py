"""The table of formats is all that a new format has to change."""

import sys
from types import SimpleNamespace

import pytest

from pathfinder.documents import folders
from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.formats import detection, markup
from pathfinder.documents.formats.extraction import Extract
from pathfinder.documents.formats.table import FORMATS, Format, PlaceKind
from pathfinder.documents.reader import read_file
from pathfinder.documents.snapshot_store import SnapshotStore
from pathfinder.verify.quotations import quotes


def test_a_new_format_is_one_module_and_one_entry(monkeypatch, tmp_path):
    def extract(document):
        return Extract(blocks=[ExtractedBlock(document.data.strip(b"\0").decode(), page=7)])

    monkeypatch.setitem(sys.modules, "pathfinder.documents.formats.dvi", SimpleNamespace(extract=extract))
    entry = Format("dvi", "DVI", "dvi", PlaceKind.PAGE, markup.PRINTED, "dvi", is_binary=True)
    monkeypatch.setitem(FORMATS, "dvi", entry)
    path = tmp_path / "papers" / "locks.dvi"
    path.parent.mkdir()
    path.write_bytes(b"\0\0There is one writer.")

    assert folders.files_under(path.parent) == [path]
    store = SnapshotStore(tmp_path / "store")
    store.put(read_file(path, "locks.dvi"))
    snapshot = store.get("locks.dvi")
    assert snapshot.has_pages
    assert quotes.find(snapshot, "one writer").page == 7


@pytest.mark.parametrize(
    ("name", "content_type", "start", "expected"),
    [
        ("a.html", "text/html", b"%PDF-1.4", "pdf"),
        ("a.pdf", "application/pdf", b"<!DOCTYPE html>", "html"),
        ("a.pdf", "text/html", b"Please log in", "html"),
        ("a.md", "text/plain", b"<html>", "markdown"),
        ("a.md", "application/json", b"# Title", "markdown"),
        ("a", "application/xhtml+xml", b"", "html"),
        ("a", "application/json; charset=utf-8", b"{}", "code"),
        ("a.ts", "video/mp2t", b"let a", "code"),
        ("run", "", b"#!/bin/sh", "code"),
        ("README", "", b"Words", "text"),
        ("a", "image/png", b"", None),
        ("a.zip", "", b"PK", None),
    ],
)
def test_detection(name, content_type, start, expected):
    assert detection.detect(name, content_type, start) is FORMATS.get(expected)
