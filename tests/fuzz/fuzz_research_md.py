"""Mutate an honest research.md, and run everything that reads one.

    PYTHONPATH=scripts python -m tests.fuzz.fuzz_research_md [SECONDS] [SEED]

Nothing may raise or take long, numbering must settle, and what is accepted must be found again by `check`.
"""

import random
import sys
import tempfile
import time
from pathlib import Path

from pathfinder.code_research import verification
from pathfinder.code_research.baseline import citation_baseline, drift
from pathfinder.code_research.context import memory_brief
from pathfinder.code_research.document import checklist, diagram, edits, merge, numbering
from pathfinder.code_research.document.numbering import FindingHistory
from pathfinder.code_research.document.research_document import ResearchDocument
from pathfinder.code_research.source_tree import working_tree
from pathfinder.text.labels import Language
from tests.code_research import sample

PIECES = [
    *'`#->|:[]()*…,/\\"L09²',
    *("```", "~~~", "## ", "### ", "...", "..", "[RF-new]", "[RF-001]", "[RA-9]", "withdrawn"),
    *("\n", "\n\n", " ", "    ", "\t", "\0", "\u2028", "\x0c", "한글", "[REDACTED]", "9" * 30, "a" * 400),
    *(
        "shop/cart.py:8",
        "`:9`",
        "\n# shop/api.py:1\n",
        "\n```1:2:shop/api.py\n",
        "\n```diff\n",
        " line 3 of ",
    ),
    *('`search "tax" in **/{a,b}[ => none`', "<!-- v1: x -->", "\n## Cross-project Memory\n", "\n## \n"),
]
SLOWEST = 3.0


def mutate(text, rng):
    for _ in range(rng.randint(1, 8)):
        at, roll = rng.randrange(len(text) + 1), rng.random()
        if roll < 0.6:
            text = text[:at] + rng.choice(PIECES) + text[at:]
        elif roll < 0.8:
            text = text[:at] + text[at + rng.randint(1, 60) :]
        elif roll < 0.97:
            other = rng.randrange(len(text) + 1)
            text = text[:at] + text[other : other + rng.randint(1, 200)] + text[at:]
        else:
            text = text[:at] + (rng.choice(PIECES) + rng.choice(PIECES))[:20] * 1000 + text[at:]
    return text


def exercise(text, part, source):
    parse, nothing = ResearchDocument.parse, FindingHistory({}, {})
    [numbered] = numbering.assign_numbers([parse(text)], nothing, revising=False)
    ids = [finding.id for finding in numbered.findings]
    assert len(ids) == len(set(ids)), "two findings share a number"
    history = nothing.including(numbered)
    [again] = numbering.assign_numbers([numbered], history, revising=True)
    assert again.text == numbered.text, "numbering does not settle"
    merge.merge(numbered, numbering.assign_numbers([parse(part)], history, revising=True), ["data"])
    brief = parse(memory_brief.demote_headings(text))
    assert [section.key for section in brief.sections] == [""], "a brief leaks a section"
    result = verification.verify(numbered, source)
    if result.problems or checklist.gaps(
        numbered,
        with_snippet=result.sections_with_snippet,
        with_citation=result.sections_with_citation,
        zero_base=False,
    ):
        return False
    saved = diagram.with_diagram(numbered, diagram.draw(["shop/cart.py"], {}), Language.ENGLISH)
    saved = edits.with_log_entry(saved, [], "fuzzed", 0, 0)
    assert not verification.verify(saved, source).problems, "saving made it false"
    recorded = citation_baseline.load(
        citation_baseline.record(saved, result, source, nothing).dump(), "baseline"
    )
    measured = drift.measure(saved, recorded, source)
    assert {item.status.state for item in measured.items} == {"holds"}, "stale at once"
    assert measured.document.text == saved.text
    return True


def main(seconds=30, seed=0):
    with tempfile.TemporaryDirectory() as folder:
        sample.write(Path(folder), sample.FILES)
        source = working_tree(Path(folder), Path(folder, ".deep-work", "task"))
        first, accepted, deadline = seed, 0, time.monotonic() + seconds
        while time.monotonic() < deadline:
            rng, began = random.Random(seed), time.process_time()
            try:
                accepted += exercise(
                    mutate(sample.document(), rng), mutate(sample.part("architecture"), rng), source
                )
                assert time.process_time() - began < SLOWEST, "too slow"
            except Exception as error:
                error.add_note(f"seed {seed}")
                raise
            seed += 1
    print(f"{seed - first} documents, {accepted} of them accepted, no fault")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
