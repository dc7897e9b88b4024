"""Rank the user's instructions by their likeness to rules, and keep one subject from filling pages."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass

from pathfinder.memory.instructions import cues, relations
from pathfinder.memory.instructions.sayings import Instruction, Saying, group_sayings
from pathfinder.memory.instructions.stance import STEP_WORDS, is_step
from pathfinder.text.terms import term_set

_MIN_SCORE = 1.5
_REPEAT_WEIGHT = 2.0
_REQUEST_WEIGHT = 0.75
# What a doubling of the conversations adds when they have only related words, by what leads them.
_PRACTICE_WEIGHT, _RULE_WEIGHT, _REMARK_WEIGHT = 2.5, 2.0, 1.0
_MAX_SUPPORT = 8
_FOLLOWER_PENALTY = 2.0
_TASK_WORD_PENALTY = 1.0
_MAX_TASK_WORDS = 3
# A word is the task's if this many instructions of its conversation have it, or of the whole project.
_TASK_WORD_IN_CONVERSATION, _TASK_WORD_IN_PROJECT = 4, 15
_TASK_WORD_SHARE = 1 / 60
# Common whatever is being built.
_WORKING_WORDS = f"{STEP_WORDS} test run check review comment code edit write file lint fmt plan issue first"


@dataclass(frozen=True)
class Ranked:
    """An instruction, with the related ones if it leads them."""

    instruction: Instruction
    related: list[Instruction]


def rank_instructions(sayings: list[Saying], decided: set[str]) -> list[Ranked]:
    """Return the instructions that sound like rules or keep coming up, the likeliest first.

    A practice in `decided` has a rule or was rejected, so its coming up again lifts nothing.
    """
    groups = sorted(group_sayings(sayings), key=lambda group: group.last_said, reverse=True)
    task_words = _task_words(groups)
    merits = {group: _own_score(group) - _task_penalty(group, task_words) for group in groups}
    scored = []
    for family in relations.find_families(merits):
        lead, *related = family
        support = _support(lead, related)
        if lead.best.practice not in decided and _own_score(lead) + support >= _MIN_SCORE:
            scored.append((merits[lead] + support, Ranked(lead, related)))
            family = related
        scored += [(merits[one] - _FOLLOWER_PENALTY, Ranked(one, [])) for one in family if _stands_alone(one)]
    scored.sort(key=lambda pair: pair[0], reverse=True)
    return [ranked for _, ranked in scored]


def _own_score(group: Instruction) -> float:
    """Add to the score of a group's best wording how often it was said."""
    best = group.best
    if _is_routine(best):
        return min(best.score, 0.0)
    # Reports such as "lint fails" are repeated too, so repetition counts for less without a cue.
    weight = _REPEAT_WEIGHT if best.score > 0 else _REPEAT_WEIGHT * 0.75
    return best.score + weight * math.log2(group.sessions) + _REQUEST_WEIGHT * best.asks_for_a_practice


def _stands_alone(group: Instruction) -> bool:
    """Return whether an instruction may be a rule of its own, and not just another's related one."""
    return (group.best.score >= cues.STRONG or group.sessions > 1) and _own_score(group) >= _MIN_SCORE


def _is_routine(saying: Saying) -> bool:
    """Return whether a saying is one word or an everyday step, which is no rule however often it is said."""
    is_bare = len(saying.stance.terms) == 1 and not saying.practice
    return saying.score < cues.STRONG and (is_bare or is_step(saying.stance))


def _support(lead: Instruction, related: list[Instruction]) -> float:
    """Return what an instruction gains from being said in other words, in other conversations."""
    sessions = len(lead.session_ids.union(*(other.session_ids for other in related)))
    doublings = math.log2(max(min(sessions, _MAX_SUPPORT) / lead.sessions, 1))
    if lead.best.asks_for_a_practice:
        return doublings * _PRACTICE_WEIGHT
    if lead.best.score >= cues.STRONG:
        return doublings * _RULE_WEIGHT
    return 0.0 if _is_routine(lead.best) else doublings * _REMARK_WEIGHT


def _task_words(groups: list[Instruction]) -> dict[str, set[str]]:
    """Map each conversation to the words for what was being built in it. A rule is mostly an aside."""
    in_project: Counter[str] = Counter()
    in_session: dict[str, Counter[str]] = defaultdict(Counter)
    for group in groups:
        terms = group.best.stance.terms - term_set(_WORKING_WORDS)
        in_project.update(terms)
        in_session[group.best.session].update(terms)
    usual = max(_TASK_WORD_IN_PROJECT, len(groups) * _TASK_WORD_SHARE)
    everywhere = {term for term, count in in_project.items() if count >= usual}
    return {
        session: everywhere | {term for term, count in counts.items() if count >= _TASK_WORD_IN_CONVERSATION}
        for session, counts in in_session.items()
    }


def _task_penalty(group: Instruction, task_words: dict[str, set[str]]) -> float:
    found = group.best.stance.terms & task_words[group.best.session]
    return _TASK_WORD_PENALTY * min(len(found), _MAX_TASK_WORDS)
