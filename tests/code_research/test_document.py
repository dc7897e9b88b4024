"""Properties of the pure rules."""

from hypothesis import given
from hypothesis import strategies as st

from pathfinder.code_research.document import findings, merge, numbering, sections
from pathfinder.code_research.document.numbering import FindingHistory
from pathfinder.verify.code import citations, snippet_match
from pathfinder.verify.code.source import SourceFile

STATEMENTS = [
    "Totals are summed once.",
    "The rate is a constant.",
    "Flask serves checkout.",
    "No test covers rounding.",
]
NO_HISTORY = FindingHistory({}, {})
said = st.lists(st.sampled_from(STATEMENTS), unique=True, min_size=1)
tags = st.lists(st.sampled_from(["new", "1", "002", "002", "040"]), min_size=4, max_size=4)
code = st.lists(st.integers(0, 30).map(lambda n: f"value_{n} = call({n})"), min_size=1, max_size=30)


def listing(statements, numbers):
    return "## Key Findings\n\n" + "".join(
        f"- [RF-{n}] {text}\n" for n, text in zip(numbers, statements, strict=False)
    )


def by_text(text):
    return {finding.text: finding.id for finding in findings.read(text)}


@given(said, tags, said, tags)
def test_a_number_never_changes_its_meaning(first, first_tags, second, second_tags):
    [before] = numbering.number([listing(first, first_tags)], NO_HISTORY, revising=False)
    [after] = numbering.number([listing(second, second_tags)], NO_HISTORY.including(before), revising=False)
    meanings = {*by_text(before).items(), *by_text(after).items()}
    assert len(meanings) == len({name for _, name in meanings}) == len({*first, *second})


@given(st.lists(st.tuples(said, tags), min_size=2, max_size=3))
def test_a_merge_keeps_each_statement_once(parts):
    numbered = numbering.number([listing(*part) for part in parts], NO_HISTORY, revising=False)
    merged = merge.merge("# Research\n", numbered, sections.SCOPES)
    written = [text for statements, _ in parts for text in statements]
    assert [finding.text for finding in findings.read(merged.text)] == list(dict.fromkeys(written))
    assert merged.deduped == len(written) - len(set(written))


def test_sections_that_share_a_heading_are_merged_as_one():
    merged = merge.merge("# Research\n", ["## Constraints\n- small\n" * 2000], sections.SCOPES)
    assert merged.text.count("## Constraints") == 1


def test_many_equal_findings_keep_their_numbers():
    [first] = numbering.number([listing(["The same."] * 50, ["new"] * 50)], NO_HISTORY, revising=False)
    assert numbering.number([first], NO_HISTORY.including(first), revising=False) == [first]


@given(code, st.data())
def test_any_excerpt_is_found_and_no_altered_one(lines, data):
    file = SourceFile("a.py", "\n".join(lines))
    start = data.draw(st.integers(0, len(lines) - 1))
    excerpt = lines[start : data.draw(st.integers(start + 1, len(lines)))]
    assert [(start + 1, start + len(excerpt))] in snippet_match.find(excerpt, file)
    excerpt[data.draw(st.integers(0, len(excerpt) - 1))] += " + 1"
    assert not list(snippet_match.find(excerpt, file))


@given(st.sampled_from(["`a.py:{}-{}`", "lines {}-{} of `a.py`", "[x](a.py#L{}-L{})"]), st.integers(1, 10**6))
def test_mending_changes_only_the_numbers(spelling, line):
    text = f"Since 12-15 May, {spelling} has it."
    [cited] = citations.find(text.format(12, 15))
    assert citations.rewrite(text.format(12, 15), [(cited, None, line, line + 3)]) == text.format(
        line, line + 3
    )
