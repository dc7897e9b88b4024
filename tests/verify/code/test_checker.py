"""Checking code in any Markdown document, with no research around it."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathfinder.text import markdown
from pathfinder.verify.code import anchors, citations, snippet_match
from pathfinder.verify.code.checker import check_code, find_references
from pathfinder.verify.code.source import SourceFile, SourceTree
from tests.code_research.sample import write

code = st.lists(st.integers(0, 30).map(lambda n: f"value_{n} = call({n})"), min_size=1, max_size=30)

FILES = {
    "a.py": "def total(items):\n    return sum(items)\n",
    "x/b.py": "b = 1\n",
    "y/b.py": "b = 2\n",
    "c.py": "\0",
}


def check(root, text, files=FILES):
    write(root, files)
    page = markdown.parse(text)
    return check_code(page, find_references(page), SourceTree(root, root))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`gone.py:1`", "no_such_file"),
        ("`b.py:1`", "ambiguous_path"),
        ("`c.py:1`", "unreadable_file"),
        ("`a.py:9`", "no_such_line"),
        ("`a.py:1` — `subtotal(items)`", "code_mismatch"),
        ("```python\n# a.py:2\nreturn max(items)\n```", "snippet_misplaced"),
        ("```python\nreturn max(items)\n```", "snippet_not_found"),
        ("```text", "unclosed_block"),
    ],
)
def test_a_problem_has_a_code_and_a_line(tmp_path, text, expected):
    [problem] = check(tmp_path, f"Notes.\n\n{text}").problems
    assert problem.code == expected
    assert problem.row == (3 if expected == "snippet_misplaced" else 2)


def test_a_true_citation_gives_its_location(tmp_path):
    result = check(tmp_path, "It is summed at `a.py:2`, and served on localhost:8080.")
    [(row, location)] = result.locations
    assert not result.problems
    assert (row, location.file.path, location.start) == (0, "a.py", 2)


@given(code, st.data())
def test_any_excerpt_is_found_and_no_altered_one(lines, data):
    file = SourceFile("a.py", "\n".join(lines))
    start = data.draw(st.integers(0, len(lines) - 1))
    excerpt = lines[start : data.draw(st.integers(start + 1, len(lines)))]
    assert [(start + 1, start + len(excerpt))] in snippet_match.find(excerpt, file)
    excerpt[data.draw(st.integers(0, len(excerpt) - 1))] += " + 1"
    assert not list(snippet_match.find(excerpt, file))


@given(st.sampled_from(["`a.py:{}-{}`", "lines {}-{} of `a.py`", "[x](a.py#L{}-L{})"]), st.integers(1, 10**6))
def test_rewriting_changes_only_the_numbers(spelling, line):
    text = f"Since 12-15 May, {spelling} has it."
    [cited] = citations.find(text.format(12, 15))
    assert citations.rewrite(text.format(12, 15), [(cited, None, line, line + 3)]) == text.format(
        line, line + 3
    )


@pytest.mark.parametrize(
    ("path", "text", "snippet", "is_found"),
    [
        ("a.py", "x = 1\nhalf = total // 2", ["x = 1", "half = total"], False),
        ("a.py", "x = 1\nhalf = total  # rounded", ["x = 1", "half = total"], True),
        ("a.js", 'x = 1\nurl = "http://a"', ["x = 1", 'url = "http:'], False),
        ("a.js", "x = price\n  * RATE\ny = 2", ["x = price", "y = 2"], False),
        ("a.js", "x = 1\n/*\nWhy.\n*/\ny = 2", ["x = 1", "y = 2"], True),
        ("a.c", "x = price\n  * RATE;\ny = 2;", ["x = price", "y = 2;"], False),
        ("a.c", "x = 1;\n/*\n * Why.\n */\ny = 2;", ["x = 1;", "y = 2;"], True),
        ("a.py", 'x = 1\nunit = "£"', ["x = 1", 'unit = "€"'], False),
    ],
)
def test_a_snippet_may_leave_out_comments_but_not_code(path, text, snippet, is_found):
    assert bool(list(snippet_match.find(snippet, SourceFile(path, text)))) == is_found


def test_a_change_to_a_line_that_starts_like_a_comment_is_a_change(tmp_path):
    text = "function tax(amount) {\n  return amount\n    * TAX_RATE;\n}\n"
    anchor = anchors.create_anchor(SourceFile("a.js", text), 1, 1)
    write(tmp_path, {"a.js": text.replace("TAX_RATE", "DISCOUNT")})
    assert anchors.trace(anchor, SourceTree(tmp_path, tmp_path), [], []).state == "changed"


@pytest.mark.parametrize(("value", "state"), [("1", "holds"), ("2", "changed")])
def test_an_anchor_with_the_older_kind_of_digest_is_still_traced(tmp_path, value, state):
    text = "function one() {\n  // Why.\n  return 1;\n}\n"
    anchor = replace(anchors.create_anchor(SourceFile("a.js", text), 1, 1), body="bf01f7da87")
    write(tmp_path, {"a.js": text.replace("1", value)})
    assert anchors.trace(anchor, SourceTree(tmp_path, tmp_path), [], []).state == state
