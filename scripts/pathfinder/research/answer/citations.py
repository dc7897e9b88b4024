"""How an answer cites claims, and which claims each of its statements rests on."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from pathfinder.research.ledger.ledger import Ledger
from pathfinder.verify.statements import Statement, StatementKind, split_statements

# `[claim_3]`, or several in one pair of brackets.
CITATION = re.compile(r"\[\s*claim_\d+(?:\s*[,;]\s*claim_\d+)*\s*\]")
BRACKETS = re.compile(r"\[[^\[\]\n]*\]")
CLAIM_ID = re.compile(r"(?<![A-Za-z0-9_])claim_\d+")
_TRAILING_CITATIONS = re.compile(rf"(?:\s*{CITATION.pattern})+[.。]?")


def cited_claims(text: str) -> list[str]:
    """Return the ids of the claims that the text names in brackets, in order."""
    return [name for group in BRACKETS.findall(text) for name in CLAIM_ID.findall(group)]


def current_claims(ledger: Ledger, text: str) -> list[str]:
    """Return the ids of the current claims that a text cites, following merges and splits."""
    return [current for name in cited_claims(text) for current in ledger.resolve(name)]


@lru_cache(maxsize=4)  # one step asks for the same answer many times
def split_answer(answer: str) -> Sequence[Statement]:
    """Split an answer into statements. A citation after a full stop belongs to the sentence before it."""
    return tuple(split_statements(answer, trailing=_TRAILING_CITATIONS))


def claims_behind(ledger: Ledger, statements: Sequence[Statement]) -> list[list[str]]:
    """Return, for each statement, the current claims that it cites or that are cited beside it."""
    cited = [current_claims(ledger, statement.text) for statement in statements]
    by_block: dict[int, list[str]] = defaultdict(list)
    by_column: dict[tuple[str, str], list[str]] = defaultdict(list)
    for statement, claims in zip(statements, cited, strict=True):
        by_block[statement.block] += claims
        by_column[statement.heading, statement.column] += claims
    behind = []
    for statement, claims in zip(statements, cited, strict=True):
        if claims:
            behind.append(claims)
        elif statement.kind is StatementKind.HEADING:
            behind.append(by_block[statement.block + 1])
        elif statement.kind is StatementKind.HEADER_CELL:
            behind.append(by_block[statement.block] + by_column[statement.heading, statement.text])
        else:
            beside = statement.lead_in + statement.column
            behind.append(by_block[statement.block] + current_claims(ledger, beside))
    return [list(dict.fromkeys(claims)) for claims in behind]
