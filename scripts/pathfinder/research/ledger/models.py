"""The records of a ledger. Field names are the keys in the files."""

import re
import unicodedata
import zlib
from dataclasses import dataclass, field
from functools import lru_cache

from pathfinder.store import Json

SUPPORTING = ("NEW", "SUPPORTS")


def id_number(name: str) -> int:
    """Return the number in an id: 7 for `claim_7`, `ev_7` or `hole_7`."""
    return int(name.rpartition("_")[2])


@lru_cache(maxsize=20_000)
def checksum(*parts: str) -> str:
    """Return a short checksum of text, ignoring spacing. Files keep it as `seal`, to reveal hand edits."""
    words = unicodedata.normalize("NFC", " ".join(" ".join(parts).split()))
    return f"{zlib.crc32(words.encode(errors='replace')):08x}"


@lru_cache(maxsize=20_000)
def normalize_statement(statement: str) -> str:
    """Reduce a statement to a key for comparison, dropping case, spacing, articles and the full stop."""
    folded = unicodedata.normalize("NFKC", statement).casefold().replace("’", "'").rstrip(" .。!")
    return " ".join(re.sub(r"(^an? |\bthe |, )", " ", folded).split())


@dataclass(frozen=True, slots=True)
class Quote:
    """A quotation, with its sentence, its context and its place in the source."""

    text: str
    sentence: str = ""
    before: str = ""
    after: str = ""
    page: int | None = None
    line: int | None = None
    struck_out: bool = False
    # The headings above it, which often hold its subject, version or date.
    heading: str = ""
    # Set when code found the quotation in the source.
    seal: str = ""
    # For a quotation in a table, the cells of the table's header.
    columns: tuple[str, ...] = ()
    # In a format without pages or lines: "slide 3", "sheet Sites, row 4", "00:01:05".
    place: str = ""
    # Taken from the text as a person sees it. Earlier releases quoted a file as it is written.
    rendered: bool = False

    @property
    def whole(self) -> str:
        """The sentence that holds the quotation, or the quotation alone if no sentence is known."""
        return self.sentence or self.text

    def expected_seal(self, source: str) -> str:
        """Return the checksum that `seal` holds if the quotation has not been edited since it was checked."""
        return checksum(source, self.text, self.sentence, self.before, self.after)


@dataclass(frozen=True, slots=True)
class Link:
    """What one piece of evidence says about one claim."""

    claim: str
    verdict: str
    # What QUALIFIES adds; on REBUTS, the condition that answers the rebuttal.
    condition: str = ""
    # The audit's verdict, None until there is one.
    holds: bool | None = None
    reason: str = ""
    # The seal of the statement that was audited. The verdict lapses if the statement changes.
    audited: str = ""
    # The seal of the statement that the link was made for, or last audited against.
    wording: str = ""

    def without_audit(self) -> "Link":
        """Return the link as it was before any audit, so that it is audited again."""
        return Link(self.claim, self.verdict, self.condition, wording=self.wording or self.audited)


@dataclass(frozen=True, slots=True)
class Evidence:
    """Quotations from one source, with the claims that they are linked to."""

    id: str
    source: str
    source_type: str = "other"
    authority: float = 0.0
    summary: str = ""
    iteration: int = 0
    quotes: tuple[Quote, ...] = ()
    links: tuple[Link, ...] = ()
    # Why no quotation is checked; or, when one is, that a refresh no longer found it.
    note: str = ""
    # Stored pages stay out of git, so all that the report needs from one is copied here.
    title: str = ""
    authors: tuple[str, ...] = ()
    published: str = ""
    site: str = ""
    final_address: str = ""
    fetched_at: str = ""
    snapshot: str = ""
    sha256: str = ""
    works: tuple[str, ...] = ()
    fingerprint: str = ""
    abstract_only: bool = False
    # What the source says of itself, such as draft, superseded or retracted.
    status: str = ""
    # Which copy was read, if the address itself could not be.
    via: str = ""
    # Those of `title`, `published` and `status` that a worker took from the source's text.
    supplied: tuple[str, ...] = ()

    @property
    def checked(self) -> tuple[Quote, ...]:
        """The quotations that code found in the source."""
        return tuple(quote for quote in self.quotes if quote.seal)

    @property
    def is_outdated(self) -> bool:
        """Whether its quotations were all found once, and a refresh has since missed one."""
        return bool(self.note and self.quotes) and self.checked == self.quotes


@dataclass(frozen=True, slots=True)
class Claim:
    """One statement that the research has made."""

    id: str
    statement: str
    iteration: int = 0
    # Conditions of its own; the others come from its evidence.
    conditions: tuple[str, ...] = ()
    # Earlier wordings, edits, merges and splits: {iteration, step, change, was, reason}.
    history: tuple[Json, ...] = ()
    # The claims that took its place after a merge or a split.
    replaced_by: tuple[str, ...] = ()
    # As last written, for people and grep. Programs always work them out again.
    strength: float = 0.0
    band: str = ""
    standing: str = ""
    # The evidence that the body of its file lists, or None if it was not read from one. Not in the header.
    listed_evidence: frozenset[str] | None = field(default=None, compare=False)

    def link(self, verdict: str, condition: str = "") -> Link:
        """Return a new link to this claim as it is now worded."""
        return Link(self.id, verdict, condition, wording=checksum(self.statement))


@dataclass
class Hole:
    """An open question. Exploring one takes one iteration."""

    id: str
    type: str
    question: str
    interest: str = "medium"
    target_claim: str = ""
    # The iteration at which it was asked.
    asked: int = 0
    # "user", "code" or "review", when it was not asked while exploring.
    by: str = ""
    raised: bool = False
    # Set once it is explored.
    iteration: int = 0
    learned: int = 0
    queries: list[str] = field(default_factory=list)
    skipped: list[Json] = field(default_factory=list)
    # Its worker's word on whether it was answered (yes, partly or no), and on what is still missing.
    answered: str = ""
    missing: str = ""
    # Keys that people added.
    extra: Json = field(default_factory=dict)


@dataclass
class Agenda:
    """The holes and counters of `holes.json`. Holes and evidence share the one `next_id`."""

    pending: list[Hole] = field(default_factory=list)
    explored: list[Hole] = field(default_factory=list)
    gaps: list[Hole] = field(default_factory=list)
    dropped: list[Hole] = field(default_factory=list)
    next_id: int = 1
    next_claim: int = 1
    iteration: int = 0
    # The iteration at which the model was last asked for holes.
    spawned_at: int = -1
    # Iterations up to this one don't count towards "stopped learning".
    renewed_at: int = 0
    # Steps that were recorded, so that one sent again changes nothing.
    recorded: list[str] = field(default_factory=list)
    # What a complete answer needs, one part a line.
    outline: list[str] = field(default_factory=list)
    # The planner's short name for the report.
    title: str = ""
    extra: Json = field(default_factory=dict)

    def new_id(self, prefix: str) -> str:
        """Allocate the next id with this prefix: `claim`, `ev` or `hole`."""
        if prefix == "claim":
            self.next_claim += 1
            return f"claim_{self.next_claim - 1}"
        self.next_id += 1
        return f"{prefix}_{self.next_id - 1}"
