"""`audit.json`: the review of the answer, the verdicts on its sentences, and the follow-up questions."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from pathfinder.core import files
from pathfinder.store import FORMAT, Json, frontmatter
from pathfinder.verify.verdicts import SentenceVerdict

AUDIT_FILE = "audit.json"


@dataclass(frozen=True)
class Judgement:
    """An auditor's verdict on one sentence."""

    verdict: SentenceVerdict
    reason: str = ""
    # A checksum of the evidence that the auditor saw. The verdict lapses when that evidence changes.
    seal: str = ""
    # Words of the sources that the auditor pointed to and code found: {source, quote}.
    quotes: list[Json] = field(default_factory=list)


@dataclass
class FollowUp:
    """A question that the user asked of a research, and its answer."""

    question: str
    # The session's status and stop reason when it was asked, which it goes back to afterwards.
    resume_status: str
    resume_reason: str = ""
    answer: str = ""
    # What the stored sources do not say, in one sentence.
    missing: str = ""
    finished: bool = False


@dataclass
class Audit:
    """How far the answer has come on its way from a draft to a finished, audited text."""

    reviewed: bool = False
    # The review's notes, until the writer has answered them.
    notes: list[str] = field(default_factory=list)
    # How often failed sentences have gone back to the writer.
    mends: int = 0
    # The number of the first claim that was made after the answer was last written.
    unseen_from: int = 0
    # The finished answer that an extended research started from.
    earlier_answer: str = ""
    follow_ups: list[FollowUp] = field(default_factory=list)
    # By the checksum of a sentence with its heading, lead-in, row and column, and the claims beside it.
    judgements: dict[str, Judgement] = field(default_factory=dict)

    @property
    def open_follow_up(self) -> FollowUp | None:
        """The follow-up question that is being answered, if any."""
        return next((follow_up for follow_up in self.follow_ups if not follow_up.finished), None)


def read_audit(path: Path) -> Audit:
    """Read and validate `audit.json`. A session that has none has not been audited."""
    if not path.exists():
        return Audit()
    content: Any = files.read_json(path)
    frontmatter.check(content, str(path), "audit")
    audit = Audit(**_known_keys(Audit, content))
    audit.follow_ups = [FollowUp(**_known_keys(FollowUp, row)) for row in content.get("follow_ups", ())]
    audit.judgements = {}
    for key, row in content.get("judgements", {}).items():
        values: Json = _known_keys(Judgement, row) | {"verdict": SentenceVerdict(row["verdict"])}
        audit.judgements[key] = Judgement(**values)
    return audit


def audit_text(audit: Audit) -> str:
    """Return the text of `audit.json`."""
    content: Json = {"format": FORMAT} | asdict(audit)
    for key, judgement in content["judgements"].items():
        content["judgements"][key] = {name: value for name, value in judgement.items() if value}
    return json.dumps(content, ensure_ascii=False, indent=1) + "\n"


def _known_keys(record_type: Any, values: Json) -> Json:
    names = {item.name for item in fields(record_type)}
    return {key: value for key, value in values.items() if key in names}
