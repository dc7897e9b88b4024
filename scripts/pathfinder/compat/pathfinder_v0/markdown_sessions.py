"""A session that a model kept by hand: claims and evidence as Markdown with no header."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pathfinder.compat.pathfinder_v0 import holes, legacy_markdown, values
from pathfinder.compat.pathfinder_v0.legacy_markdown import LegacyMarkdown
from pathfinder.compat.pathfinder_v0.legacy_session import LegacySession
from pathfinder.core.strings import one_line
from pathfinder.research.api import Claim, Evidence, Link, Quote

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


def read(legacy: LegacySession) -> None:
    """Add the holes, claims and evidence in the Markdown files to the session."""
    summary = legacy_markdown.read(legacy.read_text("summary.md") or "")
    claim_files, evidence_files = legacy.list_folder("claims"), legacy.list_folder("evidence")
    # Ids of files that can't be read stay taken, so that nothing new is mistaken for them.
    legacy.agenda.next_id = _highest_number(evidence_files) + 1
    holes.read(legacy, summary)
    claims, evidence = _read_documents(legacy, claim_files), _read_documents(legacy, evidence_files)
    mentions = [
        line for document in (summary, *evidence.values()) for line in document.lines("claims", "related")
    ]
    mentions += [hole.target_claim for hole in (*legacy.agenda.pending, *legacy.agenda.explored)]
    mentioned = max(map(int, _CLAIM.findall("\n".join(mentions))), default=0)
    legacy.agenda.next_claim = max(_highest_number(claim_files), mentioned) + 1
    claim_ids = list(_assign_ids(legacy, "claim", claims))
    for name, path in claim_ids:
        _add_claim(legacy, name, path, claims[path])
    _recover_claims(legacy, summary)
    for name, path in _assign_ids(legacy, "ev", evidence):
        _add_evidence(legacy, name, path, evidence[path])
    for name, path in claim_ids:
        if name in legacy.claims:
            _add_listed_links(legacy, name, path, claims[path])


def _highest_number(paths: list[str]) -> int:
    return max((values.number_in(path) or 0 for path in paths), default=0)


def _read_documents(legacy: LegacySession, paths: list[str]) -> dict[str, LegacyMarkdown]:
    documents = {}
    # Shorter names first, so that `claim_1.md` keeps its id and `claim_1 copy.md` gets another.
    for path in sorted(paths, key=len):
        if not path.lower().endswith((".md", ".markdown", ".txt")):
            legacy.note(path, "not imported (it is not a Markdown file).")
        elif (text := legacy.read_text(path)) is not None:
            documents[path] = legacy_markdown.read(text)
    return documents


def _assign_ids(
    legacy: LegacySession, prefix: str, documents: dict[str, LegacyMarkdown]
) -> Iterator[tuple[str, str]]:
    """Yield an id and a path for each file. The id keeps the number in its name if that is free."""
    taken = set()
    for path in documents:
        number = values.number_in(path)
        name = f"{prefix}_{number}"
        if number is None or name in taken:
            name = legacy.agenda.new_id(prefix)
            legacy.note(path, f"its number is missing or taken, so it was read as {name}.")
        taken.add(name)
        yield name, path


def _add_claim(legacy: LegacySession, name: str, path: str, document: LegacyMarkdown) -> None:
    title = re.sub(r"(?i)^(claim|주장)[_ ]?\d*\s*([:：.-]\s*|$)", "", document.title)
    lines = document.lines("statement")
    has_sections = bool(document.sections.keys() - {""})
    if not lines and not title and has_sections:
        lines = document.lines("")
    start = next((n for n, line in enumerate(lines) if n and _CONDITION.match(line)), len(lines))
    statement = " ".join(lines[:start]) or document.field("statement") or title
    if not statement:
        legacy.note(path, "not imported (it has no statement).")
        return
    conditions = (
        _CONDITION.sub("", line, count=1) for line in (*lines[start:], *document.lines("conditions"))
    )
    strength = next(iter(document.lines("strength")), "") or document.field("strength")
    legacy.claims[name] = Claim(
        name,
        statement,
        conditions=tuple(filter(None, conditions)),
        history=imported_history(title, "strength", strength),
    )


def imported_history(title: str, measure: str, value: str) -> tuple[dict[str, str], ...]:
    """Build the history entry that keeps a claim's old title and rating, which no longer counts."""
    was = ", ".join(filter(None, (title, value and f"{measure} {value}")))
    return ({"change": "imported", "was": was},) if was else ()


def _recover_claims(legacy: LegacySession, summary: LegacyMarkdown) -> None:
    """Take from the table in `summary.md` the claims that have no readable file."""
    for row in summary.lines("claims"):
        first, statement, strength, *_ = [*(cell.strip() for cell in row.strip("|").split("|")), "", ""]
        match = _CLAIM.search(first)
        if match and statement and (name := f"claim_{match[1]}") not in legacy.claims:
            legacy.claims[name] = Claim(name, statement, history=imported_history("", "strength", strength))
            legacy.note("summary.md", f"{name} has no readable file, so its short wording here was taken.")


