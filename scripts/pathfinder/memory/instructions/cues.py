"""How much a sentence sounds like a rule that outlasts its conversation.

The cues only rank. In a language that has none here, a sentence is still found by being repeated.
"""

import re

STRONG = 2.5
_CLAUSE_START = r"(?:^|[,;:(–—?.] ?| - |\b(?:and|but|so|also|please|just|then|let['’]?s|can we|can you) )"
# Each entry is a weight and a pattern for a sentence in lower case.
_CUES = (
    # It is said to hold for good.
    (
        4.5,
        rf"{_CLAUSE_START}(?:(?:we|you) (?:should |must )?)?(?:always|never)\b|\bfrom now on\b|\bgoing forward\b"
        r"|\b(?:every|each|next) time you\b|\bwhenever\b|\bwherever\b|\bas a rule\b"
        r"|\bin this (?:repo|project|codebase)|\b(?:our|the) convention\b|\bhow many times\b|\bi (?:told|said)\b"
        r"|항상|절대|앞으로|반드시|무조건|매번|말했|常に|必ず|絶対|今後|毎回|总是|總是|永远|始终|以后|一律|务必|每次"
        r"|\b(?:immer|niemals|nie|ab jetzt|toujours|jamais|désormais|siempre|nunca|sempre|mai|altijd|nooit"
        r"|zawsze|nigdy|всегда|никогда|selalu|luôn|asla)\b",
    ),
    # It forbids.
    (
        3.5,
        rf"{_CLAUSE_START}(?:don['’]?t|do not|avoid|stop \w+ing|no more)\b(?! (?:we|you|i|know|think|have|see)\b)"
        r"|\b(?:let['’]?s|can we|please) not\b|\b(?:you|we) (?:should|must)(?:n['’]?t| not)\b"
        r"|지 ?마|지 ?말|말고|금지|면 안|ないで|禁止|ではなく|じゃなく|不要|不准|不许|别用|別用"
        r"|^(?:bitte )?(?:keine?|nicht)\b|\bn['’]\w+ (?:pas|plus)\b|^ne \w+ pas\b|^(?:no|não|non) \w+(?:es|as|e|re)\b"
        r"|^не \w+|\bjangan\b|\bđừng\b",
    ),
    # It reminds.
    (4.0, rf"{_CLAUSE_START}(?:remember|make sure|be sure|ensure|keep in mind|stick to)\b|잊지|忘れ|记得|记住"),
    # It chooses one way over another.
    (
        2.5,
        rf"{_CLAUSE_START}(?:(?:we|you) (?:should |only )?(?:be )?)?(?:use|using|prefer)\b|\bi(?:['’]d)? prefer\b"
        r"|\b(?:should (?:we|you) be|are you) using (?:your|our|the)\b|대신|사용해|[을를] 써|使って|请用|改用|使用"
        r"|\b(?:benutze|verwende|nutze|utilise[sz]?|usa|utiliza|gebruik|używaj|используй(?:те)?|gunakan)\b",
    ),
    (1.0, r"\binstead\b|\brather than\b|, not \w|\b(?:an)?statt\b|\bau lieu\b|\ben (?:vez|lugar)\b|\bвместо\b"),
    # It says in what order to work, or how widely.
    (1.5, r"\bbefore (?:you |we )?(?:commit|push|merg|open)|\w first\b|\b(?:each|every) (?:commit|pr|change)\b"),
    (1.0, r"\beverywhere\b|\b(?:you|we) (?:should|must|need to|have to)\b|\bplease\b|\bour\b|\byour\b"),
    # It is about the way of working, rather than about what is being built.
    (
        1.0,
        r"(?<![\w-])(?:commit|push|amend|rebase|stash|prs?\b|pull request|tests?\b|tdd|lint|fmt|format|review|plans?\b"
        r"|issue|ticket|subagent|skill|changelog|docs\b|spelling|check \w+ in\b)|커밋|테스트|コミット|テスト|提交|测试",
    ),
    # It corrects.
    (1.0, r"^(?:no|nope|wrong|again|nein|non|não|нет)[,.!:]|\byou (?:forgot|keep|didn)|^(?:아니|いや|違う|不对)"),
    # It is about this moment, or is a question, or describes the product.
    (-1.5, r"\bfor now\b|\bthis time\b|\bright now\b|\bfor this\b|\bhere\b|\byet\b|\bline \d|#\d|https?://|일단"),
    (-1.0, r"^(?!(?:\w+, )?(?:can|could|would|should) (?:we|you)).*[?？]\W*$"),
    (-2.0, r"\b(?:fail(?:s|ed|ing)?|errors?|was|were|i['’]m|i['’]ve|i (?:just|did|got))\b"),
    (-1.5, r"^(?:q:|question|what|why|how|where|which|when (?:is|do)|is |does |if )|\bi (?:think|wonder|guess)\b"),
    (-1.5, r"^\W*(?:(?:but|and|so|now|also),? )?(?:the|this|that|there|it|its|if|when|for)\b(?! (?:you|future))|^[\"(]"),
    (-0.5, r"\b(?:this|that|these|those|it)\b"),
)
_PATTERNS = [(weight, re.compile(pattern)) for weight, pattern in _CUES]
_USUAL_LENGTH = 100
_LENGTH_PER_POINT = 50


def rule_score(sentence: str) -> float:
    """Score a sentence by its cues. From `STRONG` on, it reads as a rule."""
    lowered = sentence.casefold()
    score = sum(weight for weight, pattern in _PATTERNS if pattern.search(lowered))
    return score - max(0, len(sentence) - _USUAL_LENGTH) / _LENGTH_PER_POINT
