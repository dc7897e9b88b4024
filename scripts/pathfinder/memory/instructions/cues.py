"""How much a sentence sounds like a rule that outlasts its conversation.

The cues only rank. In a language that has none here, a sentence is still found by being repeated.
"""

import re

STRONG = 2.5
_CLAUSE = r"(?:^|[,;:(–—?.] ?| - |\b(?:and|but|so|also|please|just|then|let['’]?s|can we|can you) )"

_HOLDS_FOR_GOOD = (
    rf"{_CLAUSE}(?:(?:we|you) (?:should |must )?)?(?:always|never)\b(?! called| used)",
    r"\b(?:from now on|going forward|(?:every|each|next) time you|whenever|wherever|as a rule)\b",
    r"\b(?:we|you) (?:should|must|need to|have to) (?:always|never)\b|\bin (?:the )?future,|\bfrom here on",
    r"\b(?:our|the|my|general) (?:\w+ )?(?:rule|policy|principle|directive|convention|preference) is\b",
    r"\b(?:in this (?:repo|project|codebase)|our convention|how many times|i told|i said)",
    "항상|절대|앞으로|반드시|무조건|매번|말했|常に|必ず|絶対|今後|毎回",
    "总是|總是|永远|始终|以后|一律|务必|每次",
    r"\b(?:immer|niemals|nie|ab jetzt|toujours|jamais|désormais|siempre|nunca|sempre|altijd|nooit)\b",
    r"\b(?:ab sofort|jedes mal|dorénavant|à chaque fois|a partir de (?:ahora|agora)|d['’]ora in poi)\b",
    r"\b(?:alltid|aldrig|altid|aldri|vždy|nikdy|mindig|soha|her zaman|завжди|ніколи|впредь|πάντα|ποτέ)\b",
    "हमेशा|कभी (?:नहीं|मत)|دائم|أبدا|أبدًا|همیشه|هرگز|תמיד|לעולם|เสมอ|không bao giờ",
    r"\b(?:zawsze|nigdy|всегда|никогда|selalu|luôn|asla)\b",
)
_REMINDS = (
    rf"{_CLAUSE}(?:remember|make sure|be sure|ensure|stick to)\b",
    "잊지|忘れ|记得|记住",
    r"\b(?:denk dar?an|vergiss nicht|n['’]oublie|recuerda|asegúrate|lembre|ricorda|pamiętaj)",
    r"\b(?:помни|не забуд|не забывай)",
)
_FORBIDS = (
    rf"{_CLAUSE}(?:don['’]?t|do not|avoid|stop \w+ing|no more)\b(?! (?:we|you|i|know|think|have|see)\b)",
    r"\b(?:let['’]?s|can we|please) not\b|\b(?:you|we) (?:should|must)(?:n['’]?t| not)\b",
    r"\b(?:i|we) (?:don['’]?t|do not) (?:want|like|allow)\b",
    "지 ?마|지 ?말|말고|금지|면 안|ないで|禁止|ではなく|じゃなく|不要|不准|不许|别用|別用",
    r"^(?:bitte )?(?:keine?|nicht)\b|\bn(?:['’]|e )\w+ (?:pas|plus)\b",
    r"^(?:no|não|non) (?:uses?|usare|toques|toque|toccare|edites?|modifiques?|hagas|faça)\b",
    r"^не \w+|\bjangan\b|\bđừng\b",
    r"^(?:älä|nie (?:używaj|rób|zmieniaj)|evita|évite|vermeide)\b|ห้าม|อย่า(?!ง)| मत ",
)
_CHOOSES = (
    rf"{_CLAUSE}(?:(?:we|you) (?:should |only )?(?:be )?)?(?:use|prefer|keep(?! going| in mind))\b",
    r"\bshould be using\b|\bi(?:['’]d)? prefer\b",
    r"\b(?:should (?:we|you) be|are you) using (?:your|our|the)\b",
    "대신|사용해|사용하|[을를] 써|使って|请用|改用|使用",
    r"\b(?:benutze|verwende|nutze|utilise[sz]?|usa|utiliza|gebruik|używaj|используй(?:те)?|gunakan)\b",
)
_SETS_AN_ORDER = (
    r"\bbefore (?:you |we )?(?:commit|push|merg|open)|\w first\b|\b(?:each|every) (?:commit|pr)\b",
)
_CONTRASTS = (r"\b(?:instead|rather than|(?:an)?statt|au lieu|en vez|en lugar|вместо)\b|, not \w",)
_ASKS = (r"\b(?:everywhere|(?:you|we) (?:should|must|need to|have to)|please|our|your)\b",)
_CORRECTS = (
    r"^(?:no|nope|wrong|again|nein|non|não|нет)[,.!:]|\byou (?:forgot|keep|didn)|^(?:아니|いや|違う|不对)",
)
# The way of working outlasts a task, unlike the thing that is being built.
_NAMES_A_PRACTICE = (
    r"(?<![\w-])(?:commit|push|amend|rebase|stash|prs?\b|pull request|tests?\b|tdd|lint|fmt|format|review)",
    r"(?<![\w-])(?:plans?\b|issue|ticket|subagent|skill|changelog|docs\b|spelling|check \w+ in\b)",
    "커밋|테스트|コミット|テスト|提交|测试",
)
_IS_FOR_NOW = (r"\b(?:for now|this time|right now|for this|here|yet)\b|\bline \d|#\d|https?://|일단",)
_REPORTS = (
    r"\b(?:(?<!should )fail(?:s|ed|ing|ures?)?|errors?)\b",
    r"\b(?:was|were|i['’]m|i['’]ve|i (?:just|did|got))\b",
)
_WONDERS = (
    r"^(?:q:|question|what|why|how|where|which|when (?:is|do)|is |does |if )",
    r"\bi (?:think|wonder|guess)\b",
)
_IS_A_QUESTION = (r"^(?!(?:\w+, )?(?:can|could|would|should) (?:we|you)).*[?？]\W*$",)
_DESCRIBES = (
    r"^[\"(/]",
    r"^\W*(?:(?:but|and|so|now|also),? )?(?:the|this|that|there|it|its|if|when|for)\b(?! you|.*please)",
)
_POINTS = (r"\b(?:this|that|these|those|it)\b",)

