import re

import pytest

from pathfinder.verify.statements import StatementKind, split_statements

CITATIONS = re.compile(r"(?:\s*\[claim_\d+\])+")
TEXT = """\
**No: wait.** It costs 10%. [claim_1] Call `a. B()` first.

### Limits

These are NOT supported:

1. Locks on NFS.
   They break.
   - Even on v4.
2. Sharing

> It is slow
> on Linux. It is fine elsewhere.

| Option | Cost \\| unit | Risk |
|---|---|---|
| Threads | 5 [claim_2] | 5 |
| Processes | | a \\| b |

```
Not a sentence. Nor this.
```
"""


def by_text(text):
    return {statement.text: statement for statement in split_statements(text, trailing=CITATIONS)}


def test_a_text_is_split_into_sentences_headings_and_cells():
    assert [statement.text for statement in split_statements(TEXT, trailing=CITATIONS)] == [
        *("**No: wait.**", "It costs 10%. [claim_1]", "Call `a. B()` first.", "Limits"),
        *("These are NOT supported:", "Locks on NFS.", "They break.", "Even on v4.", "Sharing"),
        *("It is slow on Linux.", "It is fine elsewhere.", "Option", "Cost \\| unit", "Risk"),
        *("Threads", "5 [claim_2]", "5", "Processes", "a \\| b"),
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_offsets_lead_to_each_statement_and_never_overlap(line_end):
    text = TEXT.replace("\n", line_end)
    end_of_last = 0
    for statement in split_statements(text, trailing=CITATIONS):
        assert statement.start >= end_of_last
        assert " ".join(text[statement.start : statement.end].replace(">", "").split()) == statement.text
        end_of_last = statement.end


def test_a_list_item_has_its_lead_in_and_its_heading():
    statements = by_text(TEXT)
    assert statements["Sharing"].lead_in == "These are NOT supported:"
    assert statements["Sharing"].heading == "Limits"
    assert statements["Even on v4."].lead_in == "They break."
    assert statements["It is fine elsewhere."].lead_in == ""
    assert statements["It is fine elsewhere."].in_block_quote


def test_a_cell_has_its_row_and_column():
    cell = by_text(TEXT)["a \\| b"]
    assert (cell.kind, cell.row, cell.column) == (StatementKind.CELL, "Processes", "Risk")
    assert cell.block == by_text(TEXT)["Processes"].block
    assert cell.block != by_text(TEXT)["Threads"].block


@pytest.mark.parametrize(
    "lead_in", ["List these: [claim_3]", "**List these:** [1][2]", "List these [claim_3]:"]
)
def test_a_lead_in_may_have_its_citation_on_either_side_of_its_colon(lead_in):
    assert by_text(f"{lead_in}\n\n- The seller")["The seller"].lead_in == lead_in
