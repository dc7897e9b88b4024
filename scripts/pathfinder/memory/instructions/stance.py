"""What a sentence asks for and what it forbids, so that two can be found to agree or to conflict."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from pathfinder.text.negation import CHINESE_NEGATION, KOREAN_NEGATION, NEGATORS
from pathfinder.text.terms import term_set, terms

# Programs that do one job, so that asking for one rules out the others. The first is the usual choice.
RIVALS = (("npm", "pnpm", "yarn", "bun"), ("pip", "uv", "poetry", "pipenv"), ("docker", "podman"))
_ADDRESS = re.compile(r"https?://\S+")
_OPENING_NO = re.compile(r"^\W*(?:no+|nope|nein|non|não|нет|아니[야요]?|いや|不对|不)\s*[,.!:、，-]+")
_CLAUSE_END = re.compile(
    r"[,;!?，、。；]|[.:](?:\s|$)| [-–—] |\b(?:but|because|since|so|sondern|mais|sino)\b"
    r"|(?<=말고)|(?<=대신)|(?<=ではなく)|(?<=じゃなく)|(?=\b(?:before|after|unless|until)\b)"
)
_FORBIDS_WHAT_FOLLOWS = re.compile(
    rf"(?<![\w-])(?:{NEGATORS}|don['’]?t|\w+n['’]t|avoid|stop|instead of|rather than|(?:an)?statt|au lieu d"
    rf"|en (?:vez|lugar) de|вместо|jangan)(?![\w-])|\bn['’]|{CHINESE_NEGATION}"
)
_FORBIDS_ITS_CLAUSE = re.compile(
    rf"{KOREAN_NEGATION}|지 ?[마말]|말고|대신|금지|ないで|ではなく|じゃなく|禁止$"
)
_NOT_FORBIDDING = re.compile(r"(?:don['’]?t|do not|never) forget|잊지 ?[마말]\w*|忘れないで")
_PARTICLES = tuple("은는을를이가도에はをがにも")
_MAX_SWAPPED = 3
_MAX_SHORT = 3
# By their stems, the verbs that mean the same in an instruction.
_SYNONYMS = {"touch": "edit", "modifi": "edit", "chang": "edit", "creat": "add", "execut": "run"}
# Asked for in every conversation, each time for that moment only.
STEP_WORDS = "commit push pull merge rebase force pr add open branch main conflict option 커밋 푸시"
_FILLER_WORDS = """please pls let lets ok okay yes yeah yep no not never don dont t ll d m re ve just also too
    again always remember make sure use using used prefer instead rather want like need must now here all any
    some me my us them one go ahead hmm oh ah thanks thank well really actually maybe still only ever told
    said get got about up out more other same way thing stop avoid every time project repo cool great good
    sorry wait fix continue keep going done sounds looks lgtm right hi hello try bitte immer nicht nie
    toujours jamais pas siempre nunca der die das und le la les de el en que не и всегда 항상 절대 앞으로
    사용해 써줘 해줘 주세요 말고 대신 하지 마세요 계속 진행 아니
    anything switch back anymore longer mind forward"""


@dataclass(frozen=True)
class Stance:
    """The search terms of what a sentence asks for, and of what it forbids."""

    wanted: frozenset[str]
    forbidden: frozenset[str]

    @cached_property
    def terms(self) -> frozenset[str]:
        return self.wanted | self.forbidden


def split_by_stance(sentence: str) -> tuple[list[str], list[str]]:
    """Split a sentence into the parts that ask for something and those that forbid something."""
    # Lower-casing first would lose the spelling of paths.
    lowered = "".join(character.lower()[0] for character in sentence)
    opening = _OPENING_NO.match(lowered)
    start = opening.end() if opening else 0
    wanted, forbidden = [], []
    ends = [match.span() for match in _CLAUSE_END.finditer(lowered, start)]
    for end, next_start in [*ends, (len(sentence), 0)]:
        clause = lowered[start:end]
        negator = _FORBIDS_WHAT_FOLLOWS.search(clause)
        if _NOT_FORBIDDING.search(clause):
            boundary = end
        elif _FORBIDS_ITS_CLAUSE.search(clause):
            boundary = start
        else:
            boundary = start + negator.start() if negator else end
        wanted.append(sentence[start:boundary])
        forbidden.append(sentence[boundary:end])
        start = next_start
    return wanted, forbidden


@lru_cache(maxsize=1 << 16)
def stance_of(sentence: str) -> Stance:
    """Return what a sentence asks for and forbids. A term that stands on both sides counts as asked for."""
    wanted, forbidden = (
        frozenset(_content_terms(" ".join(parts))) for parts in split_by_stance(_ADDRESS.sub("", sentence))
    )
    return Stance(wanted, forbidden - wanted)


def _content_terms(text: str) -> list[str]:
    """Return a text's search terms in order, without those that any instruction might have."""
    fillers = term_set(_FILLER_WORDS)
    return [_SYNONYMS.get(term, term) for term in terms(text) if term not in fillers]