_WEIGHTS = {
    _HOLDS_FOR_GOOD: 4.5,
    _REMINDS: 4.0,
    _FORBIDS: 3.5,
    _CHOOSES: 2.5,
    _SETS_AN_ORDER: 1.5,
    _CONTRASTS: 1.0,
    _ASKS: 1.0,
    _CORRECTS: 1.0,
    _NAMES_A_PRACTICE: 1.0,
    _POINTS: -0.5,
    _IS_A_QUESTION: -1.0,
    _IS_FOR_NOW: -1.5,
    _WONDERS: -1.5,
    _DESCRIBES: -1.5,
    _REPORTS: -2.0,
}
_PATTERNS = [(weight, re.compile("|".join(patterns))) for patterns, weight in _WEIGHTS.items()]
_REQUEST = re.compile(
    r"\b(?:please|let['’]?s|(?:can|could|did) (?:we|you)|(?:we|you) (?:can|could)|should)\b"
    r"|\b(?:i(?:['’]d| would) like|i want)\b"
    rf"|{_CLAUSE}(?:add|write|run|create|make|check|update|reply|use|keep|put|open|remove|don['’]?t)\b"
    r"|\b(?:bitte|por favor|merci de)\b|пожалуйста|줘|세요|하자|ください|して|请"
)
_USUAL_LENGTH = 90
_LENGTH_PER_POINT = 30


def rule_score(sentence: str) -> float:
    """Score a sentence by its cues. From `STRONG` on, it reads as a rule."""
    lowered = sentence.casefold()
    score = sum(weight for weight, pattern in _PATTERNS if pattern.search(lowered))
    return score - max(0, len(sentence) - _USUAL_LENGTH) / _LENGTH_PER_POINT


def is_request(sentence: str) -> bool:
    """Return whether a sentence asks for something, rather than reports or wonders."""
    return bool(_REQUEST.search(sentence.casefold()))
