"""Claims, evidence and the agenda as files, and back."""

import dataclasses
import json
import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from pathfinder import store
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, markdown_text, one_line
from pathfinder.research.ledger import sections
from pathfinder.research.ledger.binding import EDIT
from pathfinder.research.ledger.models import Agenda, Claim, Evidence, Hole, Link, Quote, checksum
from pathfinder.research.ledger.scoring import ScoredLink
from pathfinder.store import Document, Json, frontmatter
from pathfinder.text.labels import Language, labels

EDITED = "the quotation was edited by hand after it was checked"
_LISTS = ("pending", "explored", "gaps", "dropped")
_CONDITIONS = r"단, |Provided that: "
_EVIDENCE_LINE = r"- (ev_\d+)(?: \([^)]*\))?: ?(.*)"


def read_claim(path: Path) -> Claim:
    """Read a claim's file, taking up a statement or condition that was edited by hand."""
    document = _load(path, "claim")
    claim: Claim = _from_header(Claim, document.meta)
    # The statement stands in the header and in the body. The seal tells which of them was edited.
    shown = sections.plain(" ".join(_statement_lines(document.body)))
    sealed = document.meta.get("seal") == checksum(claim.statement)
    conditions = (*claim.conditions, *_added_conditions(document))
    statement = one_line(shown if shown and sealed else claim.statement)
    history = claim.history
    if (seal := document.meta.get("seal")) and seal != checksum(statement):
        was = next((text for text in (claim.statement, shown) if checksum(text) == seal), "")
        history = (*history, {"change": EDIT, "was": was, "seal": seal})
    return dataclasses.replace(
        claim,
        conditions=tuple(dict.fromkeys(conditions)),
        statement=statement,
        history=history,
        listed_evidence=frozenset(re.findall(r"(?m)^\s*[-*+]\s+(ev_\d+)", document.body.replace("\\_", "_"))),
    )


def _added_conditions(document: Document) -> list[str]:
    """Return the conditions that a person added to the file's body."""
    lines = (line for line in sections.lines(document.body, "Statement") if re.match(_CONDITIONS, line))
    shown = (
        part.strip()
        for line in lines
        for part in sections.plain(re.sub(_CONDITIONS, "", line, count=1)).split(";")
    )
    written = {part.strip() for part in one_line(document.meta.get("shown_conditions", "")).split(";")}
    return [part for part in shown if part and part not in written]


def claim_text(
    old: Document | None,
    claim: Claim,
    links: Sequence[ScoredLink],
    conditions: Sequence[str],
    language: Language,
) -> str:
    """Return the text of a claim's file, keeping whatever people added to the `old` one."""
    title = f"# Claim {claim.id.removeprefix('claim_')}: "
    body = old.body if old else f"\n{title}{_headline(claim.statement)}\n"
    if old:
        body = body.replace(title + _headline(old.meta["statement"]), title + _headline(claim.statement), 1)
    statement = [markdown_text(claim.statement)]
    if conditions:
        statement += ["", labels(language)["conditions_prefix"] + markdown_text("; ".join(conditions))]
    rest = "\n".join(sections.lines(body, "Statement")).strip().split("\n")[len(_statement_lines(body)) :]
    kept = [line for line in rest if not re.match(_CONDITIONS, line)]
    body = sections.rewrite(body, ["Statement"], statement, kept)
    strength = f"{claim.strength} ({claim.band}), {claim.standing}"
    if claim.replaced_by:
        strength = f"Replaced by {', '.join(claim.replaced_by)}"
    body = sections.update(body, ["Strength"], [strength], r"[\d.]+ \(\w+\)(, \w+)?$|Replaced by claim_")
    descriptions = dict(re.findall(f"(?m)^{_EVIDENCE_LINE}", body))
    for name, rebutting in (("Evidence", False), ("Rebuttals", True)):
        listed = [
            _evidence_line(item, descriptions)
            for item in links
            if (item.link.verdict == "REBUTS") == rebutting
        ]
        body = sections.update(body, [name], listed, _EVIDENCE_LINE)
    return _document_text(
        old, claim, body, seal=checksum(claim.statement), shown_conditions="; ".join(conditions)
    )


def _headline(statement: str) -> str:
    return markdown_text(clip(statement, 80))


def _statement_lines(body: str) -> list[str]:
    first, *rest = "\n".join(sections.lines(body, "Statement")).strip().split("\n")
    return [first, *takewhile(lambda line: line.strip() and not re.match(_CONDITIONS, line), rest)]


def _evidence_line(scored_link: ScoredLink, descriptions: dict[str, str]) -> str:
    """Write a claim file's line for one link. A description that is already in the file is kept."""
    evidence, link = scored_link.evidence, scored_link.link
    marks = []
    if link.verdict == "QUALIFIES":
        marks.append("QUALIFIES")
    if link.verdict == "REBUTS" and link.condition:
        marks.append("answered")
    if scored_link.discounted:
        marks.append(f"no weight, {scored_link.discounted.replace('_', ' ')}")
    summary = markdown_text(clip(evidence.summary or evidence.source, 200))
    description = descriptions.get(evidence.id) or summary
    if marks:
        return f"- {evidence.id} ({', '.join(marks)}): {description}"
    return f"- {evidence.id}: {description}"


