"""Numbering and merging research documents."""

from hypothesis import given
from hypothesis import strategies as st

from pathfinder.code_research.document import merge, numbering, sections
from pathfinder.code_research.document.numbering import FindingHistory
from pathfinder.code_research.document.research_document import ResearchDocument

STATEMENTS = [
    "Totals are summed once.",
    "The rate is a constant.",
    "Flask serves checkout.",
    "No test covers rounding.",
]
TITLE = ResearchDocument.parse("# Research\n")
NO_HISTORY = FindingHistory({}, {})
statement_lists = st.lists(st.sampled_from(STATEMENTS), unique=True, min_size=1)
tags = st.lists(st.sampled_from(["new", "1", "002", "002", "040"]), min_size=4, max_size=4)


def listing(statements, numbers):
    return ResearchDocument.parse(
        "## Key Findings\n\n"
        + "".join(f"- [RF-{n}] {text}\n" for n, text in zip(numbers, statements, strict=False))
    )


def by_text(document):
    return {finding.text: finding.id for finding in document.findings}


@given(statement_lists, tags, statement_lists, tags)
def test_a_number_never_changes_its_meaning(first, first_tags, second, second_tags):
    [before] = numbering.assign_numbers([listing(first, first_tags)], NO_HISTORY, revising=False)
    [after] = numbering.assign_numbers(
        [listing(second, second_tags)], NO_HISTORY.including(before), revising=False
    )
    meanings = {*by_text(before).items(), *by_text(after).items()}
    assert len(meanings) == len({name for _, name in meanings}) == len({*first, *second})


@given(st.lists(st.tuples(statement_lists, tags), min_size=2, max_size=3))
def test_a_merge_keeps_each_statement_once(parts):
    numbered = numbering.assign_numbers([listing(*part) for part in parts], NO_HISTORY, revising=False)
    merged = merge.merge(TITLE, numbered, sections.SCOPES)
    written = [text for statements, _ in parts for text in statements]
    assert [finding.text for finding in merged.document.findings] == list(dict.fromkeys(written))
    assert merged.deduped == len(written) - len(set(written))


def test_sections_that_share_a_heading_are_merged_as_one():
    merged = merge.merge(TITLE, [ResearchDocument.parse("## Constraints\n- small\n" * 2000)], sections.SCOPES)
    assert merged.document.text.count("## Constraints") == 1


def test_many_equal_findings_keep_their_numbers():
    [first] = numbering.assign_numbers(
        [listing(["The same."] * 50, ["new"] * 50)], NO_HISTORY, revising=False
    )
    [again] = numbering.assign_numbers([first], NO_HISTORY.including(first), revising=False)
    assert again.text == first.text


def test_a_merged_line_keeps_its_file_and_row_even_if_another_part_has_the_same_text():
    parts = [
        ResearchDocument.parse("## 3. Data Layer\nSee `a.py:9`.\n", "first.md"),
        ResearchDocument.parse("\n\n## 2. Relevant Patterns\nSee `a.py:9`.\n", "second.md"),
    ]
    merged = merge.merge(TITLE, parts, sections.SCOPES).document
    origins = [(line.file, line.row) for line in merged.lines if line.text.startswith("See")]
    assert origins == [("second.md", 3), ("first.md", 1)]
