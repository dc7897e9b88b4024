"""The two-column head of an RFC or an Internet-Draft."""

import re

from pathfinder.core.dates import find_date
from pathfinder.documents.formats import metadata
from pathfinder.documents.head import statuses
from pathfinder.documents.head.fields import Head

_SERIES = re.compile(r"^(?:Request for Comments: *\d|(?P<draft>Internet[- ]Draft)\b)", re.I | re.M)
_AUTHOR = re.compile(r"((?:[A-Z][a-z]?[.-]+ ?)+ ?[^\W\d][^,]*)(?:, Ed(?:\.|itor))?")
_DATE = re.compile(r"(?:\d\d? )?[A-Z][a-z]+,? (?:\d\d?, )?\d{4}")
_SUCCESSOR = re.compile(r"^Obsoleted by: *(\d+(?:, \d+)*)", re.I | re.M)


def read_head(paragraphs: list[list[str]]) -> Head:
    """Read the authors and the date in the right column, and the title below. Other texts give nothing."""
    top = "\n".join(paragraphs[0]) if len(paragraphs) > 1 else ""
    series = _SERIES.search(top)
    right_column = [re.split(r"\s{2,}", line)[-1] for line in top.split("\n") if "  " in line]
    if not series or not right_column:
        return Head()
    authors = [match[1] for match in map(_AUTHOR.fullmatch, right_column) if match]
    dates = [find_date(entry) for entry in right_column if _DATE.fullmatch(entry)]
    title = " ".join(line for line in paragraphs[1] if not line.strip().startswith("draft-"))
    status = statuses.DRAFT if series["draft"] else ""
    if successor := _SUCCESSOR.search(top):
        status = f"{statuses.SUPERSEDED} by RFC {successor[1]}"
    return Head(
        title="" if metadata.is_section_name(title.strip()) else metadata.clean_label(title),
        authors=metadata.clean_authors(authors),
        published=dates[-1] if dates else "",
        status=status,
    )
