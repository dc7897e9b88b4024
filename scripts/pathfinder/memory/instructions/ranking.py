"""Group the user's sentences that say the same, and rank the groups by how likely each is to be a rule."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from pathfinder.memory.grouping.cluster import cluster_id
from pathfinder.memory.instructions import cues, prose
from pathfinder.memory.instructions.messages import Message
from pathfinder.memory.instructions.stance import Stance, agree, content_terms, stance_of

_MIN_SCORE = 1.5
_REPEAT_WEIGHT = 2.0
_ECHO_WEIGHT = 0.75
_MAX_ECHO = 4
_LONG_MESSAGE = 400
_INTERRUPTION_WEIGHT = 1.0
# A sentence is compared with this many groups for each of its terms, which keeps the work linear.
_MAX_COMPARED = 50


@dataclass(frozen=True, eq=False)
class Saying:
    """One sentence that the user typed, without its secrets."""

    text: str
    session: str
    timestamp: str
    # What its message adds to its score: an interruption corrects, and a long message specifies one task.
    context: float = 0.0

    @cached_property
    def stance(self) -> Stance:
        return stance_of(self.text)

    @cached_property
    def score(self) -> float:
        return cues.rule_score(self.text) + self.context

    @cached_property
    def phrases(self) -> list[tuple[str, str]]:
        return list(pairwise(content_terms(self.text)))

    @cached_property
    def id(self) -> str:
        """A hash of the sentence's terms, by which lessons and rejections name it without quoting it."""
        wanted, forbidden = sorted(self.stance.wanted), sorted(self.stance.forbidden)
        return cluster_id("instruction", " ".join(wanted), " ".join(forbidden))


@dataclass(frozen=True)
class Instruction:
    """The sayings that give one instruction. The first is the one that sounds most like a rule."""

    sayings: list[Saying]

    @property
    def best(self) -> Saying:
        return self.sayings[0]

    @property
    def sessions(self) -> int:
        """The number of conversations in which it was said."""
        return len({saying.session for saying in self.sayings})

    @property
    def last_said(self) -> str:
        return max(saying.timestamp for saying in self.sayings)


def sayings_in(messages: list[Message]) -> list[Saying]:
    """Return the sentences that the user typed, leaving out those with no content, such as "yes please"."""
    sayings = [
        Saying(sentence, message.session, message.timestamp, _context_score(message))
        for message in messages
        for sentence in dict.fromkeys(prose.typed_sentences(message.text))
    ]
    return [saying for saying in sayings if not all(map(str.isdigit, saying.stance.terms))]


def _context_score(message: Message) -> float:
    return _INTERRUPTION_WEIGHT * message.interrupts - (len(message.text) > _LONG_MESSAGE)


def find_instructions(sayings: list[Saying]) -> list[Instruction]:
    """Group sayings, and return the groups that sound like rules or were repeated, the likeliest first."""
    echoes = _sessions_by_phrase(sayings)
    groups = sorted(group_sayings(sayings), key=lambda group: (_score(group), group.last_said), reverse=True)
    scored = []
    for group in groups:
        # A phrase that keeps coming up in other words lifts only its best group, or one topic fills the page.
        echo = max((len(echoes.pop(phrase, ())) for phrase in group.best.phrases), default=0)
        scored.append((_score(group) + _ECHO_WEIGHT * math.log2(min(max(echo, 1), _MAX_ECHO)), group))
    scored.sort(key=lambda pair: pair[0], reverse=True)
    return [group for score, group in scored if score >= _MIN_SCORE]


def group_sayings(sayings: list[Saying]) -> list[Instruction]:
    """Put each saying with the first one that it agrees with, starting from the best wordings."""
    groups: list[Instruction] = []
    by_term: dict[str, list[int]] = defaultdict(list)
    by_id: dict[str, Instruction] = {}
    for saying in sorted(sayings, key=lambda saying: -saying.score):
        group = by_id.get(saying.id)
        if group is None:
            near = {index for term in saying.stance.terms for index in by_term[term][:_MAX_COMPARED]}
            agreeing = (groups[at] for at in sorted(near) if agree(groups[at].best.stance, saying.stance))
            group = next(agreeing, None)
        if group is None:
            group = Instruction([])
            for term in saying.stance.terms:
                by_term[term].append(len(groups))
            groups.append(group)
        group.sayings.append(saying)
        by_id[saying.id] = group
    return groups


def _sessions_by_phrase(sayings: list[Saying]) -> dict[tuple[str, str], set[str]]:
    """Map each pair of adjacent terms to the conversations that have it."""
    sessions = defaultdict(set)
    for saying in sayings:
        for phrase in saying.phrases:
            sessions[phrase].add(saying.session)
    return sessions


def _score(group: Instruction) -> float:
    """Add to the score of a group's best wording how often it was said."""
    # Reports such as "lint fails" are repeated too, so repetition counts for less without a cue.
    weight = _REPEAT_WEIGHT if group.best.score > 0 else _REPEAT_WEIGHT * 0.75
    score = group.best.score + weight * math.log2(group.sessions)
    if len(group.best.stance.terms) == 1 and group.best.score < cues.STRONG:
        score -= _REPEAT_WEIGHT * 2  # a step such as "commit" or "push" is asked for often, and is no rule
    return score
