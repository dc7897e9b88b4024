"""The sentences that the user typed, in groups that have nearly the same words."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from pathfinder.core.strings import counted
from pathfinder.memory.grouping.cluster import cluster_id
from pathfinder.memory.instructions import cues, practices, prose
from pathfinder.memory.instructions.messages import Message
from pathfinder.memory.instructions.stance import Stance, agree, stance_of

# Ranking takes about a millisecond a sentence. The second limit keeps one conversation from using them all.
MAX_SAYINGS = 10_000
MAX_IN_CONVERSATION = 2_000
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
    def practice(self) -> str:
        return practices.practice_of(self.text)

    @property
    def asks_for_a_practice(self) -> bool:
        return bool(self.practice) and (self.score >= cues.STRONG or cues.is_request(self.text))

    @cached_property
    def id(self) -> str:
        """A hash of the sentence's terms, by which lessons and rejections name it without quoting it."""
        wanted, forbidden = sorted(self.stance.wanted), sorted(self.stance.forbidden)
        return cluster_id("instruction", " ".join(wanted), " ".join(forbidden))


@dataclass(frozen=True, eq=False)
class Instruction:
    """The sayings that give one instruction. The first is the one that sounds most like a rule."""

    sayings: list[Saying]

    @property
    def best(self) -> Saying:
        return self.sayings[0]

    @property
    def session_ids(self) -> set[str]:
        return {saying.session for saying in self.sayings}

    @property
    def sessions(self) -> int:
        """The number of conversations in which it was said."""
        return len(self.session_ids)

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


def latest_sayings(messages: list[Message]) -> tuple[list[Saying], list[str]]:
    """Return the sayings of as many of the latest messages as the limits allow, and what was passed over.

    Both the messages and the sayings are oldest first.
    """
    by_message = []
    counts: Counter[str] = Counter()
    total = 0
    problems: dict[str, str] = {}
    for position, message in enumerate(reversed(messages)):
        if total >= MAX_SAYINGS:
            problems[""] = (
                f"Only your latest {MAX_SAYINGS:,} sentences were read for instructions, and not "
                f"{counted(len(messages) - position, 'earlier message')}, "
                f"up to {message.timestamp[:10] or 'an unknown date'}."
            )
            break
        if counts[message.session] >= MAX_IN_CONVERSATION:
            problems[message.session] = (
                f"Conversation {message.session}: only your last {MAX_IN_CONVERSATION:,} sentences "
                "were read for instructions."
            )
            continue
        sayings = sayings_in([message])
        by_message.append(sayings)
        counts[message.session] += len(sayings)
        total += len(sayings)
    return [saying for sayings in reversed(by_message) for saying in sayings], list(problems.values())


def _context_score(message: Message) -> float:
    return _INTERRUPTION_WEIGHT * message.interrupts - (len(message.text) > _LONG_MESSAGE)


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
