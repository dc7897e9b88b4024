"""Giving one side of a merge its new ids and iteration numbers, wherever they stand."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from pathfinder.research.answer import sentences
from pathfinder.research.ledger.audit import Audit, Judgement
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Agenda, Claim, Evidence, Hole, id_number
from pathfinder.research.merge.matching import Renaming, rename_ids
from pathfinder.store import Document, Json

Record = TypeVar("Record", Claim, Evidence)
# Gives the number that an iteration of this side has in the merged session.
Shift = Callable[[int], int]

_TITLE = re.compile(r"(?m)^# (Claim|Evidence) \d+")
# In these entries of a claim's history, `was` names another record.
_NAMED_IN_HISTORY = re.compile(r"^(?:claim_\d+(?=: )|rebutted by ev_\d+$)")


def renumbered(ledger: Ledger, renaming: Renaming, shift: Shift) -> Ledger:
    """Return a copy of the ledger with these ids and iteration numbers. Sources' words stay as they are."""
    foreign = {(evidence.id, link) for evidence, link in ledger.foreign_links()}
    claims = [_claim(claim, renaming, shift) for claim in ledger.claims.values()]
    evidence = []
    for item in ledger.evidence.values():
        # A link that was never this claim's does not follow it.
        links = tuple(
            link if (item.id, link) in foreign else replace(link, claim=renaming.get(link.claim, link.claim))
            for link in item.links
        )
        evidence.append(replace(item, id=renaming[item.id], links=links, iteration=shift(item.iteration)))
    renamed = Ledger(
        ledger.session,
        ledger.state,
        _agenda(ledger.agenda, renaming, shift),
        by_id(claims),
        by_id(evidence),
        _answer(ledger.answer, renaming) if ledger.answer else None,
        _audit(ledger.audit, renaming),
    )
    renamed.audit.judgements = _judgements(ledger, renamed)
    return renamed


def by_id(records: list[Record]) -> dict[str, Record]:
    """Return records by id, in the order of their numbers."""
    return {record.id: record for record in sorted(records, key=lambda record: id_number(record.id))}


def renumbered_file(document: Document, renaming: Renaming) -> Document:
    """Return the file of a claim or a piece of evidence with new ids in its title and in people's notes."""
    name = renaming[document.meta["id"]]
    lines = [
        line if line.startswith(">") else rename_ids(line, renaming) for line in document.body.split("\n")
    ]
    return document.changed(_TITLE.sub(rf"# \1 {id_number(name)}", "\n".join(lines), count=1), id=name)


def _claim(claim: Claim, renaming: Renaming, shift: Shift) -> Claim:
    return replace(
        claim,
        id=renaming[claim.id],
        iteration=shift(claim.iteration),
        history=tuple(_history_entry(entry, renaming) for entry in claim.history),
        replaced_by=tuple(renaming.get(name, name) for name in claim.replaced_by),
        listed_evidence=frozenset(renaming.get(name, name) for name in claim.listed_evidence or ()),
    )


def _history_entry(entry: Json, renaming: Renaming) -> Json:
    if entry["change"] not in ("merge", "split", "answer"):
        return entry
    return entry | {"was": _NAMED_IN_HISTORY.sub(lambda match: rename_ids(match[0], renaming), entry["was"])}


def _agenda(agenda: Agenda, renaming: Renaming, shift: Shift) -> Agenda:
    def renamed(holes: list[Hole]) -> list[Hole]:
        return [
            replace(
                hole,
                id=renaming[hole.id],
                question=rename_ids(hole.question, renaming),
                target_claim=rename_ids(hole.target_claim, renaming),
                missing=rename_ids(hole.missing, renaming),
                asked=shift(hole.asked),
                iteration=shift(hole.iteration),
            )
            for hole in holes
        ]

    return replace(
        agenda,
        pending=renamed(agenda.pending),
        explored=renamed(agenda.explored),
        gaps=renamed(agenda.gaps),
        dropped=renamed(agenda.dropped),
    )


def _answer(answer: Document, renaming: Renaming) -> Document:
    answer = answer.changed(rename_ids(answer.body, renaming))
    if seals := answer.meta.get("cites"):
        return answer.changed(cites={renaming.get(name, name): seal for name, seal in seals.items()})
    return answer


def _audit(audit: Audit, renaming: Renaming) -> Audit:
    return replace(
        audit,
        notes=[rename_ids(note, renaming) for note in audit.notes],
        earlier_answer=rename_ids(audit.earlier_answer, renaming),
        follow_ups=[replace(each, answer=rename_ids(each.answer, renaming)) for each in audit.follow_ups],
    )


def _judgements(before: Ledger, after: Ledger) -> dict[str, Judgement]:
    """Keep each verdict with its sentence, whose key and seal change with the ids that it cites."""
    judgements = dict(before.audit.judgements)
    moved = {}
    for old, new in zip(_sentences(before), _sentences(after), strict=False):
        judgements.pop(old.key, None)
        if old.judgement:
            moved[new.key] = replace(old.judgement, seal=new.seal)
        elif lapsed := before.audit.judgements.get(old.key):
            moved[new.key] = lapsed
    return judgements | moved


def _sentences(ledger: Ledger) -> list[sentences.Sentence]:
    if not ledger.audit.judgements:
        return []
    answers = (ledger.answer_text, *(follow_up.answer for follow_up in ledger.audit.follow_ups))
    return [sentence for answer in answers for sentence in sentences.judged_sentences(ledger, answer)]
