"""What the wording of a sentence tells: doubt, a search that found nothing, or the writer's own view."""

import re

_DOUBT = re.compile(
    r"\b(?:refut|rebut|unverif|unconfirm|unsupport|unproven|unfounded|unsubstantiat|uncorroborat|disput|"
    r"contradict|contested|alleg|debunk|disprov|discredit|retract|doubt(?!less)|purported|supposedly|"
    r"(?:false(?:ly)?|wrong(?:ly)?|untrue|incorrect(?:ly)?|mistaken(?:ly)?|myth)\b(?![ -](?:posit|"
    r"negat|alarm))|"
    r"no (?:\w+ )?(?:evidence|support|proof|basis)\b)|"
    r"(?:not|n't|n’t|never) (?:be |been )?(?:verif|confirm|support|check|hold|true|prove|borne out)|"
    r"반박|미확인|확인(?:되지|하지|할 수 없)|검증되지|근거가 없|사실이 아니|未確認|反証|未经证实|驳",
    re.IGNORECASE,
)
# "No one disputes" and "has never been refuted" say the opposite of their last word.
_DENIAL_BEFORE = re.compile(
    r"(?i)(?:\b(?:not|never|no|nobody|none|nothing|cannot|beyond|without|hardly|little|few|impossible to|"
    r"hard to|far from|yet to)|n['’]t)"
    r"(?: (?:an?|any|all|be|been|being|one|can|could|has|have|would|ever|yet|in|longer|serious\w*|real\w*|"
    r"reasonabl\w+|stud\w+|sources?|evidence|experts?)){0,3} \Z"
)
_DENIAL_AFTER = re.compile(r"\S{0,2} ?(?:수 없|여지가 없|지 않|적이? 없)")
_SOURCES = (
    r"(?:sources?|evidence|corpus|documents?|pages?|literature|material|research|search(?:es)?|report|"
    r"stud(?:y|ies)|benchmarks?|measurements?|data|figures?|information)"
)
_NOT_FOUND = re.compile(
    rf"^\W*(?:no|none of the|neither|nothing in the) (?:\w+ )?(?:sources?|evidence|corpus|documents?)\b|"
    r"^\W*(?:not (?:found|examined|covered|known)[\w ]{0,30}|unknowns?|missing|open questions?)\W*:|"
    rf"^\W*(?:no|nothing|none|neither)\b[^;]*\b(?:was|were|could be|been) (?:found|located|identified)\b|"
    rf"\bno (?:\w+ )?{_SOURCES} (?:was |were )?found\b|^\W*(?:not|none) found\b|"
    rf"\b(?:I|we|(?:this|the|our|my) {_SOURCES}) (?:also )?(?:found|turned up) (?:no|none|nothing|neither)\b|"
    r"\b(?:I|we) (?:did|could|have)(?: not|n['’]t) (?:find|found|see|examine|check|verify|confirm|test)|"
    r"\b(?:this|the|our|my) (?:research|search) (?:did|could|does) not\b|"
    r"\b(?:the|these|our|my) (?:\w+ )?(?:sources|evidence|corpus|documents)(?: \w+){0,2} "
    r"(?:(?:do|does|did)(?: not|n['’]t) (?:say|cover|give|include|contain|address|measure|mention|"
    r"state|show)|"
    r"(?:say|give|contain|include|ha[sv]|hold|offer)e?s? (?:no|nothing)\b|lacks?\b|(?:is|are) silent)|"
    r"\b(?:was|were|is|are) not (?:examined|explored|researched|found|covered)"
    r"(?: here| (?:in|by) (?:the|this|any) (?:\w+ )?\w+)?\W*$|"
    r"\bnot (?:in|among) (?:the|these|our|my) (?:\w+ )?(?:sources|documents)\b|"
    r"\b(?:remains?|is|are) (?:unknown|unanswered)\W*$|(?:찾지|조사하지|탐색하지) (?:못했|않았)",
    re.IGNORECASE,
)
_OWN_VIEW = re.compile(
    r"\bI(?:['’]d| would| (?:\w+ly )?(?:assume|estimate|expect|infer|judge|suggest|recommend|"
    r"calculate|reckon))\b|"
    r"(?i:\b(?:my|our) (?:own |rough )?(?:estimat|assum|inference|reasoning|judg|assessment|"
    r"arithmetic|calculat|"
    r"illustration|view|advice|suggest|recommend|rule of thumb|background|threshold)|"
    r"\b(?:assum(?:e|ing)|suppos(?:e|ing)|hypothetical\w*|illustrative)\b)|가정하|제 (?:추정|판단|계산)"
)
_ASSUMPTION = re.compile(
    r"(?i)(?:\b(?:assum(?:e|ed|ing)|suppos(?:e|ing)|imagine|if (?:you|your|we)|(?:for|with|at|on) your)\b|"
    r"(?:^|[,(] ?)say\b,?)(?:(?![,;:] |\bthen\b).)*\Z",
    re.DOTALL,
)
_ASSUMPTION_AFTER = re.compile(r"[^,.]{0,30}가정")


def expresses_doubt(sentence: str, statement: str = "") -> bool:
    """Tell whether a sentence casts doubt on a statement. The statement's own words don't count."""
    for match in _DOUBT.finditer(sentence):
        is_denied = _DENIAL_BEFORE.search(sentence, 0, match.start()) or _DENIAL_AFTER.match(
            sentence, match.end()
        )
        if not is_denied and match[0].lower() not in statement.lower():
            return True
    return _denies(sentence, statement)


def _denies(sentence: str, statement: str) -> bool:
    """Tell whether a sentence negates a word that the statement affirms, as `does not cure` does `cures`."""
    negated = re.compile(r"(?i)(?:\bnot|n['’]t|\bnever|\bcannot) (?!only|just)(?:an? |the )?(\w{3,4})")
    beginnings = {word[:4] for word in re.findall(r"\w+", statement.lower())}
    affirmed = beginnings - set(negated.findall(statement.lower()))
    return not affirmed.isdisjoint(negated.findall(sentence.lower()))


def says_not_found(sentence: str) -> bool:
    """Tell whether a sentence says what the research did not find."""
    return bool(_NOT_FOUND.search(sentence))


def is_own_view(sentence: str) -> bool:
    """Tell whether a sentence is worded as the writer's own estimate, assumption or advice."""
    return bool(_OWN_VIEW.search(sentence))


def assumes(sentence: str, offset: int) -> bool:
    """Tell whether the words at this offset stand in a clause that assumes them, as in `if you run 16`."""
    return bool(_ASSUMPTION.search(sentence, 0, offset) or _ASSUMPTION_AFTER.match(sentence, offset))
