"""Shortening a long quotation for a footnote. The ledger and the page keep it whole."""

from pathfinder.text import sentences
from pathfinder.text.terms import term_set

# A shorter quotation stays whole: a paraphrase shares few words with the very sentence that it rests on.
_LONG = 1000


def excerpt(quotation: str, citing: str) -> str:
    """Return the sentences of a quotation that bear on the words that cite it, with "…" for the rest.

    No sentence is cut. The closest is kept, and so is each that adds a cited number or three cited terms.
    """
    parts = sentences.split(quotation)
    if len(quotation) <= _LONG or len(parts) < 2:
        return quotation
    from pathfinder.verify.numbers import find_numbers  # slow to import, and most quotations are short

    wanted_terms, wanted_numbers = set(term_set(citing)), set(find_numbers(citing))
    if not wanted_terms & term_set(quotation):
        return quotation  # the answer is in another language, so nothing tells the sentences apart
    kept: set[int] = set()
    for position in sorted(range(len(parts)), key=lambda n: -len(wanted_terms & term_set(parts[n]))):
        terms, numbers = term_set(parts[position]), find_numbers(parts[position])
        if not kept or wanted_numbers.intersection(numbers) or len(wanted_terms & terms) >= 3:
            kept.add(position)
            wanted_terms -= terms
            wanted_numbers.difference_update(numbers)
    shown: list[str] = []
    for position, part in enumerate(parts):
        if position in kept:
            shown.append(part)
        elif shown[-1:] != ["…"]:
            shown.append("…")
    return " ".join(shown)


def cited_rows(quotation: str, citing: str) -> list[str]:
    """Split a quotation from a table into rows. Of a long one, keep the rows that the citing words name."""
    rows = quotation.splitlines()
    if len(quotation) <= _LONG:
        return rows
    wanted_terms = term_set(citing)
    return [row for row in rows if wanted_terms & term_set(row)] or rows