def _add_evidence(legacy: LegacySession, name: str, path: str, document: LegacyMarkdown) -> None:
    cited = values.distinct_addresses(" ".join(document.lines("source")))
    address = document.field("url|link|source|출처|주소") or next(iter(cited), "")
    address = address or next(iter(values.distinct_addresses(" ".join(document.lines("", "other")))), "")
    summary, quotes = " ".join(document.lines("summary")), _quotes(document)
    if not (address or summary or quotes):
        legacy.note(path, "not imported (it has no source, summary or quotation).")
        return
    source = values.as_source(address) or UNKNOWN_SOURCE
    if not address:
        legacy.note(path, "it names no address, so its quotations cannot be checked.")
    if others := [other for other in cited if other != source]:
        legacy.note(path, f"only its first address is its source. It also names {', '.join(others)}")
    authority = values.as_authority(document.field("authority|신뢰도|권위"))
    if authority is None:
        legacy.note(path, "it has no authority between 0 and 1, so it weighs nothing until one is set.")
    legacy.evidence[name] = Evidence(
        name,
        source,
        source_type=values.as_source_type(document.field("(?:source[_ ])?type|유형")),
        authority=authority or 0.0,
        summary=summary,
        title=document.field("title|제목"),
        quotes=tuple(map(Quote, quotes)),
        links=tuple(_links(legacy, path, document)),
    )


def _quotes(document: LegacyMarkdown) -> list[str]:
    section = "".join(f"{one_line(line)}\n" for line in document.sections.get("quotes", ()))
    if re.search(r"(?m)^[ -]*>", section):
        # Among block quotations, any other line is a remark, unless it opens with a quotation mark.
        section = re.sub(r'(?m)^(?:[-*] )?(?=["“])', "\n> ", section)
    blocks = re.findall(r"(?m)(?:^[ -]*> ?\S.*\n)+", section)
    parts = [re.sub(r"(?m)^[ -]*>", "", block) for block in blocks] or document.lines("quotes")
    # Lines of one block that each have quotation marks of their own are separate quotations.
    split = (one_line(quote).strip() for part in parts for quote in re.split(r'(?<=["”])\n\s*(?=["“])', part))
    bare = (re.sub(r'^["“]([^"“”]*)["”](\s*[—–(-].*)?$', r"\1", quote).strip() for quote in split)
    return list(dict.fromkeys(quote for quote in bare if not values.is_placeholder(quote)))


def _verdicts(words: str) -> list[str]:
    """Find the verdicts in a line: those in capitals, or else those before any remark."""
    capitals = [name for name in _VERDICTS if re.search(rf"(?<![A-Z]){name[:5]}", words)]
    opening = re.split(r"\(|\s[—–-]\s", words.lstrip(" :(*—–-"))[0].lower()
    return capitals or [name for name, pattern in _VERDICTS.items() if re.search(pattern, opening)]


def _links(legacy: LegacySession, path: str, document: LegacyMarkdown) -> list[Link]:
    links = []
    for line in document.lines("related"):
        for part in re.split(r"(?i)(?<=[a-z)])[,;]\s*(?=claim)", line):
            for name in (f"claim_{number}" for number in _CLAIM.findall(part)):
                verdicts = _verdicts(_CLAIM.sub("", part))
                if name not in legacy.claims:
                    legacy.note(path, f"it refers to {name}, which is missing.")
                elif not verdicts:
                    legacy.note(path, f"it does not say how it bears on {name}.")
                else:
                    links += [Link(name, verdict) for verdict in verdicts]
    return list(dict.fromkeys(links))


def _add_listed_links(legacy: LegacySession, name: str, path: str, document: LegacyMarkdown) -> None:
    """Add the links that only the claim's file lists. Where both files have one, the evidence's counts."""
    for section, default_verdict in (("rebuttals", "REBUTS"), ("evidence", "SUPPORTS")):
        for line in document.lines(section):
            verdict = default_verdict
            if "QUALIFIES" in line:
                verdict = "QUALIFIES"
            elif "REBUTS" in line:
                verdict = "REBUTS"
            for listed in (f"ev_{number}" for number in _EVIDENCE.findall(line.partition(":")[0])):
                evidence = legacy.evidence.get(listed)
                if evidence is None:
                    legacy.note(path, f"it lists {listed}, which is missing.")
                    continue
                known_verdicts = {link.verdict for link in evidence.links if link.claim == name}
                if not known_verdicts:
                    legacy.evidence[listed] = replace(evidence, links=(*evidence.links, Link(name, verdict)))
                elif verdict == "REBUTS" and "REBUTS" not in known_verdicts:
                    legacy.note(
                        path, f"it lists {listed} as a rebuttal; {listed} says otherwise, and was followed."
                    )