def read_evidence(path: Path) -> Evidence:
    """Read an evidence file. A quotation that was edited by hand counts as not checked."""
    document = _load(path, "evidence")
    evidence: Evidence = _from_header(Evidence, document.meta)
    quotes = [_from_header(Quote, quote) for quote in document.meta.get("quotes", ())]
    shown = sections.quotations(sections.lines(document.body, "Quotes"))
    note = evidence.note
    for position, quote in enumerate(quotes):
        if quote.seal and quote.seal != quote.expected_seal(evidence.source):
            quotes[position], note = Quote(quote.whole if quote.text in quote.whole else quote.text), EDITED
        elif position < len(shown) and checksum(shown[position]) != checksum(one_line(quote.whole)):
            quotes[position], note = Quote(shown[position]), EDITED
    if added := shown[len(quotes) :]:
        quotes, note = [*quotes, *map(Quote, added)], EDITED
    links = tuple(_from_header(Link, link) for link in document.meta.get("links", ()))
    return dataclasses.replace(evidence, quotes=tuple(quotes), links=links, note=note)


def evidence_text(old: Document | None, evidence: Evidence) -> str:
    """Return the text of an evidence file, keeping whatever people added to the `old` one."""
    body = old.body if old else f"\n# Evidence {evidence.id.removeprefix('ev_')}\n"
    checked = "yes" if evidence.checked else f"no ({markdown_text(evidence.note)})"
    fields = {"URL": "source", "Type": "source_type", "Authority": "authority"}
    # A line stays as it is, perhaps edited, for as long as the header's value does.
    shown = dict(re.findall(r"(?m)^- (URL|Type|Authority): (.*)", body))
    kept = {
        name: shown[name]
        for name, key in fields.items()
        if old and name in shown and old.meta.get(key) == getattr(evidence, key)
    }
    about = [
        f"- {name}: {kept.get(name) or markdown_text(str(getattr(evidence, key)))}"
        for name, key in fields.items()
    ]
    body = sections.update(
        body, ["Source"], [*about, f"- Checked: {checked}"], r"- (URL|Type|Authority|Checked): "
    )
    if not any(sections.lines(body, "Summary")):
        body = sections.rewrite(body, ["Summary"], [markdown_text(evidence.summary)], [])
    quoted = "\n\n".join(f"> {markdown_text(quote.whole)}" for quote in evidence.quotes)
    body = sections.update(body, ["Quotes"], [quoted], ">")
    related = [f"- {link.claim}: {link.verdict}" for link in evidence.links]
    return _document_text(
        old, evidence, sections.update(body, ["Related Claims"], related, r"- claim_\d+: [A-Z]+$")
    )


def read_agenda(path: Path) -> Agenda:
    """Read and validate `holes.json`."""
    try:
        content: Any = files.read_json(path)
    except FileNotFoundError:
        raise Refusal(f"{path} is missing. Restore it, from git or a backup.") from None
    frontmatter.check(content, str(path), "holes")
    content = {key: value for key, value in content.items() if key not in ("format", "question")}
    holes = {name: [_from_json(Hole, hole) for hole in content.get(name, ())] for name in _LISTS}
    agenda: Agenda = _from_json(Agenda, content | holes)
    return agenda


def agenda_text(agenda: Agenda, question: str) -> str:
    """Return the text of `holes.json`, with a line for each hole so that diffs are easy to read."""
    rows = []
    for key, value in ({"format": store.FORMAT, "question": question} | vars(agenda) | agenda.extra).items():
        if key in _LISTS and value:
            holes = ",\n".join(f"  {_json(hole_json(hole))}" for hole in getattr(agenda, key))
            rows.append(f' "{key}": [\n{holes}\n ]')
        elif key != "extra" and (value or key not in ("outline", "title")):
            rows.append(f" {_json(key)}: {_json(value)}")
    return "{\n" + ",\n".join(rows) + "\n}\n"


def hole_json(hole: Hole) -> Json:
    """Return a hole as it is stored, without its empty fields."""
    optional = {key: value for key, value in vars(hole).items() if value and key != "extra"}
    return {"id": hole.id, "type": hole.type, "question": hole.question} | optional | hole.extra


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _load(path: Path, schema: str) -> Document:
    document = store.load(path, schema)
    if document.meta["id"] != path.stem:
        raise Refusal(f"{path}: its id is {document.meta['id']}, not {path.stem}. Make the two agree.")
    return document


def _from_header(kind: Any, meta: Json) -> Any:
    known = {key: value for key, value in meta.items() if key in kind.__dataclass_fields__}
    return kind(**{key: tuple(value) if isinstance(value, list) else value for key, value in known.items()})


def _from_json(kind: Any, values: Json) -> Any:
    """Build a record that keeps the keys it doesn't know in `extra`."""
    names = kind.__dataclass_fields__.keys() - {"extra"}
    known = {key: value for key, value in values.items() if key in names and value is not None}
    known |= {key: int(value) for key, value in known.items() if isinstance(value, float)}  # 9.0 is 9
    return kind(**known, extra={key: value for key, value in values.items() if key not in names})


def _document_text(old: Document | None, record: Claim | Evidence, body: str, **more: str) -> str:
    document = old or Document.new({"format": store.FORMAT})
    meta = {
        item.name: _header_value(getattr(record, item.name)) for item in dataclasses.fields(record)
    } | more
    meta.pop("listed_evidence", None)
    written = {key: value for key, value in meta.items() if _is_set(value) or key in document.meta}
    return document.changed(body, **written).text


def _header_value(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_header_value(item) for item in value]
    if isinstance(value, Quote | Link):
        fields = ((item, getattr(value, item.name)) for item in dataclasses.fields(value))
        return {item.name: held for item, held in fields if held != item.default}
    return value


def _is_set(value: object) -> bool:
    return value is not False and value not in ("", [])
