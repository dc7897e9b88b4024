"""Which id each record of one side has in the merged session.

Ids can't be compared: both sides count on from the same number, and an earlier merge may have renumbered
either. So records are matched by what they say.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace

from pathfinder.research.ledger.binding import wordings
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import SUPPORTING, Agenda, Evidence, Hole

_ID = re.compile(r"(?<![A-Za-z0-9_])(?:claim|ev|hole)_\d+(?![A-Za-z0-9_])")

# Each id of one side, with the id that it gets.
Renaming = Mapping[str, str]
# For each record's id, the keys by which it is known. Two records that share a key are one.
_Keys = Mapping[str, Iterable[Hashable]]


def rename_ids(text: str, renaming: Renaming) -> str:
    """Replace each id in a text with its new one."""
    return _ID.sub(lambda match: renaming.get(match[0], match[0]), text)


def all_holes(agenda: Agenda) -> list[Hole]:
    """Return the holes of all four lists."""
    return [*agenda.explored, *agenda.dropped, *agenda.pending, *agenda.gaps]


def renamings(base: Ledger, ours: Ledger, theirs: Ledger) -> tuple[Renaming, Renaming]:
    """Return the renaming of the base and that of their side. Our ids all stay."""
    counters = replace(
        ours.agenda,
        next_id=max(side.agenda.next_id for side in (base, ours, theirs)),
        next_claim=max(side.agenda.next_claim for side in (base, ours, theirs)),
    )
    of_base: dict[str, str] = {}
    of_theirs: dict[str, str] = {}
    shared_passages = {_passage(evidence) for evidence in base.evidence.values()}

    def evidence_keys(ledger: Ledger, renaming: Renaming) -> _Keys:
        return {
            name: [_evidence_key(evidence, renaming, shared_passages)]
            for name, evidence in ledger.evidence.items()
        }

    kinds: dict[str, Callable[[Ledger, Renaming], _Keys]] = {
        "claim": _claim_keys,
        "ev": evidence_keys,
        "hole": _hole_keys,
    }
    for prefix, keys_of in kinds.items():
        our_keys, their_keys = keys_of(ours, {}), keys_of(theirs, of_theirs)
        of_theirs |= _match(their_keys, our_keys, counters, prefix)
        merged_keys = {of_theirs[name]: keys for name, keys in their_keys.items()} | dict(our_keys)
        of_base |= _match(keys_of(base, of_base), merged_keys, counters, prefix)
    return of_base, of_theirs


def _match(records: _Keys, known: _Keys, counters: Agenda, prefix: str) -> dict[str, str]:
    """Give each record the id of the known one that it is, or its own if that is free, or a new one."""
    ids_by_key = defaultdict(list)
    for name, keys in known.items():
        for key in keys:
            ids_by_key[key].append(name)
    candidates = {name: [each for key in keys for each in ids_by_key[key]] for name, keys in records.items()}
    renaming = {name: name for name in records if name in candidates[name]}
    taken = set(renaming)
    for name in records:
        if name in renaming:
            continue
        if same := [candidate for candidate in candidates[name] if candidate not in taken]:
            renaming[name] = min(same)
        else:
            renaming[name] = counters.new_id(prefix) if name in known else name
        taken.add(renaming[name])
    return renaming


def _claim_keys(ledger: Ledger, renaming: Renaming) -> _Keys:
    return {name: wordings(claim) for name, claim in ledger.claims.items()}


def _hole_keys(ledger: Ledger, renaming: Renaming) -> _Keys:
    return {
        hole.id: [(hole.type, rename_ids(f"{hole.question} {hole.target_claim}", renaming))]
        for hole in all_holes(ledger.agenda)
    }


def _passage(evidence: Evidence) -> tuple[str, str, str]:
    return evidence.source, evidence.quotes[0].whole if evidence.quotes else "", evidence.summary


def _evidence_key(evidence: Evidence, renaming: Renaming, shared: set[tuple[str, str, str]]) -> Hashable:
    """Know old evidence by its passage, since its links may have moved, and new evidence by both."""
    if _passage(evidence) in shared:
        return _passage(evidence)
    links = frozenset(
        (renaming.get(link.claim), link.verdict in SUPPORTING or link.verdict, link.condition)
        for link in evidence.links
    )
    return _passage(evidence), links
