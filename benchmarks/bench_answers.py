"""False alarms and catches of the checks on an answer: python -m benchmarks.bench_answers --data DIR

DIR holds wice-dev.jsonl.gz: Wikipedia sentences, each with the page that it cites, the sentences there that
support it, and a label. Each becomes a one-sentence answer that cites a claim with those quotations.
"""

import gzip
import json
import re
import sys
from collections import Counter
from pathlib import Path
from zlib import crc32

from benchmarks.measure import data_folder, result, scratch
from pathfinder.documents.reader import read_file
from pathfinder.research.answer.checks import check_answer
from pathfinder.research.api import Agenda, Claim, Evidence, Ledger, Quote
from pathfinder.research.reading.source_loader import open_snapshot_store
from pathfinder.sessions import catalog
from pathfinder.store import Json

CONTEXT_LENGTH = 300


def ledger_of(project: Path, case: Json) -> Ledger:
    """Return a ledger whose one claim quotes the case's supporting sentences, with the page stored."""
    lines = case["evidence"]
    session = catalog.Session(project, "research_bench")
    page = project / "page.txt"
    page.write_text("\n\n".join(lines), encoding="utf-8")
    snapshot = read_file(page, page.name, fingerprint=False)
    open_snapshot_store(session).put(snapshot)
    quotes = []
    for number in sorted({number for numbers in case["supporting_sentences"] for number in numbers}):
        before, after = "\n".join(lines[:number])[-CONTEXT_LENGTH:], "\n".join(lines[number + 1 :])
        quotes.append(Quote(lines[number], before=before, after=after[:CONTEXT_LENGTH], seal="found"))
    details = dict(re.findall(r"(?m)^\(meta data\) ([A-Z ]+): (.*)", "\n".join(lines)))
    claim = Claim("claim_1", case["claim"])
    evidence = Evidence(
        "ev_1",
        page.name,
        authority=0.9,
        quotes=tuple(quotes),
        links=(claim.link("NEW"),),
        title=details.get("TITLE", ""),
        published=details.get("PUBLISHED DATETIME", "")[:10],
        snapshot=snapshot.id,
    )
    state = catalog.new_state("web", "What is known?")
    return Ledger(session, state, Agenda(), {claim.id: claim}, {evidence.id: evidence})


def faults(ledger: Ledger, sentence: str) -> list[str]:
    flags = check_answer(ledger, f"{sentence} [claim_1]").flags
    return [f"{flag.kind} {flag.subject}" for flag in flags if flag.kind != "unverified"]


def with_wrong_number(sentence: str) -> str:
    """Raise the sentence's first year by 3, or else double its first number and add 1."""

    def wrong(match: re.Match[str]) -> str:
        number = int(match[0].replace(",", ""))
        return str(number + 3 if re.fullmatch(r"(1[5-9]|20)\d\d", match[0]) else 2 * number + 1)

    return re.sub(r"\b\d+(?:,\d{3})*\b", wrong, sentence, count=1)


def main() -> None:
    data = data_folder()
    if not data or not (data / "wice-dev.jsonl.gz").exists():
        print("Skipped: needs --data DIR with wice-dev.jsonl.gz.")
        return
    with gzip.open(data / "wice-dev.jsonl.gz", "rt", encoding="utf-8") as file:
        cases = [json.loads(line) for line in file]
    for parity, half in enumerate(("tuning", "untouched")):
        flagged: Counter[str] = Counter()
        total: Counter[str] = Counter()
        for case in cases:
            if crc32(case["meta"]["id"].encode()) % 2 != parity:
                continue
            with scratch() as project:
                ledger = ledger_of(project, case)
                found = faults(ledger, case["claim"])
                outcomes = {case["label"]: found}
                changed = with_wrong_number(case["claim"])
                if case["label"] == "supported" and not found and changed != case["claim"]:
                    outcomes["with a number changed"] = faults(ledger, changed)
            total.update(outcomes.keys())
            flagged.update(name for name, flags in outcomes.items() if flags)
            if f"--show-{half}" in sys.argv and case["label"] == "supported" and found:
                print(f"  {found}: {case['claim']}")
        for name in ("supported", "with a number changed", "partially_supported", "not_supported"):
            result(f"sentences flagged, {half} half: {name}", f"{flagged[name]} of {total[name]}")


if __name__ == "__main__":
    main()
