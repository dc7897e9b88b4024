"""What a check knows: its statements and sources in `live/check.json`, and the verdicts in `verdicts.json`.

The first holds long passages of the sources and is made again at every start, so git ignores it.
"""

import json
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Any

from pathfinder import store
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.research.ledger.audit import Judgement
from pathfinder.research.reading import user_sources
from pathfinder.sessions.catalog import Session
from pathfinder.store import Document, Json
from pathfinder.verify.statements import Statement, StatementKind
from pathfinder.verify.verdicts import SentenceVerdict

KIND = "verify"
CHECK_FILE, VERDICTS_FILE = "live/check.json", "verdicts.json"
_MAX_CHECK_BYTES = 1 << 30


class SourceState(StrEnum):
    """What became of a cited address."""

    READ = "read"
    DEAD = "dead"
    UNREADABLE = "unreadable"


@dataclass
class Source:
    """A source, and what code found out about it."""

    address: str
    state: SourceState
    # Why it is dead or unreadable, or which part of it was not read.
    reason: str = ""
    # The id of the stored text. A dead link has one if a copy of the page was read.
    snapshot: str = ""
    title: str = ""
    published: str = ""
    status: str = ""
    via: str = ""
    read_at: str = ""
    abstract_only: bool = False
    # The labels that the document cites it by, and its entry in the reference list.
    labels: list[str] = field(default_factory=list)
    entry: str = ""
    # What is wrong with it as a reference, each a `kind` and a `text`.
    problems: list[Json] = field(default_factory=list)

    @property
    def fails(self) -> bool:
        """Whether the link is dead or the reference is bad."""
        return self.state is SourceState.DEAD or bool(self.problems)


@dataclass
class Item:
    """A statement of the document, with all that code found for it."""

    id: str
    statement: Statement
    # The addresses that it cites, and the labels of its citations that have none.
    sources: list[str]
    lost: list[str]
    # A digest of its words, its setting and the text of its sources. A verdict holds while this does.
    key: str = ""
    # Whether there is anything to judge it against.
    can_be_judged: bool = False
    # Each has the `source`, the number `n` and the `text`, and says where it stands.
    passages: list[Json] = field(default_factory=list)
    false_quotations: list[str] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)


@dataclass
class Findings:
    """All that code finds without a model."""

    markdown: str
    # The label and the address of each citation token in `markdown`.
    citations: list[list[str]]
    items: list[Item]
    # The cited sources, by address.
    sources: dict[str, Source]
    notices: list[str]


@dataclass
class Check:
    """A check as it stands."""

    session: Session
    state: Document
    findings: Findings
    # By the key of the item.
    judgements: dict[str, Judgement]
    # The ids of the steps that were recorded.
    recorded: list[str]

    @property
    def document(self) -> str:
        """The document's address: its path, from the project if it is inside."""
        return str(self.state.meta["document"])

    @property
    def waiting(self) -> list[Item]:
        """The items that await a verdict. Of those that say the same, only the first is listed."""
        first: dict[str, Item] = {}
        for item in self.findings.items:
            if item.can_be_judged and item.key not in self.judgements:
                first.setdefault(item.key, item)
        return list(first.values())


def read_check(session: Session) -> Check:
    """Read a check, waiting for any save that is under way."""
    with store.reading(session.folder):
        return read_locked(session)


def read_locked(session: Session) -> Check:
    """Read a check while the caller holds the lock. One that was not made on this machine is refused."""
    state = session.read_locked()
    if state.meta["kind"] != KIND:
        raise Refusal(f"{session.id} is research, not the check of a document.")
    path = Path(files.inside(session.folder, CHECK_FILE))
    again = f"Run `pathfinder verify` on {state.meta['document']} again."
    if user_sources.named_here(session) is None or not path.exists():
        raise Refusal(f"{session.id} was not prepared on this machine. {again}")
    try:
        findings = _read_findings(path, files.change_stamp(path.stat()))
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise Refusal(f"{path} is damaged. {again}") from error
    return Check(session, state, findings, *read_verdicts(session))


def read_verdicts(session: Session) -> tuple[dict[str, Judgement], list[str]]:
    """Return the stored judgements by key, and the ids of the recorded steps."""
    path = Path(files.inside(session.folder, VERDICTS_FILE))
    content: Any = files.read_json(path) if path.exists() else {"judgements": {}, "recorded": []}
    try:
        judgements = {
            key: Judgement(SentenceVerdict(row["verdict"]), row["reason"], quotes=row["quotes"])
            for key, row in content["judgements"].items()
        }
        return judgements, list(content["recorded"])
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise Refusal(f"{path} is damaged. Restore it, or delete it to judge everything again.") from error


def verdicts_text(check: Check) -> str:
    """Return the text of `verdicts.json`."""
    judgements = {
        key: {"verdict": judgement.verdict, "reason": judgement.reason, "quotes": judgement.quotes}
        for key, judgement in check.judgements.items()
    }
    content = {"format": store.FORMAT, "recorded": check.recorded, "judgements": judgements}
    return json.dumps(content, ensure_ascii=False, indent=1) + "\n"


def findings_text(findings: Findings) -> str:
    """Return the text of `check.json`."""
    return json.dumps(asdict(findings))


@lru_cache(maxsize=2)
def _read_findings(path: Path, stamp: str) -> Findings:
    """Parse `check.json`. `stamp` is only a key for the cache."""
    content = json.loads(files.read_bytes(path, _MAX_CHECK_BYTES))
    items = []
    for row in content["items"]:
        statement = Statement(**row["statement"] | {"kind": StatementKind(row["statement"]["kind"])})
        items.append(Item(**row | {"statement": statement}))
    sources = {
        address: Source(**row | {"state": SourceState(row["state"])})
        for address, row in content["sources"].items()
    }
    return Findings(**content | {"items": items, "sources": sources})
