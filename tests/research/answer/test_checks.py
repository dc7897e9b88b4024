import shutil

import pytest

from pathfinder.research.answer.checks import check_answer
from pathfinder.research.ledger.load import read_ledger
from tests.rig.researcher import finding

FACTS = (
    "In the trial, 12% of patients improved on the drug and 40% had side effects.",
    "The limit is 5 MB per file.",
    "Revenue fell by 8% in 2021.",
    "Coffee cures cancer.",
)
FAR_AWAY = "The board thanked all of its staff, and pointed to RFC 9110 and to its clause 2.5.7."
PEP = f"""---
title: "PEP 779: Criteria for supported status"
date: 2025-03-13
---
## Speed in 3.14

Ten machines ran 64 jobs. The penalty is around 10.4% on Linux, and a run took 44 s before and 1.5 s after.

{"Nothing else was measured at all. " * 30}

{FAR_AWAY}
"""

CAUGHT = {
    'The authors conclude: "the drug is a complete cure" [claim_1].': "quotation",
    "The authors call it “miraculous” [claim_1].": "quotation",
    'It says "the drug works. Everyone should take it" [claim_1].': "quotation",
    "> The drug is a complete cure. [claim_1]": "quotation",
    "The authors conclude [claim_1]:\n\n> The drug is a complete cure.": "quotation",
    "The limit is 5 GB [claim_2].": "number",
    "The limit is five gigabytes [claim_2].": "number",
    "The limit is 5 million MB [claim_2].": "number",
    "The limit is 5 files [claim_2].": "number",
    "Revenue fell by $8 billion [claim_3].": "number",
    "Revenue fell by 8 percentage points [claim_3].": "number",
    "Revenue fell by 8% in 2020 [claim_3].": "number",
    "Ninety percent improved [claim_1].": "number",
    "Two thirds of patients improved [claim_1].": "number",
    "Half improved [claim_1].": "number",
    "In all, 12 patients improved [claim_1].": "number",
    "Some improved [claim_1]. Revenue fell by 12% [claim_3].": "number",
    "| Drug | Revenue |\n|-|-|\n| 8% improved [claim_1] | fell [claim_3] |": "number",
    "## 90% improved\n\nSome improved [claim_1].": "number",
    "| Improved of 900 |\n|-|\n| 12% [claim_1] |": "number",
    "Some improved [claim_1]. In fact 77% did.": "number",
    "The penalty is 13% [claim_5].": "number",
    "PEP 780 reports a penalty [claim_5].": "number",
    "Under 2.5.8, the limit is 5 MB [claim_2]. There is a penalty too [claim_5].": "number",
    'There is a limit [claim_2]. The authors then write "send no large files at all".': "quotation",
    "Seven × 9 GB = 63 GB [claim_2].": "number",
    "Three files take 3 × 5 MB = 25 MB [claim_2].": "arithmetic",
    "Three files take 3 × 5 MB = 15 GB [claim_2].": "arithmetic",
    "Some improved [claim_1] [Claim_99].": "citation",
    "Some improved [claim_1] (claim_99).": "citation",
    "Some improved [claim_1][5].": "citation",
    "Some improved [claim_1] [claim 2].": "citation",
    "Some improved [claim_1].[^2]": "citation",
    "Some improved [claim_99].": "missing",
    "It is undisputed that coffee cures cancer [claim_4].": "refuted",
    "No one disputes that coffee cures cancer [claim_4].": "refuted",
    "That coffee cures cancer has never been refuted [claim_4].": "refuted",
    "It is no myth that coffee cures cancer [claim_4].": "refuted",
    "Everyone should take the drug at once.": "uncited",
    "See https://elsewhere.example/x [claim_1].": "address",
}
SOUND = (
    "PEP 779 reports a penalty of about 10% in March 2025 [claim_5].",
    "On 13 March 2025 it was **10.4** percent in Python 3.14, over 64 jobs [claim_5].",
    "It follows RFC 9110 [claim_5].",
    "Under 2.5.7, the limit is 5 MB [claim_2]. There is a penalty too [claim_5].",
    'There is a limit [claim_2]. So write "send no large files at all" into the contract.',
    "It ran about 30× faster, in 1,500 ms [claim_5].",
    "It costs roughly a tenth of the speed [claim_5].",
    "Twelve percent improved, and two in five had side effects [claim_1].",
    "Side effects were 28 points more common than improvement (40 − 12 = 28) [claim_1].",
    "So 60% had no side effects [claim_1].",
    "Revenue and health moved by 8–12% [claim_1, claim_3].",
    "The limit is 5 megabytes, or 5,000 kB [claim_2].",
    "Ten files take 10 × 5 MB = 50 MB [claim_2].",
    "If you send 200 files, they come to 1 GB at 5 MB each [claim_2].",
    "Your 30 MB files are too large [claim_2].",
    "There are two reasons: (1) size and (2) cost [claim_2].",
    "## 2. Why 12% improved\n\nIt is a trial [claim_1].",
    "| # | Share | Basis |\n|-|-|-|\n| 1 | 12% | a trial [claim_1] |",
    "The limits are these [claim_2]:\n\n- Each file may have at most 5 MB.",
    "I assume 16 workers of 0.2 GB. That makes 16 × 0.2 GB = 3.2 GB.",
    "My estimate:\n\n| Layout | Memory |\n|-|-|\n| Sixteen separate processes | 51 GB |",
    'The authors write that "12% of patients improved … and 40% had side effects" [claim_1].',
    'It says that "the board thanked all of its staff" [claim_5].',
    "> Revenue fell by 8% in 2021. [claim_3]\n>\n> — The company",
    "> **In short:** few got better [claim_1].",
    'This "cure" is in "Annals of Improbable Medicine Today", and it\'s the patients\' view [claim_1].',
    'Use `rows[i]` and `print("a b c d e")` [claim_2].',
    "The idea that coffee cures cancer is refuted [claim_4].",
    "Coffee does not cure cancer [claim_4].",
    "| Idea | Standing |\n|-|-|\n| Coffee cures cancer [claim_4] | Refuted |",
    "Not found or not examined: any benchmark of a web service, or of version 3.15.",
    "I found no study of children under 6, and the sources do not say how long the effect lasts.",
)


