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
        ("It cost $1.2bn", "it cost 1,234 million dollars", []),
        ("It cost $8", "it cost 8 billion dollars", ["$8"]),
        ("A 72-million-credit pool", "72 million credits", []),
        ("A 72-billion-credit pool", "72 million credits", ["72-billion"]),
        ("A $5-million grant", "it gave 5,000,000 dollars", []),
        ("It cost €8", "it cost $8", ["€8"]),
        ("About 1,200 came", "1,234 came", []),
        ("It takes two hours", "it takes 120 minutes", []),
        ("It takes two hours", "it takes 2 minutes", ["two hours"]),
        ("Seven patients died", "three patients died", ["Seven patients"]),
        ("Revenue doubled", "revenue rose by 8%", ["doubled"]),
        ("It is 1.4× faster", "it is 40% faster", []),
        ("In Python 3.10", "in Python 3.1", ["3.10"]),
        ("12,5 % der Fälle", "12.5% of cases", []),
        ("1억 2천만 명", "120 million people", []),
        ("한도는 5GB이다", "the limit is 5 MB", ["5GB"]),
        ("20 files make 100 MB", "the limit is 5 MB per file", []),
        ("20 files make 300 MB", "the limit is 5 MB per file", ["20", "300"]),
        ("It is 8 GB", "| Size (MB) | 8 |", ["8 GB"]),
        ("It was $8 million", "Sales, in millions | 8", []),
        ("In 2018–19, for the 9th grade", "for ninth grade in 2018-2019", []),
        ("FTS5 and sqlite3 do", "they do", []),
    ],
)
def test_numbers_that_no_quotation_has(text, quote, missing):
    assert unquoted_numbers(text, [quote]) == missing
