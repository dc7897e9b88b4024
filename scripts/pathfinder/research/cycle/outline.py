"""The outline of a complete answer, and how far the explored holes have filled it."""

from collections.abc import Iterator

from pathfinder.core.strings import clip, one_line
from pathfinder.research.cycle.pages import Pages
from pathfinder.research.ledger import agenda
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.store import Json
from pathfinder.text.truncate import fit

MAX_ENTRIES = 100
MAX_ENTRY_LENGTH = 500
_MAX_MISSING_BYTES = 20_000


def entries(submitted: object) -> list[str]:
    """Return a worker's outline as lines. It may have sent a list, a text or nested objects."""
    if isinstance(submitted, str):
        submitted = submitted.splitlines()
    if isinstance(submitted, dict):
        submitted = [{"part": part, "needs": needs} for part, needs in submitted.items()]
    parts = submitted if isinstance(submitted, list) else [submitted]
    lines = [one_line("; ".join(_texts(part))) for part in parts]
    return [line for line in lines if line]


def outline_and_unknowns(ledger: Ledger) -> Json:
    """Return the outline, what each worker said was missing, and the holes that were never explored."""
    gaps = [hole for hole in agenda.open_gaps(ledger.agenda) if not hole.missing]
    return {
        "outline": fit(ledger.agenda.outline, 4000),
        "missing": fit(_missing(ledger), 7000),
        "open_gaps": fit((clip(hole.question, 200) for hole in gaps), 1500),
    }


def opening_pages(ledger: Ledger, header: Json, opening: Json) -> Pages:
    """Begin a step's pages with the outline and the unknowns. Long ones run on to further pages."""
    first = outline_and_unknowns(ledger)
    pages = Pages(header, opening | first)
    for part in ledger.agenda.outline[len(first["outline"]) :]:
        pages.append("outline", part)
    missing = _missing(ledger)
    shown = fit(missing, _MAX_MISSING_BYTES)
    for entry in shown[len(first["missing"]) :]:
        pages.append("missing", entry)
    if left_out := len(missing) - len(shown):
        pages.add_text("missing_not_shown", f"{left_out}. The report's ledger lists them.")
    return pages


def _missing(ledger: Ledger) -> list[Json]:
    return [
        {"asked": clip(hole.question, 120), "answered": hole.answered, "missing": clip(hole.missing, 500)}
        for hole in ledger.agenda.explored
        if hole.missing or hole.answered in ("partly", "no")
    ]


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, str) and value.strip():
        yield value
