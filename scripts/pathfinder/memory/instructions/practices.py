"""The ways of working that people ask for again and again, on any project and in many wordings.

"Did you write a test?" and "tests, please" share almost no words, and neither sounds like a rule. That
both are about one practice is what shows the rule behind them. To add a practice, add a line to the table.
"""

import re
from functools import cache

_TEST = r"\b(?:tests?|testing|specs?|testes?|pruebas?)\b|тест|테스트|テスト|测试|測試"
_COMMIT = r"(?<![\w-])commit|коммит|커밋|コミット|提交"
_PULL_REQUEST = r"\b(?:prs?|mrs?|(?:pull|merge) requests?)(?![a-z])|풀 ?리퀘|プルリク"
_COMMENT = r"\b(?:comment|koment|kommentar|comentári|comentari)|коммент|코멘트|댓글|주석|コメント|评论|注释"
_ADD = (
    r"\b(?:add|writ|wrote|creat|includ|schreib|hinzu|ajout|écri|añad|agreg|escrib|escrev|adicion)"
    r"|добав|напиш|추가|작성|追加|書|添加|写|加上"
)
_RUN = r"\b(?:run|ran\b|execut|ausführ|lauf|lance|ejecut|rod[ae]\b)|запус|실행|돌려|実行|运行|跑"
_UPDATE = r"\b(?:updat|aktualisier|à jour|actualiz|atualiz)|обнов|업데이트|갱신|更新"
_FIRST = r"\b(?:first|zuerst|d['’]abord|primero|primeiro)\b|сначала|먼저|先"
_DUPLICATE = r"\b(?:dupli[ckzq]|redundan|doppelt)|дубл|중복|重複|重复"
_MESSAGE = r"\b(?:messages?|nachricht|mensaje|mensagem)|сообщени|메시지|メッセージ|信息"
_ISSUE = r"\b(?:jira|ticket|(?:an?|new|linear|github|gitlab) (?:issue|bug))\b|이슈|チケット"
_DOCS = r"\b(?:docs?\b|do[ck]ument|readme|changelog)|документ|문서|ドキュメント|文档"
_DISCUSS = r"\b(?:discuss|talk|ask me|check with me|besprech)|обсуд|상의|논의|相談|讨论"

# A sentence is about a practice if it has all the patterns of one of its lines. The first such line wins.
_PRACTICES = (
    ("tests first", r"\btdd\b|\btest[- ]driven"),
    ("tests first", _TEST, _ADD, rf"{_FIRST}|\bfailing test|\b(?:should|that) fails?\b"),
    ("useful tests", _TEST, rf"{_DUPLICATE}|\b(?:useful|meaningful|pointless|trivial)"),
    ("mocks", r"\bmock|모킹|モック"),
    ("adding tests", _TEST, rf"{_ADD}|\bcoverage"),
    ("adding tests", r"\b(?:have|there|any|need) (?:\w+ )?tests?\b(?! fail)"),
    ("running tests", _TEST, _RUN),
    ("linting", r"\b(?:lint|(?:go)?fmt\b|formatter|prettier|type-?check)|린트|포매|リント|格式化"),
    ("rewriting history", r"\b(?:amend|squash|force[- ]push)"),
    ("commit messages", _COMMIT, _ADD, _MESSAGE),
    ("commits that work", _COMMIT, r"\b(?:broken|working code|green|compiles?)\b"),
    ("small commits", r"\b(?:separate|individual|small(?:er)?|atomic|own|one|two|three) commits?\b"),
    ("small commits", _COMMIT, r"\b(?:split|chunks|separately)\b|나눠|분리|分け|拆分|分开"),
    ("drafts", _PULL_REQUEST, r"\b(?:draft|entwurf|brouillon|borrador)|초안|ドラフト|草稿"),
    ("describing a change", _PULL_REQUEST, r"\b(?:descri|title|body|beschreibung)|설명|説明|描述"),
    ("answering reviews", _COMMENT, r"\b(?:repl(?:y|ies)|respond|antwort|répond)|ответ|답|返信|回复"),
    ("reading reviews", _COMMENT, rf"{_PULL_REQUEST}|\breview|리뷰|レビュー"),
    ("branches", r"\b(?:new|feature|separate|own|(?:create|cut|make) a) branch|새 브랜치|新分支"),
    ("the issue tracker", _ISSUE, rf"{_ADD}|\b(?:log|file|open)\b"),
    ("the agent's notes", r"\b(?:claude|agents)\.md"),
    ("documentation", _DOCS, _UPDATE),
    ("plans", r"\b(?:the|an?) (?:\w+ )?(?:plan|design doc)\b|계획|計画|计划"),
    ("talking first", _DISCUSS, rf"{_FIRST}|\b(?:wait|before)\b"),
    ("only looking", r"\b(?:don['’]?t|do not|without) (?:\w+ )?(?:chang|edit|fix|touch|modify)\w* any"),
    ("only looking", r"\b(?:don['’]?t|do not|without) (?:\w+ )?any changes"),
    ("delegating", r"\bsub-?agent|서브 ?에이전트|サブエージェント|子代理"),
    ("types", r"\b(?:strong(?:ly)? typ|type[- ](?:safe|hint|annotation))"),
    ("types", "타입 ?힌트|型ヒント|类型注解"),
    ("reuse", rf"{_DUPLICATE}|\b(?:consolidat|existing (?:helper|function|code))|재사용|再利用|复用"),
    ("reuse", r"\bre-?use (?:\w+ ){0,2}(?:code|logic|helper|function|component)"),
    ("dependencies", r"\b(?:librar(?:y|ies)|new dependenc|stdlib|bibliot)|라이브러리|ライブラリ|依赖"),
    ("dead code", r"\b(?:unused|dead code|obsolete|no longer (?:used|needed))|미사용|未使用"),
    ("looking elsewhere", r"\b(?:(?:other|more) places|anywhere else|elsewhere)"),
    ("looking elsewhere", "다른 곳|他の箇所|其他地方"),
    ("abstraction", r"\b(?:abstract(?:ion|ed)|encapsulat|coupl(?:ed|ing))|추상화"),
    ("simplicity", r"\b(?:over-?engineer|overkill|yagni|keep it simple|too complex)"),
    ("constants", r"\b(?:hard-?cod|magic (?:number|string))|하드 ?코딩|ハードコ|硬编码"),
    ("compatibility", r"\bbackwards?[- ]compat|하위 ?호환|後方互換|向后兼容"),
    ("comments", r"\b(?:docstrings?|jsdoc|(?:code|inline|obvious|unnecessary) comments)|주석|注释"),
    ("spelling", r"\b(?:spelling|(?:us|uk|british|american) english)|맞춤법"),
    ("emoji", r"\bemojis?\b|이모지|絵文字|表情符号"),
    ("brevity", r"\b(?:be (?:more )?(?:brief|concise)|too (?:verbose|wordy)|shorter answer)|간결|簡潔|简洁"),
)


def practice_of(sentence: str) -> str:
    """Return the name of the practice that a sentence is about, or ""."""
    lowered = sentence.casefold()
    for name, patterns in _compiled():
        if all(pattern.search(lowered) for pattern in patterns):
            return name
    return ""


@cache
def _compiled() -> list[tuple[str, list[re.Pattern[str]]]]:
    return [(name, list(map(re.compile, patterns))) for name, *patterns in _PRACTICES]
