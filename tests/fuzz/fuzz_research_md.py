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
from pathfinder.code_research.document import checklist, diagram, findings, merge, numbering, sections
from pathfinder.code_research.document.numbering import FindingHistory
from pathfinder.code_research.source_tree import working_tree
from tests.code_research import shop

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
    nothing = FindingHistory({}, {})
    [numbered] = numbering.number([text], nothing, revising=False)
    names = [finding.id for finding in findings.read(numbered)]
    assert len(names) == len(set(names)), "two findings share a number"
    history = nothing.including(numbered)
    assert numbering.number([numbered], history, revising=True) == [numbered], "numbering does not settle"
    merge.merge(numbered, numbering.number([part], history, revising=True), ["data"])
    assert [each.key for each in sections.sections(memory_brief.nested(text))] == [""], (
        "a brief leaks a section"
    )
    verdict = verification.verify(numbered, source)
    if verdict.problems or checklist.gaps(
        numbered, shown=verdict.shown, cited=verdict.cited, zero_base=False
    ):
        return False
    saved = diagram.with_diagram(numbered, diagram.draw(["shop/cart.py"], {}), korean=False)
    saved = merge.with_log_entry(saved, [], "fuzzed", 0, 0)
    assert not verification.verify(saved, source).problems, "saving made it false"
    recorded = citation_baseline.load(
        citation_baseline.record(saved, verdict, source, nothing).dump(), "ledger"
    )
    measured = drift.measure(saved, recorded, source)
    assert {each.status.state for each in measured.observations} == {"holds"}, "stale at once"
    assert measured.text == saved
    return True


def main(seconds=30, seed=0):
    with tempfile.TemporaryDirectory() as folder:
        shop.write(Path(folder), shop.FILES)
        source = working_tree(Path(folder), Path(folder, ".deep-work", "task"))
        first, accepted, deadline = seed, 0, time.monotonic() + seconds
        while time.monotonic() < deadline:
            rng, began = random.Random(seed), time.process_time()
            try:
                accepted += exercise(
                    mutate(shop.document(), rng), mutate(shop.part("architecture"), rng), source
                )
                assert time.process_time() - began < SLOWEST, "too slow"
            except Exception as error:
                error.add_note(f"seed {seed}")
                raise
            seed += 1
    print(f"{seed - first} documents, {accepted} of them accepted, no fault")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
