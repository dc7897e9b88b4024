"""Decide a document's title, authors, date and status from its metadata, its head and its address."""

import re
from dataclasses import replace

from pathfinder.core.dates import find_date
from pathfinder.documents.formats import metadata
from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.head import statuses

# Formats that people type, so that the head is in the file's own first lines.
_TYPED_FORMATS = ("markdown", "mdx", "text", "rst")
_DATED_NAME = re.compile(r"(\d{4}-\d\d(?:-\d\d)?)[-_ ][^\W\d]|(\d{4}-\d\d-\d\d)[-_ ]")


def with_head(extract: Extract, document: RawDocument, format_name: str, file_name: str) -> Extract:
    """Return a reader's result with what the document's first lines and its file name say."""
    if format_name in _TYPED_FORMATS:
        from pathfinder.documents.head.opening import read_head

        head = read_head(document.text())
        extract = replace(
            extract,
            title=head.title or extract.title,
            authors=head.authors or extract.authors,
            published=head.published or extract.published,
            status=head.status or extract.status,
        )
        # A post is named for the day of its publication.
        dated = _DATED_NAME.match(file_name)
        day = find_date(dated[1] or dated[2]) if dated else ""
        if day.startswith(extract.published):
            extract = replace(extract, published=day)
    return replace(
        extract,
        title="" if metadata.is_section_name(extract.title) else extract.title,
        status=extract.status or statuses.from_title(extract.title),
    )
