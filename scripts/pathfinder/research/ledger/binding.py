"""Whether a link still speaks of the claim that it names.

An id alone can't tell: a claim may be edited by hand, and two clones may each make a `claim_2`. So a link
keeps the seal of the statement that it was judged against, and a claim's history has its earlier statements.
"""

from enum import Enum, auto

from pathfinder.research.ledger.models import Claim, Link, checksum
from pathfinder.store import Json

# In a claim's history, a change of statement that no worker held against the evidence.
EDIT = "edit"
_REWORDINGS = ("reword", EDIT)


class Binding(Enum):
    """How a link relates to the claim whose id it has."""

    FITS = auto()
    # A person changed the statement since. The link has no weight until it is audited again.
    EDITED = auto()
    # It was made for another claim that had this id, and never counts for this one.
    FOREIGN = auto()


def binding_of(evidence_id: str, link: Link, claim: Claim) -> Binding:
    """Tell how a link of this evidence relates to the claim."""
    if link.wording:
        return binding_of_wording(link.wording, claim)
    # Older links have no seal of their own, but the claim's file lists its evidence.
    if claim.listed_evidence is not None and evidence_id not in claim.listed_evidence:
        return Binding.FOREIGN
    if link.audited:
        is_unchanged = binding_of_wording(link.audited, claim) is Binding.FITS
    else:
        is_unchanged = all(entry["change"] != EDIT for entry in claim.history)
    return Binding.FITS if is_unchanged else Binding.EDITED


def binding_of_wording(seal: str, claim: Claim) -> Binding:
    """Tell how something that was written for the statement with this seal relates to the claim."""
    if seal == checksum(claim.statement):
        return Binding.FITS
    binding = Binding.FITS
    for entry in reversed(claim.history):
        if entry["change"] == EDIT:
            binding = Binding.EDITED
        if entry["change"] in _REWORDINGS and _seal_before(entry) == seal:
            return binding
    return Binding.FOREIGN


def wordings(claim: Claim) -> set[str]:
    """Return the seals of all the statements that a claim has had."""
    earlier = {_seal_before(entry) for entry in claim.history if entry["change"] in _REWORDINGS}
    return earlier | {checksum(claim.statement)}


def _seal_before(entry: Json) -> str:
    return str(entry.get("seal") or checksum(entry["was"]))
