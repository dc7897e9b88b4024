"""Markdown keeps its lines, however it was saved."""

import gzip
import unicodedata

import pytest

from pathfinder.documents.passages import passages
from pathfinder.documents.reader import read_bytes
from pathfinder.verify.quotations import quotes
from tests.documents.samples import file

NOTES = """---
title: "노트"
author: Ann Lee
date: 2024-03-05
---
# Locks

One writer. <!-- SECRET --> It is ~~slow~~ fast.

<div hidden>

SECRET

</div>

```html
<!-- an example -->
```
"""


def test_markdown_keeps_its_lines_and_drops_what_is_hidden():
    snapshot = file("notes.md", NOTES)
    assert (snapshot.title, snapshot.authors, snapshot.published) == ("노트", ("Ann Lee",), "2024-03-05")
    assert [(passage.line, passage.heading, passage.text) for passage in passages(snapshot)] == [
        (8, "Locks", "One writer.  It is ~~slow~~ fast."),
        (17, "Locks", "<!-- an example -->"),
    ]
    assert quotes.find(snapshot, "It is slow").struck


@pytest.mark.parametrize(
    "saved",
    [
        NOTES.encode("utf-8-sig"),
        NOTES.replace("\n", "\r\n").encode(),
        NOTES.encode("utf-16"),
        NOTES.encode("utf-16-le"),
        unicodedata.normalize("NFD", NOTES).encode(),
        gzip.compress(NOTES.encode(), mtime=0),
    ],
    ids=["bom", "crlf", "utf-16", "unmarked utf-16", "nfd", "gzip"],
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    snapshot = read_bytes(saved, "notes.md")
    assert (snapshot.id, snapshot.title) == (file("notes.md", NOTES).id, "노트")
