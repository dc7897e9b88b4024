"""Shortening a quotation for a footnote. The ledger and the page keep it whole."""

import re
from collections.abc import Sequence

from pathfinder.core.strings import one_line
from pathfinder.research.report.models import QuoteRow
from pathfinder.text import sentences
from pathfinder.text.terms import term_set

# A shorter quotation stays whole: a paraphrase shares few words with the very sentence that it rests on.
_LONG = 1000
# Fewer characters than this are not worth leaving out between two picks.
_SHORTEST_GAP = 30
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_SENTENCE_ENDS = (".", "!", "?", "。")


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


def picked_words(quote: QuoteRow, picks: Sequence[str]) -> str:
    """Return the auditor's picks from a quotation and its setting, or "" if none of them is from here.

    They come in the source's order, with "…" where a sentence is cut.
    """
    setting = one_line(f"{quote['before']} {quote['sentence']} {quote['after']}")
    spans: list[list[int]] = []
    for start, end in sorted((setting.find(words), setting.find(words) + len(words)) for words in picks):
        if start < 0:
            continue
        if spans and start <= spans[-1][1] + _SHORTEST_GAP:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    if not spans:
        return ""
    shown = " … ".join(setting[start:end] for start, end in spans)
    before, after = setting[: spans[0][0]].rstrip(), setting[spans[-1][1] :]
    if after[:1] == "." and after[1:2] in ("", " "):
        shown, after = f"{shown}.", ""
    starts_sentence = before.endswith((*_SENTENCE_ENDS, "•")) or before in ("", one_line(quote["before"]))
    opening = "" if starts_sentence else "… "
    ends_sentence = shown.endswith(_SENTENCE_ENDS) or after.lstrip()[:1] in ("", "•")
    closing = "" if ends_sentence else " …"
    return opening + shown + closing


def adds_a_number(text: str, citing: str, picks: Sequence[str]) -> bool:
    """Tell whether a text has a number of the citing words that the auditor's picks do not show."""
    unshown = set(_NUMBER.findall(citing)) - set(_NUMBER.findall(" ".join(picks)))
    return not unshown.isdisjoint(_NUMBER.findall(text))


def cited_rows(quotation: str, citing: str, picks: Sequence[str]) -> list[str]:
    """Split a quotation from a table into rows, and keep those that the auditor picked words from.

    With no picks, a long one keeps the rows that the citing words name.
    """
    rows = quotation.splitlines()
    picked = [row for row in rows if any(words in one_line(row) or one_line(row) in words for words in picks)]
    if picked:
        return [row for row in rows if row in picked or adds_a_number(row, citing, picks)]
    if len(quotation) <= _LONG:
        return rows
    wanted_terms = term_set(citing)
    return [row for row in rows if wanted_terms & term_set(row)] or rows
