"""The agenda of a session that a model kept by hand: `holes.json`, and `summary.md` where that fails."""

import re
from dataclasses import fields

from pathfinder.compat.pathfinder_v0 import values
from pathfinder.compat.pathfinder_v0.legacy_markdown import LegacyMarkdown
from pathfinder.compat.pathfinder_v0.legacy_session import LegacySession
from pathfinder.core.strings import clip
from pathfinder.research.api import Hole, id_number
from pathfinder.store import Json

FILE = "holes.json"
_TYPES = ("explore", "coverage", "verify", "trace")
_INTERESTS = {"high": "high", "높음": "high", "low": "low", "낮음": "low"}
_HOLE_FIELDS = {field.name for field in fields(Hole)}
_ID = re.compile(r"(?:hole|h)?[_ -]?\d+", re.IGNORECASE)
_LISTED = re.compile(r"\W*(hole_\d+)[*`]*\s*(?:[(\[]([^)\]]*)[)\]])?\s*[:：-]?\s*(.*)")


def read(legacy: LegacySession, summary: LegacyMarkdown) -> None:
    """Add the holes, the question and the counters to the session.

    Evidence shares its numbers with holes, so `next_id` must already be past the evidence's.
    """
    saved = legacy.read_json(FILE)
    agenda = legacy.agenda
    in_summary = {entry["id"]: entry for entry in map(_summary_entry, summary.lines("pending")) if entry}
    explored = [_entry(item) for item in values.as_list(saved.get("explored"))]
    pending = [_entry(item) for item in values.as_list(saved.get("pending", list(in_summary.values())))]
    if "pending" not in saved and in_summary:
        legacy.note("summary.md", f"the pending holes were taken from here, since {FILE} has none.")
    numbers = [values.number_in(values.first_text(entry, "id")) or 0 for entry in (*explored, *pending)]
    agenda.next_id = max(
        agenda.next_id, values.as_count(saved.get("next_id")) or 0, max(numbers, default=0) + 1
    )
    agenda.iteration = _iteration(saved, summary, len(explored))
    legacy.status = values.first_text(saved, "status")
    legacy.budget = values.as_count(saved.get("max_iterations"))
    legacy.question = (
        values.as_text(saved.get("question"))
        or values.as_text("\n".join(summary.sections.get("question", ())))
        or re.sub(r"(?i)^(연구|research)\s*:\s*", "", summary.title)
    )
    _add_holes(legacy, explored, pending, in_summary)
    agenda.gaps += [Hole(legacy.agenda.new_id("hole"), "coverage", line) for line in summary.lines("gaps")]


def _iteration(saved: Json, summary: LegacyMarkdown, explored_count: int) -> int:
    """Take the iteration from `holes.json`, else from the summary's footer, else from the explored holes."""
    iteration = values.as_count(saved.get("iteration"))
    footer = re.search(r"iteration\W{1,5}(\d+)", " ".join(summary.lines("other")), re.IGNORECASE)
    if iteration is None and footer:
        iteration = values.as_count(footer[1])
    return explored_count if iteration is None else iteration


def _add_holes(
    legacy: LegacySession, explored: list[Json], pending: list[Json], in_summary: dict[str, Json]
) -> None:
    """Put each hole on the agenda once, with a new id where its own is missing or taken."""
    agenda = legacy.agenda
    # An explored hole may be only an id, with its question still in another list.
    with_questions = {
        _id(entry): entry for entry in (*in_summary.values(), *pending) if _id(entry) and _question(entry)
    }
    taken: dict[str, Hole] = {}
    for holes, entries in ((agenda.explored, explored), (agenda.pending, pending)):
        for entry in filter(None, entries):
            name = _id(entry)
            if not _question(entry):
                entry = with_questions.get(name, {}) | entry
            if name in taken and _question(entry) in ("", taken[name].question):
                continue
            if holes is agenda.pending and not _question(entry):
                legacy.note(
                    FILE, f"a pending hole ({name or 'no id'}) has no question, and was not imported."
                )
                continue
            if not name or name in taken:
                name = legacy.agenda.new_id("hole")
                if old := values.first_text(entry, "id"):
                    legacy.note(
                        FILE, f'"{clip(old, 40)}" is now {name}, as its id is taken or has no number.'
                    )
            taken[name] = _hole(name, entry)
            holes.append(taken[name])
    agenda.pending.sort(key=lambda hole: id_number(hole.id))


def _summary_entry(line: str) -> Json:
    match = _LISTED.match(line)
    return {"id": match[1], "interest": match[2] or "", "question": match[3]} if match else {}


def _entry(item: object) -> Json:
    """Return a hole as an object, whether it was written as one, as an id or as a sentence."""
    if isinstance(item, dict):
        return item
    text = values.first_text({"item": item}, "item")
    if _ID.fullmatch(text):
        return {"id": text}
    if not text:
        return {}
    return _summary_entry(text) or {"question": text}


def _id(entry: Json) -> str:
    number = values.number_in(values.first_text(entry, "id"))
    return "" if number is None else f"hole_{number}"


def _question(entry: Json) -> str:
    return values.first_text(entry, "question", "query", "text", "description", "topic")


def _hole(name: str, entry: Json) -> Hole:
    kind = values.first_text(entry, "type").lower()
    target = values.number_in(values.first_text(entry, "target_claim", "target"))
    extra = {}
    for key, value in entry.items():
        text = ", ".join(filter(None, map(values.as_text, values.as_list(value))))
        if text and values.as_text(key) not in _HOLE_FIELDS:
            extra[values.as_text(key)] = text
    return Hole(
        name,
        kind if kind in _TYPES else "explore",
        _question(entry) or "(question not recorded)",
        interest=_INTERESTS.get(values.first_text(entry, "interest", "priority").lower(), "medium"),
        target_claim="" if target is None else f"claim_{target}",
        extra=extra,
    )
