"""The report's formats and their file names."""

import json
from collections.abc import Callable

from pathfinder.core import layout
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.report import bibtex, brief, html, markdown, view
from pathfinder.research.report.models import (
    Report,
)
from pathfinder.sessions.catalog import Session

LEDGER_FILE = "ledger.md"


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
    """Return the text of the report in each of these formats, by file name, with `ledger.md` if it is due."""
    report = view.build(ledger)
    texts = {name: render(report) for kind, (name, render) in REPORT_FORMATS.items() if kind in kinds}
    if "md" in kinds and brief.is_brief(report):
        texts[LEDGER_FILE] = markdown.render_ledger(report)
    return texts


def due(ledger: Ledger) -> list[str]:
    """Return the formats that a save must write, so that no report says what the ledger no longer does."""
    if ledger.status != "completed" and not ledger.answer:
        return []
    kinds = [kind for kind, (name, _) in REPORT_FORMATS.items() if (ledger.session.folder / name).exists()]
    if ledger.status == "completed":
        kinds += ["md", "html"]
    return kinds