def agree(one: Stance, other: Stance) -> bool:
    """Return whether two sentences give the same instruction, perhaps one of them with more words."""
    shared = len(one.terms & other.terms)
    if shared == 0 or (shared == 1 and max(len(one.terms), len(other.terms)) > _MAX_SHORT):
        return False  # as most pairs do, before the slower tests
    if _opposed_terms(one, other):
        return False
    shorter, longer = sorted([len(one.terms), len(other.terms)])
    if set(filter(str.isdigit, one.terms)) != set(filter(str.isdigit, other.terms)):
        return False  # "use port 80" is not "use port 81"
    if shared == 1:
        return longer == 1 or _names_one_program(one, other)
    if len(one.forbidden) > 1 and one.forbidden == other.forbidden:
        return True  # whatever reasons they give
    if is_step(one) != is_step(other):
        return False  # "push and open a PR" is not "push and open a draft PR"
    if _has_own_word(one, other) and _has_own_word(other, one) and longer - shared <= _MAX_SWAPPED:
        return False  # "write it in English" is not "write it in Korean"
    return (shared / shorter >= 0.75 and shared / longer >= 0.5) or (shared >= 3 and shared == shorter)


def is_step(stance: Stance) -> bool:
    """Return whether a sentence only asks for an everyday step, such as "commit and push"."""
    return not stance.forbidden and all(map(str.isdigit, stance.wanted - term_set(STEP_WORDS)))


def conflict(one: Stance, other: Stance) -> bool:
    """Return whether one sentence forbids what the other asks for, and they are otherwise about the same."""
    if not _opposed_terms(one, other):
        return False
    programs = frozenset().union(*map(_rival_terms, RIVALS))
    rest, other_rest = one.terms - other.terms - programs, other.terms - one.terms - programs
    # A word that only one of them has may be a condition, under which both can hold.
    if one.wanted & other.forbidden and one.forbidden & other.wanted:
        return not (rest and other_rest)
    return not (rest or other_rest)


def _has_own_word(one: Stance, other: Stance) -> bool:
    """Return whether a sentence has a term that the other lacks, and not just for another particle."""
    return any(not term.endswith(_PARTICLES) for term in one.terms - other.terms)


def _opposed_terms(one: Stance, other: Stance) -> frozenset[str]:
    """Return the terms that one sentence asks for and the other forbids, or replaces with a rival."""
    opposed = one.wanted & other.forbidden | one.forbidden & other.wanted
    for rivals in map(_rival_terms, RIVALS):
        chosen, other_chosen = one.wanted & rivals, other.wanted & rivals
        if chosen and other_chosen and chosen.isdisjoint(other_chosen):
            opposed |= (one.terms | other.terms) & rivals
    return opposed


def _names_one_program(one: Stance, other: Stance) -> bool:
    """Return whether two sentences both ask for the same one of some rival programs."""
    return any(one.wanted & other.wanted & _rival_terms(rivals) for rivals in RIVALS)


def _rival_terms(rivals: tuple[str, ...]) -> frozenset[str]:
    return term_set(" ".join(rivals))
