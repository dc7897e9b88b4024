import pytest

from pathfinder.verify.numbers import unquoted_numbers


@pytest.mark.parametrize(
    ("text", "quote", "missing"),
    [
        ("It holds 1,000 pages of 4.0 KB", "1000 pages, each 4 KB", []),
        ("It has 1 writer", "only one writer", []),
        ("It fell by 12%", "a change of −12%", []),
        ("It changed by +12%", "a change of -12%", ["+12"]),
        ("It changed by -12%", "a change of 12%", ["-12"]),
        ("It takes 1.5 s", "it takes 15 s", ["1.5"]),
        ("Since 3.7.0, for 10-20 users", "version 3.7.0 serves 10 to 20 users", []),
        ("최대 30개이다", "at most 300", ["30"]),
        ("FTS5 and sqlite3 do", "they do", []),
    ],
)
def test_numbers_that_no_quotation_has(text, quote, missing):
    assert unquoted_numbers(text, [quote]) == missing
