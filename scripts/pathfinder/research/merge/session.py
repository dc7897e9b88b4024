"""Joining the files of a session that both sides of a merge have changed."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from pathfinder import store
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.research import check
from pathfinder.research.cycle import saving, stages, steps
from pathfinder.research.ledger import load
from pathfinder.research.ledger.audit import AUDIT_FILE
from pathfinder.research.ledger.ledger import AGENDA_FILE, ANSWER_FILE, Ledger
from pathfinder.research.ledger.models import Agenda
from pathfinder.research.merge import ledgers, matching, renumbering
from pathfinder.research.merge.matching import Renaming
from pathfinder.research.report import formats
from pathfinder.sessions.catalog import STATE_FILE, Session
from pathfinder.store import Document, Save
from pathfinder.store.merging import Files, Sides, merge_documents, merge_files

_RECORD_FILE = re.compile(r"claims/claim_\d+\.md|evidence/ev_\d+\.md")
_LEDGER_FILES = (STATE_FILE, AGENDA_FILE, ANSWER_FILE, AUDIT_FILE)
_REPORT_FILES = (formats.LEDGER_FILE, *(name for name, _ in formats.REPORT_FORMATS.values()))


def join_session(session: Session, sides: Sides[Files]) -> tuple[dict[str, bytes], dict[str, str]]:
    """Return the merged files of a session, and the ids of their side that had to change.

    Nothing is written. Once the files are in place, `finish_join` brings the reports up to date.
    """
    with TemporaryDirectory() as scratch:
        base, ours, theirs = (
            _read_side(Session(Path(scratch, name), session.id), side or sides.ours)
            for name, side in sides._asdict().items()
        )
        if not sides.base:
            base = Ledger(base.session, base.state.changed(cost=0), Agenda())
        of_base, of_theirs = matching.renamings(base, ours, theirs)
        forked_at, lead = base.agenda.iteration, max(0, ours.agenda.iteration - base.agenda.iteration)

        def shift(iteration: int) -> int:
            """Put their iterations after ours."""
            return iteration + lead if iteration > forked_at else iteration

        base = renumbering.renumbered(base, of_base, shift)
        theirs = renumbering.renumbered(theirs, of_theirs, shift)
        ledger = ledgers.join(Sides(base, ours, theirs))
        ledger.session = Session(Path(scratch, "merged"), session.id)
        merged = _other_files(sides) | _record_files(sides, Sides(of_base, {}, of_theirs), ledger)
        _write(ledger.session.folder, merged)
        save = Save(ledger.session.folder)
        saving.write_ledger(ledger, save)
    merged |= {name: files.encode(data) for name, data in save.changes.items() if data is not None}
    return merged, {old: new for old, new in of_theirs.items() if old != new}


def finish_join(session: Session) -> tuple[list[str], bool]:
    """Write a joined session's reports again. Return their names, and whether resuming has work to do."""
    steps.forget_steps(session)
    with store.transaction(session.folder) as save:
        ledger = load.read_locked(session)
        kinds = [
            kind for kind, (name, _) in formats.REPORT_FORMATS.items() if (session.folder / name).exists()
        ]
        for name, text in formats.rendered(ledger, *kinds).items():
            save.write(name, text)
    return list(save.changes), ledger.status != "completed" or stages.is_unsettled(ledger)


def has_misfits(session: Session) -> bool:
    """Tell whether any evidence or citation of a session belongs to another claim than it names."""
    try:
        return any(check.misfits(load.read_ledger(session)))
    except Refusal:  # codebase research, or damage that `check` names
        return False


def is_joined(session: Session, sides: Sides[Files]) -> bool:
    """Tell whether the session on disk has the steps of both sides, and all its evidence fits its claims."""
    try:
        ledger = load.read_ledger(session)
    except Refusal:
        return False
    for side in (sides.ours, sides.theirs):
        agenda = files.parse_json(files.decode(side.get(AGENDA_FILE, b"{}"), AGENDA_FILE), AGENDA_FILE)
        if isinstance(agenda, dict) and not set(agenda.get("recorded", ())) <= set(ledger.agenda.recorded):
            return False
    return not any(check.misfits(ledger))


def _write(folder: Path, contents: Files) -> None:
    for name, data in contents.items():
        files.replace(files.inside(folder, name), data)


def _read_side(session: Session, contents: Files) -> Ledger:
    _write(session.folder, contents)
    try:
        return load.read_ledger(session)
    except Refusal as refusal:
        problems = (problem.replace(f"{session.project}/", "") for problem in refusal.problems)
        advice = f"That is in the version called {session.project.name}. Mend it there, and merge again."
        raise Refusal(*problems, advice) from None


def _other_files(sides: Sides[Files]) -> dict[str, bytes]:
    """Merge the files that are no part of the ledger. Reports are made again, so either version will do."""

    def others(side: Files) -> Files:
        made_here = (*_LEDGER_FILES, *_REPORT_FILES)
        return {
            name: data
            for name, data in side.items()
            if name not in made_here and not _RECORD_FILE.fullmatch(name)
        }

    either = {**sides.theirs, **sides.ours}
    reports = {name: either[name] for name in _REPORT_FILES if name in either}
    return merge_files(Sides(*map(others, sides))) | reports


def _record_files(sides: Sides[Files], renamings: Sides[Renaming], ledger: Ledger) -> dict[str, bytes]:
    """Merge the files of the claims and evidence, for the sake of what people have added to them."""
    base, ours, theirs = map(_documents, sides, renamings)
    merged = {}
    for folder, records in (("claims", ledger.claims), ("evidence", ledger.evidence)):
        for name in records:
            document = ours.get(name) or theirs[name]
            if name in ours and name in theirs:
                document = merge_documents(base.get(name), ours[name], theirs[name])
            merged[f"{folder}/{name}.md"] = files.encode(document.text)
    return merged


def _documents(side: Files, renaming: Renaming) -> dict[str, Document]:
    documents = {}
    for name in filter(_RECORD_FILE.fullmatch, side):
        schema = "claim" if name.startswith("claims/") else "evidence"
        document = store.parse(files.decode(side[name], name), name, schema)
        if renaming:
            document = renumbering.renumbered_file(document, renaming)
        documents[document.meta["id"]] = document
    return documents
