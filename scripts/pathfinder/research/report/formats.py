"""The report's formats and their file names."""

import json
from collections.abc import Callable

from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.report import bibtex, html, markdown, view
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json


def _json(report: Json) -> str:
    return json.dumps(report, ensure_ascii=False, indent=1) + "\n"


FORMATS: dict[str, tuple[str, Callable[[Json], str]]] = {
    "md": ("report.md", markdown.render),
    "html": ("report.html", html.render),
    "json": ("report.json", _json),
    "bibtex": ("report.bib", bibtex.render),
}


def path(session: Session, kind: str) -> str:
    """Where the report is written, relative to the project."""
    return f".research/sessions/{session.id}/{FORMATS[kind][0]}"


def rendered(ledger: Ledger, *kinds: str) -> dict[str, str]:
    """The text of the report in each of these formats, by file name."""
    report = view.build(ledger)
    return {name: render(report) for kind, (name, render) in FORMATS.items() if kind in kinds}
