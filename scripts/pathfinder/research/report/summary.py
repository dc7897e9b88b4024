"""`summary.md`, the map of what is known; and the status block that ends an iteration."""

import re
from collections import Counter
from collections.abc import Sequence

from pathfinder.core.strings import clip, markdown_text, one_line
from pathfinder.research.ledger import agenda, sections
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Hole
from pathfinder.research.ledger.scoring import BANDS
from pathfinder.text.labels import labels

MAX_LINES = 200
_PENDING, _GAPS = 5, 15
_RULE = "━" * 40
_GENERATED_LINE = r"\| (ID|claim_\d+|…) \||\|-|- (hole_\d+|…)[ :]"
_FOOTER = r"(?m)^---\niteration: \d+ \|.*\n?"
_QUESTION = "\0question\0"


def text(ledger: Ledger, earlier: str) -> str:
    """Return the text of `summary.md`, keeping whatever people added to the `earlier` one."""
    label = labels(ledger.language)
    question = _verbatim(ledger.question)
    # The question may hold headings of its own, so it is out of the way while sections are found.
    opening = f"## {label['question']}\n"
    if opening + question in earlier:
        body = re.sub(_FOOTER, "", earlier.replace(opening + question, opening + _QUESTION, 1))
    else:
        title = f"# {label['research']}: {markdown_text(clip(ledger.question, 80))}\n"
        body = re.sub(_FOOTER, "", earlier.replace(question, "") if question[0] == "`" else earlier) or title
        names = [label["question"], "Question", "질문"]
        body = sections.update(body, names, [_QUESTION], re.escape(ledger.question) + "$")
    body = sections.update(body, ["Claims"], [], _GENERATED_LINE)  # filled last, with the room that is left
    pending = sorted(ledger.agenda.pending, key=agenda.priority_key(ledger))
    body = sections.update(body, ["Pending Holes"], _holes(pending, _PENDING, label), _GENERATED_LINE)
    gaps = _holes(agenda.open_gaps(ledger.agenda), _GAPS, label)
    body = sections.update(body, [label["open_gaps"], "Open Gaps", "미탐색 영역"], gaps, _GENERATED_LINE)
    max_rows = MAX_LINES - len(body.splitlines()) - len(question.splitlines()) - 7
    body = sections.update(body, ["Claims"], _claims(ledger, max(max_rows, 5), label), _GENERATED_LINE)
    counts = (
        f"iteration: {ledger.agenda.iteration} | claims: {len(ledger.scored_claims())} | "
        f"evidence: {len(ledger.evidence)} | explored: {len(ledger.agenda.explored)}"
    )
    return f"{body.replace(_QUESTION, question).rstrip()}\n\n---\n{counts}\n"


def _verbatim(question: str) -> str:
    """Return the question unchanged, in a code fence if Markdown would take some of it for markup."""
    if markdown_text(question) == question:
        return question
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", question)))
    return f"{fence}\n{question}\n{fence}"


def _claims(ledger: Ledger, max_rows: int, label: dict[str, str]) -> list[str]:
    claims = list(ledger.scored_claims().values())
    rows = ["| ID | Statement | Strength | Status | Standing | Evidence |", "|---|---|---|---|---|---|"]
    for scored in claims[:max_rows]:
        cells = (
            scored.claim.id,
            markdown_text(clip(scored.full_statement, 200)),
            scored.score.strength,
            scored.score.band,
        )
        rows.append("| " + " | ".join(map(str, (*cells, scored.score.standing, len(scored.links)))) + " |")
    if len(claims) > max_rows:
        rows.append(f"| … | {label['more'].format(len(claims) - max_rows)} | | | | |")
    return rows


def _holes(holes: Sequence[Hole], max_rows: int, label: dict[str, str]) -> list[str]:
    rows = [
        f"- {hole.id} ({hole.interest}): {markdown_text(clip(hole.question, 200))}"
        for hole in holes[:max_rows]
    ]
    if len(holes) > max_rows:
        rows.append(f"- … {label['more'].format(len(holes) - max_rows)}")
    return rows


def status_block(ledger: Ledger, explored: str = "") -> str:
    """Return the block of progress that is shown after a step.

    Given the id of a hole that was just `explored`, it begins with what that iteration found.
    """
    label = labels(ledger.language)
    claims = list(ledger.scored_claims().values())
    counts = Counter(scored.score.band for scored in claims)
    hole = next((hole for hole in ledger.agenda.explored if hole.id == explored), None)
    rows = [
        _RULE,
        f"Iteration {hole.iteration if hole else ledger.agenda.iteration} / {ledger.budget}",
        _RULE,
    ]
    if hole:
        findings = _finding_lines(ledger, hole)
        shown = [clip(line, 160) for line in findings[:12]] or [label["nothing_new"]]
        if len(findings) > 12:
            shown.append(label["more"].format(len(findings) - 12))
        rows += [f"{label['explored']}: {clip(hole.question, 300)}", "", f"{label['found']}:"]
        rows += [*(f"  - {line}" for line in shown), ""]
    rows.append(f"{label['now']}:")
    for band in BANDS:
        names = [scored.claim.id for scored in claims if scored.score.band == band][:6]
        listed = ", ".join([*names, "…"] if counts[band] > len(names) else names)
        rows.append(f"  - {band}: {counts[band]}" + (f" ({listed})" if names else ""))
    rows.append(f"  - {label['unknown']}: {len(agenda.open_gaps(ledger.agenda))}")
    return "\n".join([*rows, "", label["pending_count"].format(len(ledger.agenda.pending)), _RULE])


def _finding_lines(ledger: Ledger, hole: Hole) -> list[str]:
    lines = [
        f"[{link.verdict}] {link.claim} "
        + ("" if link.verdict == "NEW" else f"({clip(one_line(item.title or item.source), 40)}) ")
        + (link.condition or ledger.claims[link.claim].statement)
        for item in ledger.evidence.values()
        if item.iteration == hole.iteration
        for link in item.links
        if link.claim in ledger.claims
    ]
    return lines + [f"[SKIP] {skip.get('reason', '')}" for skip in hole.skipped]
