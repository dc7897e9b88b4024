"""Make one document of workers' parts: apply what is new, drop repeats, prune what no longer stands."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pathfinder.code_research.document import findings, sections
from pathfinder.code_research.document.findings import TaggedFinding
from pathfinder.text.markdown import parse


@dataclass(frozen=True)
class MergeResult:
    text: str
    deduped: int


def merge(base: str, parts: Sequence[str], writable: Collection[str]) -> MergeResult:
    """Apply numbered parts to a document, which for a first run is only a title.

    A section in `writable` is replaced by what the parts say; a part's other numbered sections are ignored.
    Lists that all workers add to (findings, risks, files) grow. A restated finding takes the old one's place.
    """
    base, parts = _restate(base, parts)
    titles = _titles(base)
    bodies = {key: [said] for key, said in sections.bodies(base).items()}
    replaced: set[str] = set()
    for part in parts:
        titles = _titles(part) | titles
        for key, said in sections.bodies(part).items():
            if key in sections.SCOPES and key not in writable:
                said = _only_findings(titles[key], said)
            if not key or not said.strip():
                continue
            if key in writable and key not in replaced:
                replaced.add(key)
                bodies[key] = [said, _only_findings(titles[key], "\n".join(bodies.get(key, [])))]
            else:
                bodies.setdefault(key, []).append(said)
    pieces: list[tuple[str | None, str]] = []
    deduped = 0
    for key in sorted(bodies, key=_rank):
        said, dropped = _join(bodies[key])
        pieces.append((titles[key] if key else None, said))
        deduped += dropped
    return MergeResult(sections.assemble(pieces, sections.log(base)), deduped)


def without_withdrawn(text: str) -> str:
    return _replace(text, {finding: None for finding in findings.read(text) if finding.withdrawn})


def with_log_entry(text: str, earlier: Sequence[str], summary: str, deduped: int, pruned: int) -> str:
    """The text closed by its refinement log. Earlier entries return even if a writer dropped them."""
    entries = list(dict.fromkeys([*earlier, *sections.log(text)]))
    versions = [int(found[1]) for entry in entries if (found := sections.LOG_LINE.fullmatch(entry))]
    entries.append(
        f"<!-- v{max(versions, default=0) + 1}: {summary} — deduped: {deduped}, pruned: {pruned} -->"
    )
    pieces = [
        (each.title if each.key else None, sections.body(text, each)) for each in sections.sections(text)
    ]
    return sections.assemble(pieces, entries)


def _titles(text: str) -> dict[str, str]:
    return {section.key: section.title for section in reversed(sections.sections(text))}


def _rank(key: str) -> float:
    if key in sections.ORDER:
        return sections.ORDER.index(key)
    return sections.ORDER.index(sections.MEMORY) - 0.5 if key else -1


def _restate(base: str, parts: Sequence[str]) -> tuple[str, list[str]]:
    """Move each finding that the base already has from its part into the base."""
    known = {finding.id: finding for finding in findings.read(base)}
    restated: dict[TaggedFinding, str | None] = {}
    rest = []
    for part in parts:
        again = [finding for finding in findings.read(part) if finding.id in known or finding.withdrawn]
        for finding in again:
            if finding.id in known:
                restated[known[finding.id]] = None if finding.withdrawn else parse(part).text(finding.rows)
        rest.append(_replace(part, dict.fromkeys(again)))
    return _replace(base, restated), rest


def _replace(text: str, changes: dict[TaggedFinding, str | None]) -> str:
    lines = text.split("\n")
    for finding, new in sorted(changes.items(), key=lambda change: -change[0].rows.start):
        lines[finding.rows.start : finding.rows.stop] = [] if new is None else [new]
    return "\n".join(lines)


def _only_findings(title: str, body: str) -> str:
    """The findings of a section: they outlive its prose unless a worker withdraws them."""
    section = f"## {title}\n{body}"
    return "\n".join(parse(section).text(finding.rows) for finding in findings.read(section))


def _join(bodies: Sequence[str]) -> tuple[str, int]:
    """Bodies as one, without the list items and table rows that an earlier body already has."""
    joined: list[str] = []
    seen: set[str] = set()
    dropped = 0
    for body in bodies:
        page = parse(body)
        kept: list[str] = []
        keys = set()
        repeated = False
        for row, line in enumerate(page.lines):
            key = None if row in page.code_rows else _identity(line, page.is_bullet(row))
            if key or not line.startswith((" ", "\t")):
                repeated = key in seen
                dropped += repeated and not _is_table_head(page.lines, row)
            if key:
                keys.add(key)
            if not repeated and not _repeats_table_head(page.lines, row, joined):
                kept.append(line)
        seen |= keys
        said = "\n".join(kept).strip("\n")
        if said.strip():
            joined = _attach(joined, said.split("\n"))
    return "\n".join(joined), dropped


def _identity(line: str, is_bullet: bool) -> str | None:
    """What makes two items the same: a finding's id, a table row's first cell, or else all the words."""
    if line.startswith("|"):
        return "|" + line[1:].partition("|")[0].strip(" `*:-").lower()
    if not is_bullet or line[0].isspace():
        return None
    tag = findings.TAG.match(line.lstrip("-*+_` "))
    return tag[0] if tag else " ".join(re.findall(r"\w+", line.lower()))


def _is_rule(line: str) -> bool:
    return line.startswith("|") and not line.strip("|:- ")


def _is_table_head(lines: Sequence[str], row: int) -> bool:
    return any(map(_is_rule, lines[row : row + 2]))


def _repeats_table_head(lines: Sequence[str], row: int, joined: Sequence[str]) -> bool:
    return row < 2 and _is_table_head(lines, row) and any(map(_is_rule, joined))


def _attach(joined: list[str], lines: list[str]) -> list[str]:
    """Rows join the table, findings the findings and items the list; all else is a new paragraph."""
    if not joined:
        return lines
    if lines[0].startswith("|") and (rows := [at for at, line in enumerate(joined) if line.startswith("|")]):
        return [*joined[: rows[-1] + 1], *lines, *joined[rows[-1] + 1 :]]
    added = findings.read("\n".join(lines))
    stated = findings.read("\n".join(joined))
    if added and added[0].rows.start == 0:
        if stated:
            return [*joined[: stated[-1].rows.stop], *lines, *joined[stated[-1].rows.stop :]]
        page = parse("\n".join(joined))
        for row in range(len(joined)):
            if (heading := page.heading(row)) and re.search(r"(?i)interface|인터페이스", heading[1]):
                return [*joined[: row + 1], "", *lines, *joined[row + 1 :]]
    goes_on = lines[0].startswith("- ") and joined[-1].startswith(("- ", "  "))
    return [*joined, *([] if goes_on else [""]), *lines]
