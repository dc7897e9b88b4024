"""The report's formats and their file names."""

import json
from collections.abc import Callable

from pathfinder.core import layout
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.report import bibtex, html, markdown, view
from pathfinder.research.report.models import (
    Report,
)
from pathfinder.sessions.catalog import Session


def _json(report: Report) -> str:
    return json.dumps(report, ensure_ascii=False, indent=1) + "\n"


REPORT_FORMATS: dict[str, tuple[str, Callable[[Report], str]]] = {
    "md": ("report.md", markdown.render),
    "html": ("report.html", html.render),
    "json": ("report.json", _json),
    "bibtex": ("report.bib", bibtex.render),
}


def path(session: Session, kind: str) -> str:
    """Return where the report is written, relative to the project."""
    return f"{layout.session_folder(session.id)}/{REPORT_FORMATS[kind][0]}"


def rendered(ledger: Ledger, *kinds: str) -> dict[str, str]:
    """Return the text of the report in each of these formats, by file name."""
    report = view.build(ledger)
    return {name: render(report) for kind, (name, render) in REPORT_FORMATS.items() if kind in kinds}
