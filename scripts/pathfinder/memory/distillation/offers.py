"""The user's instructions that have no lesson yet. They are read afresh from the transcripts."""

from dataclasses import dataclass, field
from pathlib import Path

from pathfinder.memory.capture import transcript_list
from pathfinder.memory.instructions import cues, messages, ranking, scope, stance
from pathfinder.memory.instructions.sayings import Instruction, Saying, group_sayings, latest_sayings
from pathfinder.memory.lessons import rules
from pathfinder.memory.lessons.lesson import Lesson
from pathfinder.memory.storage import paths
from pathfinder.store import Json

MAX_OFFERED = 200
_MAX_WORDINGS = 4


@dataclass(frozen=True)
class Said:
    """The sentences that the user typed in a project, and how many transcripts were read or are gone."""

    sayings: list[Saying] = field(default_factory=list)
    read: int = 0
    gone: int = 0
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Offers:
    """The instructions that are offered, the best first, and how many more there are."""

    instructions: list[Json]
    left_out: int


def read_said(root: Path, since: str = "") -> Said:
    """Read what the user typed from the timestamp `since` on. With memory turned off, nothing is read."""
    if not paths.is_enabled(root):
        return Said()
    found = messages.read_messages(transcript_list.read(root))
    recent = [message for message in found.messages if message.timestamp >= since]
    sayings, passed_over = latest_sayings(recent)
    return Said(sayings, found.read, found.gone, [*found.problems, *passed_over])


def open_instructions(said: Said, lessons: list[Lesson], rejected: set[str]) -> Offers:
    """Describe the instructions that were neither written nor rejected, the best first.

    One that contradicts an earlier rule leads, and one that the user has since contradicted comes last.
    """
    ranked = rank_open(said, lessons, rejected)
    offered = ranked[:MAX_OFFERED]
    instructions = [one.instruction for one in offered]
    active = [lesson for lesson in lessons if lesson.is_rule and lesson.status == "active"]
    offers = [_describe(one, instructions, active) for one in offered]
    offers.sort(key=lambda offer: ("overruled_by" in offer, "contradicts" not in offer))
    return Offers(offers, len(ranked) - len(offered))


def rank_open(said: Said, lessons: list[Lesson], rejected: set[str]) -> list[ranking.Ranked]:
    """Rank the instructions that were neither written nor rejected."""
    existing = [lesson for lesson in lessons if lesson.is_rule]
    decided = {saying for rule in existing for saying in _settled_by(rule, lessons, said.sayings)}
    decided.update(saying for saying in said.sayings if saying.id in rejected)
    undecided = [saying for saying in said.sayings if saying not in decided]
    return ranking.rank_instructions(undecided, {saying.practice for saying in decided} - {""})


def _settled_by(rule: Lesson, lessons: list[Lesson], sayings: list[Saying]) -> list[Saying]:
    """Return the sayings that a rule answers. If the user returns to a superseded rule, that is news."""
    repeated = rules.repetitions(rule, sayings)
    successor = next((one for one in lessons if one.id == rule.meta.get("superseded_by")), None)
    if successor is None:
        return repeated
    return [saying for saying in repeated if saying.timestamp <= rules.given_at(successor)]


def _describe(ranked: ranking.Ranked, others: list[Instruction], active: list[Lesson]) -> Json:
    instruction = ranked.instruction
    best, last_said = instruction.best, instruction.last_said
    wordings = list(dict.fromkeys(saying.text for saying in instruction.sayings))
    contrary_rules = [rule for rule in active if rules.is_contrary(rule, best.stance)]
    later = [rule.id for rule in contrary_rules if rules.given_at(rule) > last_said]
    later += [
        other.best.id
        for other in others
        if other.last_said > last_said
        and other.best.score >= cues.STRONG
        and stance.conflict(best.stance, other.best.stance)
    ]
    details = {
        "last_said": last_said[:10],
        "other_wordings": wordings[1 : 1 + _MAX_WORDINGS],
        "related": list(map(brief, ranked.related[:_MAX_WORDINGS])),
        "related_in_all": len(ranked.related),
        "suggested_triggers": scope.infer_commands(best.text),
        "suggested_paths": scope.infer_paths(best.text),
        "contradicts": [rule.id for rule in contrary_rules if rule.id not in later],
        "overruled_by": later,
    }
    return {
        "id": best.id,
        "text": best.text,
        "sessions": instruction.sessions,
        "times": len(instruction.sayings),
        **{key: value for key, value in details.items() if value},
    }


def brief(instruction: Instruction) -> Json:
    """Describe an instruction by what a rule needs to name and quote it."""
    return {"id": instruction.best.id, "text": instruction.best.text}


def sayings_by_id(said: Said) -> dict[str, list[Saying]]:
    """Map the id of each wording to all the sayings of its instruction.

    Any wording's id will do, because a new message may change which of them leads its group.
    """
    groups = group_sayings(said.sayings)
    return {saying.id: group.sayings for group in groups for saying in group.sayings}
