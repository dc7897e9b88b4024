"""Read a research's ledger, and bring the document and the ledger up to date with moved code."""

from __future__ import annotations

from dataclasses import replace

from pathfinder import store
from pathfinder.code_research.baseline import citation_baseline, drift
from pathfinder.code_research.baseline.citation_baseline import Ledger
from pathfinder.code_research.baseline.drift import Drift
from pathfinder.code_research.document import sections
from pathfinder.code_research.state import DOCUMENT, Study, sha256
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.verify.code.source import Committed


def stored(study: Study) -> Ledger:
    """The ledger as it is on disk; an empty one before the first completion."""
    text = study.text(citation_baseline.NAME)
    return (
        Ledger()
        if text is None
        else citation_baseline.load(text, study.shown(study.work_dir / citation_baseline.NAME))
    )


def current(study: Study, text: str) -> Ledger:
    """The ledger of this document. If deep-work completed it, that is worked out from the recorded commit."""
    known = stored(study)
    commit = str(study.meta.get("last_research_commit"))
    if known != Ledger() and (not drift.is_commit(commit) or commit == known.commit):
        return known
    then = Committed(study.source_root(), study.work_dir, commit if drift.is_commit(commit) else None)
    adopted = citation_baseline.adopt(redact(text), then, known.history)
    return replace(adopted, commit=commit if drift.is_commit(commit) else None, log=sections.log(text))


def was_completed(study: Study) -> bool:
    marked = study.is_set("research_complete") or study.is_set("research_approved")
    return marked or (study.work_dir / citation_baseline.NAME).exists()


def audit(study: Study, *, mend: bool) -> tuple[Study, Drift]:
    """How the document stands against the source. Mending changes only places, so an approval outlives it."""
    raw = study.raw(DOCUMENT)
    if raw is None:
        raise Refusal(
            f"{study.shown(study.document)} is missing. Restore it, or research again with --force-rerun."
        )
    text = files.decode(raw, study.shown(study.document))
    found = drift.measure(text, current(study, text), study.source())
    if not mend or all(each.fate.state != "moved" for each in found.observations):
        return study, found
    was_approved = study.is_approved()
    mended = raw if found.text == text else _like(raw, found.text)
    accepted = sha256(mended) if found.ledger.document == sha256(raw) else found.ledger.document
    found = replace(found, ledger=replace(found.ledger, document=accepted))
    with store.transaction(study.work_dir) as save:
        refuse_if_rewritten(study, raw)
        save.write(DOCUMENT, mended)
        save.write(citation_baseline.NAME, found.ledger.dump())
    return study.update(research_approved_hash=sha256(mended)) if was_approved else study, found


def refuse_if_rewritten(study: Study, seen: bytes | None) -> None:
    """Checking takes a while and holds no lock, so an edit made meanwhile must not be saved over."""
    if study.raw(DOCUMENT) != seen:
        raise Refusal(f"{study.shown(study.document)} was edited just now. Nothing was saved; try again.")


def _like(raw: bytes, text: str) -> bytes:
    """The text with the line ends that the file had."""
    return files.encode(text.replace("\n", "\r\n") if b"\r\n" in raw else text)