@pytest.fixture
def research(begin, project):
    (project / "docs").mkdir()
    (project / "docs/facts.md").write_text(" ".join(FACTS))
    (project / "docs/pep.md").write_text(PEP)
    for name in "ab":
        (project / f"docs/{name}.md").write_text(f"Study {name} shows that coffee does nothing for tumours.")
    session = begin("Can we send 30 MB files?", sources=["docs"], iterations=1)
    session.explore(
        *(finding("docs/facts.md", fact) for fact in FACTS),
        finding(
            "docs/pep.md", "The penalty is around 10.4% on Linux", statement="PEP 779 found 10% in 2025."
        ),
        *(finding(f"docs/{name}.md", "coffee does nothing", "REBUTS", claim="claim_4") for name in "ab"),
    )
    return session


def flags(research, answer):
    return check_answer(read_ledger(research.session), answer).flags


def test_each_misleading_answer_is_flagged(research):
    assert {answer: {flag.kind for flag in flags(research, answer)} for answer in CAUGHT} == {
        answer: {kind} for answer, kind in CAUGHT.items()
    }


def test_no_sound_answer_is_flagged(research):
    assert {answer: found for answer in SOUND if (found := flags(research, answer))} == {}


def test_a_claim_may_name_and_date_its_source(research):
    assert "is in none" not in research.report()


def test_a_flag_says_where_it_is(research):
    answer = "Some improved [claim_1].\n\n| Item | Limit |\n|-|-|\n| Upload | **5 GB** [claim_2] |"
    assert [flag.start for flag in flags(research, answer)] == [answer.index("5 GB")]
    assert research.record(research.finish(until="report"), report=answer, draft=True)["flags"] == [
        "The number 5 GB is in none of the quotations (line 5: “Upload | 5 GB”)"
    ]


def test_a_quotation_that_a_clone_cannot_check_is_not_called_false(research):
    shutil.rmtree(research.folder / "sources")
    answer = 'It says "the board thanked all of its staff", and "the penalty is around 10.4%" [claim_5].'
    assert [flag.kind for flag in flags(research, answer)] == ["unchecked_quotation"]


def test_a_version_from_another_source_does_not_replace_the_quoted_one(begin, project):
    facts = {"wal.md": "The log came with 3.7.0.", "json.md": "The parser came with 3.9.0."}
    for name, fact in facts.items():
        (project / name).write_text(fact)
    session = begin("When did the log come?", sources=list(facts), iterations=1)
    session.explore(*(finding(name, fact) for name, fact in facts.items()))
    answer = "The log came with 3.9.0 [claim_1].\n\nSo did the parser [claim_2]."
    assert [flag.subject for flag in flags(session, answer)] == ["3.9.0"]
