"""Tell the sentences that a user wrote from the logs, code and documents that they pasted among them."""

import re

from pathfinder.memory.capture.observe import scrub
from pathfinder.text import sentences

MAX_SENTENCE_LENGTH = 300
_MAX_TYPED_LINES = 12
_MAX_LINE_LENGTH = 1500
_FENCED = re.compile(r"(```|~~~|\"\"\").*?(?:\1|\Z)", re.S)
_BULLET = re.compile(r"\s{0,3}(?:[-*]|\d{1,2}[.)]|[A-Da-d]\))\s+")
# People who type to an agent seldom open a sentence with a capital.
_LOWER_CASE_START = re.compile(r"(?<=\w\w[.?!])(?<!etc\.)(?<!vs\.) +(?=[a-z])")
_PASTED_LINE = re.compile(
    r"""
    \t | \ {2} | \#{1,6}\  | [>$+|{}\[❯⏺⎿│├└•●✖✕×⨯] | // | --- | === | \*\*[^*]+\*\*:?$  # margins and markup
    | \d{4}-\d\d-\d\d[T\ ]\d | \d\d:\d\d:\d\d                     # a log's time
    | \S+\.\w{1,5}[:(]\d+                                         # a compiler's location
    | (?:\S+\ )?(?:WARN(?:ING)?|ERR(?:OR|!)|INFO|DEBUG|FAIL(?:ED)?|FATAL)\b
    | (?:\S+\ )?(?i:\w*(?:error|warning|exception)|fatal|hint|usage|panic|remote|deprecated):
    | npm\ (?:warn|error|notice) | Traceback\  | (?:Low|Medium|High)\ Severity
    """,
    re.X,
)
_PROMPTS = ("$ ", "❯ ", "% ", "➜ ")
_CODE_MARKS = frozenset("{}[]=<>|;\\")


def typed_sentences(message: str) -> list[str]:
    """Return the sentences of a message that read as the user's own, with secrets removed."""
    lines = _FENCED.sub("\n", scrub(message)).strip().split("\n")
    found = []
    for line in _typed_lines(lines):
        bullet = _BULLET.match(line)
        for part in _LOWER_CASE_START.split(line[bullet.end() :] if bullet else line):
            found += sentences.split(part)
    found = [sentence.removeprefix("- ") for sentence in found]  # a dash between two sentences
    return [sentence for sentence in found if len(sentence) <= MAX_SENTENCE_LENGTH]


def _typed_lines(lines: list[str]) -> list[str]:
    """Return the lines that were typed. Around a paste, only the opening and the closing one can be told."""
    filled = [line for line in lines if line.strip()]
    if len(filled) <= _MAX_TYPED_LINES and not any(map(_is_pasted, filled)):
        return filled
    edges = filled[:1]
    # A document's last paragraph stands apart too, and so does not show that the paste has ended.
    is_document = any(line.startswith("#") for line in filled)
    if len(filled) > 1 and not is_document and _ends_a_paste(lines[-2], lines[-1]):
        edges.append(lines[-1])
    return [line for line in edges if not _is_pasted(line)]


def _ends_a_paste(before: str, line: str) -> bool:
    """Return whether a message's last line stands apart from the paste. Below a prompt, it is output."""
    return not before.strip() or (line[:1].islower() and not before.lstrip().startswith(_PROMPTS))


def _is_pasted(line: str) -> bool:
    """Return whether a line looks like output, code or a document rather than something said."""
    if len(line) > _MAX_LINE_LENGTH or (_PASTED_LINE.match(line) and not _BULLET.match(line)):
        return True
    outside_code = re.sub(r"`[^`]*`|\[REDACTED\]", "", line)
    return sum(character in _CODE_MARKS for character in outside_code) > 2 + len(outside_code) // 40
