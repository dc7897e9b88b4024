"""A session that a model kept by hand: claims and evidence as Markdown with no header."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pathfinder.compat.pathfinder_v0 import holes, legacy_markdown, values
from pathfinder.compat.pathfinder_v0.draft import Draft
from pathfinder.compat.pathfinder_v0.legacy_markdown import Outline
from pathfinder.core.strings import one_line
from pathfinder.research.ledger.models import Claim, Evidence, Link, Quote

UNKNOWN_SOURCE = "(source not recorded)"
_CLAIM = re.compile(r"(?<![a-z])claim[_ -]?0*([0-9]{1,8})(?![0-9])", re.IGNORECASE)
_EVIDENCE = re.compile(r"(?<![a-z])ev(?:idence)?[_ -]?0*([0-9]{1,8})(?![0-9])", re.IGNORECASE)
_VERDICTS = {
    "NEW": r"(?<![a-z])new(?![a-z])|신규",
    "SUPPORTS": "support|지지",
    "REBUTS": "rebut|refut|contradict|반박",
    "QUALIFIES": "qualif|조건|한정",
}
_CONDITION = re.compile(r"[*_]*(?:단[*_]*\s*[,:]|provided that:?|conditions?[*_]*:)[*_]*\s*", re.IGNORECASE)


def read(draft: Draft) -> None:
    summary = legacy_markdown.read(draft.text("summary.md") or "")
    claim_files, evidence_files = draft.listing("claims"), draft.listing("evidence")
    # Ids of files that can't be read stay taken, so that nothing new is mistaken for them.
    draft.agenda.next_id = _highest(evidence_files) + 1
    holes.read(draft, summary)
    claims, evidence = _outlines(draft, claim_files), _outlines(draft, evidence_files)
    mentions = [line for found in (summary, *evidence.values()) for line in found.lines("claims", "related")]
    mentions += [hole.target_claim for hole in (*draft.agenda.pending, *draft.agenda.explored)]
    mentioned = max(map(int, _CLAIM.findall("\n".join(mentions))), default=0)
    draft.agenda.next_claim = max(_highest(claim_files), mentioned) + 1
    named = list(_named(draft, "claim", claims))
    for name, path in named:
        _add_claim(draft, name, path, claims[path])
    _recover_claims(draft, summary)
    for name, path in _named(draft, "ev", evidence):
        _add_evidence(draft, name, path, evidence[path])
    for name, path in named:
        if name in draft.claims:
            _add_listed_links(draft, name, path, claims[path])


def _highest(paths: list[str]) -> int:
    return max((values.number(path) or 0 for path in paths), default=0)


def _outlines(draft: Draft, paths: list[str]) -> dict[str, Outline]:
    found = {}
    # Shorter names first, so that `claim_1.md` keeps its id and `claim_1 copy.md` gets another.
    for path in sorted(paths, key=len):
        if not path.lower().endswith((".md", ".markdown", ".txt")):
            draft.note(path, "not imported (it is not a Markdown file).")
        elif (text := draft.text(path)) is not None:
            found[path] = legacy_markdown.read(text)
    return found


def _named(draft: Draft, prefix: str, found: dict[str, Outline]) -> Iterator[tuple[str, str]]:
    taken = set()
    for path in found:
        number = values.number(path)
        name = f"{prefix}_{number}"
        if number is None or name in taken:
            name = draft.agenda.new_id(prefix)
            draft.note(path, f"its number is missing or taken, so it was read as {name}.")
        taken.add(name)
        yield name, path


def _add_claim(draft: Draft, name: str, path: str, found: Outline) -> None:
    title = re.sub(r"(?i)^(claim|주장)[_ ]?\d*\s*([:：.-]\s*|$)", "", found.title)
    lines = found.lines("statement") or (
        [] if title else found.lines("") * bool(found.sections.keys() - {""})
    )
    start = next((n for n, line in enumerate(lines) if n and _CONDITION.match(line)), len(lines))
    statement = " ".join(lines[:start]) or found.field("statement") or title
    if not statement:
        draft.note(path, "not imported (it has no statement).")
        return
    conditions = (_CONDITION.sub("", line, count=1) for line in (*lines[start:], *found.lines("conditions")))
    strength = next(iter(found.lines("strength")), "") or found.field("strength")
    draft.claims[name] = Claim(
        name, statement, conditions=tuple(filter(None, conditions)), history=past(title, "strength", strength)
    )


def past(title: str, measure: str, value: str) -> tuple[dict[str, str], ...]:
    """What the claim was called and how it was rated. The rating itself is worked out afresh."""
    was = ", ".join(filter(None, (title, value and f"{measure} {value}")))
    return ({"change": "imported", "was": was},) if was else ()


def _recover_claims(draft: Draft, summary: Outline) -> None:
    for row in summary.lines("claims"):
        first, statement, strength, *_ = [*(cell.strip() for cell in row.strip("|").split("|")), "", ""]
        match = _CLAIM.search(first)
        if match and statement and (name := f"claim_{match[1]}") not in draft.claims:
            draft.claims[name] = Claim(name, statement, history=past("", "strength", strength))
            draft.note("summary.md", f"{name} has no readable file, so its short wording here was taken.")


def _add_evidence(draft: Draft, name: str, path: str, found: Outline) -> None:
    cited = values.addresses(" ".join(found.lines("source")))
    address = found.field("url|link|source|출처|주소") or next(iter(cited), "")
    address = address or next(iter(values.addresses(" ".join(found.lines("", "other")))), "")
    summary, quotes = " ".join(found.lines("summary")), _quotes(found)
    if not (address or summary or quotes):
        draft.note(path, "not imported (it has no source, summary or quotation).")
        return
    source = values.source(address) or UNKNOWN_SOURCE
    if not address:
        draft.note(path, "it names no address, so its quotations cannot be checked.")
    if others := [other for other in cited if other != source]:
        draft.note(path, f"only its first address is its source. It also names {', '.join(others)}")
    authority = values.authority(found.field("authority|신뢰도|권위"))
    if authority is None:
        draft.note(path, "it has no authority between 0 and 1, so it weighs nothing until one is set.")
    draft.evidence[name] = Evidence(
        name,
        source,
        source_type=values.source_type(found.field("(?:source[_ ])?type|유형")),
        authority=authority or 0.0,
        summary=summary,
        title=found.field("title|제목"),
        quotes=tuple(map(Quote, quotes)),
        links=tuple(_links(draft, path, found)),
    )


def _quotes(found: Outline) -> list[str]:
    section = "".join(f"{one_line(line)}\n" for line in found.sections.get("quotes", ()))
    if re.search(r"(?m)^[ -]*>", section):
        # Among block quotations, any other line is a remark, unless it opens with a quotation mark.
        section = re.sub(r'(?m)^(?:[-*] )?(?=["“])', "\n> ", section)
    blocks = re.findall(r"(?m)(?:^[ -]*> ?\S.*\n)+", section)
    parts = [re.sub(r"(?m)^[ -]*>", "", block) for block in blocks] or found.lines("quotes")
    # Lines of one block that each have quotation marks of their own are separate quotations.
    split = (one_line(quote).strip() for part in parts for quote in re.split(r'(?<=["”])\n\s*(?=["“])', part))
    bare = (re.sub(r'^["“]([^"“”]*)["”](\s*[—–(-].*)?$', r"\1", quote).strip() for quote in split)
    return list(dict.fromkeys(quote for quote in bare if not values.is_nothing(quote)))


def _verdicts(words: str) -> list[str]:
    """Capitals are surest. Failing those, only words before any remark count."""
    capitals = [name for name in _VERDICTS if re.search(rf"(?<![A-Z]){name[:5]}", words)]
    opening = re.split(r"\(|\s[—–-]\s", words.lstrip(" :(*—–-"))[0].lower()
    return capitals or [name for name, pattern in _VERDICTS.items() if re.search(pattern, opening)]


def _links(draft: Draft, path: str, found: Outline) -> list[Link]:
    links = []
    for line in found.lines("related"):
        for part in re.split(r"(?i)(?<=[a-z)])[,;]\s*(?=claim)", line):
            for name in (f"claim_{number}" for number in _CLAIM.findall(part)):
                verdicts = _verdicts(_CLAIM.sub("", part))
                if name not in draft.claims:
                    draft.note(path, f"it refers to {name}, which is missing.")
                elif not verdicts:
                    draft.note(path, f"it does not say how it bears on {name}.")
                else:
                    links += [Link(name, verdict) for verdict in verdicts]
    return list(dict.fromkeys(links))


def _add_listed_links(draft: Draft, name: str, path: str, found: Outline) -> None:
    """A link is often written down on the claim's side only. Where both have it, the evidence's counts."""
    for section, usual in (("rebuttals", "REBUTS"), ("evidence", "SUPPORTS")):
        for line in found.lines(section):
            verdict = "QUALIFIES" if "QUALIFIES" in line else "REBUTS" if "REBUTS" in line else usual
            for listed in (f"ev_{number}" for number in _EVIDENCE.findall(line.partition(":")[0])):
                evidence = draft.evidence.get(listed)
                told = {link.verdict for link in evidence.links if link.claim == name} if evidence else set()
                if evidence is None:
                    draft.note(path, f"it lists {listed}, which is missing.")
                elif not told:
                    draft.evidence[listed] = replace(evidence, links=(*evidence.links, Link(name, verdict)))
                elif verdict == "REBUTS" and "REBUTS" not in told:
                    draft.note(
                        path, f"it lists {listed} as a rebuttal; {listed} says otherwise, and was followed."
                    )
