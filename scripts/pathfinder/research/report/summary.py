"""`summary.md`, the map of what is known; and the status block that ends an iteration."""

import re
from collections import Counter
from collections.abc import Sequence

from pathfinder.core.strings import clip, markdown_text, one_line
from pathfinder.research.ledger import agenda, sections
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Hole
from pathfinder.research.ledger.scoring import BANDS
from pathfinder.text.labels import words

MAX_LINES = 200
_PENDING, _GAPS = 5, 15
_RULE = "━" * 40
_OURS = r"\| (ID|claim_\d+|…) \||\|-|- (hole_\d+|…)[ :]"
_FOOTER = r"(?m)^---\niteration: \d+ \|.*\n?"
_QUESTION = "\0question\0"


def text(ledger: Ledger, earlier: str) -> str:
    """The summary, with whatever people added to the `earlier` one."""
    label = words(ledger.korean)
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
    body = sections.update(body, ["Claims"], [], _OURS)  # filled last, with the room that is left
    pending = sorted(ledger.agenda.pending, key=agenda.priority(ledger))
    body = sections.update(body, ["Pending Holes"], _holes(pending, _PENDING, label), _OURS)
    gaps = _holes(agenda.open_gaps(ledger.agenda), _GAPS, label)
    body = sections.update(body, [label["open_gaps"], "Open Gaps", "미탐색 영역"], gaps, _OURS)
    room = MAX_LINES - len(body.splitlines()) - len(question.splitlines()) - 7
    body = sections.update(body, ["Claims"], _claims(ledger, max(room, 5), label), _OURS)
    counts = (
        f"iteration: {ledger.agenda.iteration} | claims: {len(ledger.scored_claims())} | "
        f"evidence: {len(ledger.evidence)} | explored: {len(ledger.agenda.explored)}"
    )
    return f"{body.replace(_QUESTION, question).rstrip()}\n\n---\n{counts}\n"


def _verbatim(question: str) -> str:
    """The question untouched; fenced, when Markdown would take some of it for markup."""
    if markdown_text(question) == question:
        return question
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", question)))
    return f"{fence}\n{question}\n{fence}"


def _claims(ledger: Ledger, room: int, label: dict[str, str]) -> list[str]:
    claims = list(ledger.scored_claims().values())
    rows = ["| ID | Statement | Strength | Status | Standing | Evidence |", "|---|---|---|---|---|---|"]
    for one in claims[:room]:
        cells = (
            one.claim.id,
            markdown_text(clip(one.full_statement, 200)),
            one.score.strength,
            one.score.band,
        )
        rows.append("| " + " | ".join(map(str, (*cells, one.score.standing, len(one.links)))) + " |")
    if len(claims) > room:
        rows.append(f"| … | {label['more'].format(len(claims) - room)} | | | | |")
    return rows


def _holes(holes: Sequence[Hole], most: int, label: dict[str, str]) -> list[str]:
    rows = [
        f"- {hole.id} ({hole.interest}): {markdown_text(clip(hole.question, 200))}" for hole in holes[:most]
    ]
    return rows + ([f"- … {label['more'].format(len(holes) - most)}"] if len(holes) > most else [])


def status_block(ledger: Ledger, explored: str = "") -> str:
    """With the id of a hole that was just `explored`, it begins with what that iteration found."""
    label = words(ledger.korean)
    claims = list(ledger.scored_claims().values())
    counts = Counter(one.score.band for one in claims)
    hole = next((hole for hole in ledger.agenda.explored if hole.id == explored), None)
    rows = [
        _RULE,
        f"Iteration {hole.iteration if hole else ledger.agenda.iteration} / {ledger.budget}",
        _RULE,
    ]
    if hole:
        found = _found(ledger, hole)
        shown = [clip(line, 160) for line in found[:12]] or [label["nothing_new"]]
        shown += [label["more"].format(len(found) - 12)] if len(found) > 12 else []
        rows += [f"{label['explored']}: {clip(hole.question, 300)}", "", f"{label['found']}:"]
        rows += [*(f"  - {line}" for line in shown), ""]
    rows.append(f"{label['now']}:")
    for band in BANDS:
        names = [one.claim.id for one in claims if one.score.band == band][:6]
        listed = ", ".join([*names, "…"] if counts[band] > len(names) else names)
        rows.append(f"  - {band}: {counts[band]}" + (f" ({listed})" if names else ""))
    rows.append(f"  - {label['unknown']}: {len(agenda.open_gaps(ledger.agenda))}")
    return "\n".join([*rows, "", label["pending_count"].format(len(ledger.agenda.pending)), _RULE])


def _found(ledger: Ledger, hole: Hole) -> list[str]:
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
