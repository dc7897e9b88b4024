"""What a document cites, without fetching or saving anything."""

from pathfinder.research.document_check.preparing import OpenedDocument
from pathfinder.store import Json
from pathfinder.verify.verdicts import SentenceVerdict


def list_citations(document: OpenedDocument) -> Json:
    """Return each statement with the addresses that it cites, and those addresses."""
    statements = []
    for number, each in enumerate(document.cited.statements, 1):
        if each.addresses:
            verdict = SentenceVerdict.UNCHECKED
        elif each.citations:
            verdict = SentenceVerdict.UNREADABLE
        else:
            verdict = SentenceVerdict.UNCITED
        statements.append(
            {
                "id": f"s{number}",
                "text": each.statement.text,
                "row": each.statement.row,
                "column": each.statement.column,
                "sources": each.addresses,
                "verdict": verdict.value,
            }
        )
    return {
        "document": document.address,
        "notices": document.notices,
        "statements": statements,
        "sources": [{"address": address} for address in document.cited.addresses],
    }
