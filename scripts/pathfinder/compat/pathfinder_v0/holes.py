"""The agenda of a session that a model kept by hand: `holes.json`, and `summary.md` where that fails."""

import re
from dataclasses import fields

from pathfinder.compat.pathfinder_v0 import values
from pathfinder.compat.pathfinder_v0.draft import Draft
from pathfinder.compat.pathfinder_v0.legacy_markdown import Outline
from pathfinder.core.strings import clip
from pathfinder.research.ledger.models import Hole, id_number
from pathfinder.store import Json

FILE = "holes.json"
_TYPES = ("explore", "coverage", "verify", "trace")
_INTERESTS = {"high": "high", "높음": "high", "low": "low", "낮음": "low"}
_OURS = {field.name for field in fields(Hole)}
_ID = re.compile(r"(?:hole|h)?[_ -]?\d+", re.IGNORECASE)
_LISTED = re.compile(r"\W*(hole_\d+)[*`]*\s*(?:[(\[]([^)\]]*)[)\]])?\s*[:：-]?\s*(.*)")


def read(draft: Draft, summary: Outline) -> None:
    """Evidence shares its numbers with holes, so `next_id` must already be past the evidence's."""
    found = draft.json(FILE)
    agenda = draft.agenda
    told = {entry["id"]: entry for entry in map(_listed, summary.lines("pending")) if entry}
    explored = [_entry(item) for item in values.items(found.get("explored"))]
    pending = [_entry(item) for item in values.items(found.get("pending", list(told.values())))]
    if "pending" not in found and told:
        draft.note("summary.md", f"the pending holes were taken from here, since {FILE} has none.")
    numbers = [values.number(values.line(entry, "id")) or 0 for entry in (*explored, *pending)]
    agenda.next_id = max(agenda.next_id, values.count(found.get("next_id")) or 0, max(numbers, default=0) + 1)
    footer = re.search(r"iteration\W{1,5}(\d+)", " ".join(summary.lines("other")), re.IGNORECASE)
    counted = (values.count(found.get("iteration")), values.count(footer[1]) if footer else None)
    agenda.iteration = next((count for count in counted if count is not None), len(explored))
    draft.status = values.line(found, "status")
    draft.budget = values.count(found.get("max_iterations"))
    draft.question = (
        values.text(found.get("question"))
        or values.text("\n".join(summary.sections.get("question", ())))
        or re.sub(r"(?i)^(연구|research)\s*:\s*", "", summary.title)
    )
    _place(draft, explored, pending, told)
    agenda.gaps += [Hole(draft.agenda.new_id("hole"), "coverage", line) for line in summary.lines("gaps")]


def _place(draft: Draft, explored: list[Json], pending: list[Json], told: dict[str, Json]) -> None:
    agenda = draft.agenda
    # An explored hole may be only an id, with its question still in another list.
    wordings = {_id(entry): entry for entry in (*told.values(), *pending) if _id(entry) and _question(entry)}
    taken: dict[str, Hole] = {}
    for holes, entries in ((agenda.explored, explored), (agenda.pending, pending)):
        for entry in filter(None, entries):
            name = _id(entry)
            entry = entry if _question(entry) else wordings.get(name, {}) | entry
            if name in taken and _question(entry) in ("", taken[name].question):
                continue
            if holes is agenda.pending and not _question(entry):
                draft.note(FILE, f"a pending hole ({name or 'no id'}) has no question, and was not imported.")
                continue
            if not name or name in taken:
                name = draft.agenda.new_id("hole")
                if old := values.line(entry, "id"):
                    draft.note(FILE, f'"{clip(old, 40)}" is now {name}, as its id is taken or has no number.')
            taken[name] = _hole(name, entry)
            holes.append(taken[name])
    agenda.pending.sort(key=lambda hole: id_number(hole.id))


def _listed(line: str) -> Json:
    match = _LISTED.match(line)
    return {"id": match[1], "interest": match[2] or "", "question": match[3]} if match else {}


def _entry(item: object) -> Json:
    if isinstance(item, dict):
        return item
    words = values.line({"item": item}, "item")
    if _ID.fullmatch(words):
        return {"id": words}
    return _listed(words) or ({"question": words} if words else {})


def _id(entry: Json) -> str:
    found = values.number(values.line(entry, "id"))
    return "" if found is None else f"hole_{found}"


def _question(entry: Json) -> str:
    return values.line(entry, "question", "query", "text", "description", "topic")


def _hole(name: str, entry: Json) -> Hole:
    kind = values.line(entry, "type").lower()
    target = values.number(values.line(entry, "target_claim", "target"))
    extra = {
        values.text(key): said
        for key, value in entry.items()
        if values.text(key) not in _OURS
        and (said := ", ".join(filter(None, map(values.text, values.items(value)))))
    }
    return Hole(
        name,
        kind if kind in _TYPES else "explore",
        _question(entry) or "(question not recorded)",
        interest=_INTERESTS.get(values.line(entry, "interest", "priority").lower(), "medium"),
        target_claim="" if target is None else f"claim_{target}",
        extra=extra,
    )
