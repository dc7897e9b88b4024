"""How much work each depth of research does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Depth:
    """One setting of `--depth`."""

    # How many holes are explored, unless the user gives a number.
    iterations: int
    has_review: bool
    # How often sentences that failed the audit go back to the writer.
    max_mends: int
    # How many pages of quotations the writer is given.
    quotation_pages: int
    # How many characters a worker may read for one hole.
    hole_reading: int
    # How many the writer may read. From quotations alone, it misses what joins the facts.
    writer_reading: int
    # The longest first draft that the writer is asked for.
    answer_words: int


DEPTHS = {
    "quick": Depth(
        iterations=4,
        has_review=False,
        max_mends=1,
        quotation_pages=2,
        hole_reading=10_000,
        writer_reading=24_000,
        answer_words=900,
    ),
    "standard": Depth(
        iterations=12,
        has_review=True,
        max_mends=2,
        quotation_pages=4,
        hole_reading=20_000,
        writer_reading=160_000,
        answer_words=2000,
    ),
    "thorough": Depth(
        iterations=25,
        has_review=True,
        max_mends=3,
        quotation_pages=6,
        hole_reading=40_000,
        writer_reading=240_000,
        answer_words=3500,
    ),
}
DEFAULT_DEPTH = "standard"
# How many workers a session with a depth runs side by side, unless the user gives a number.
DEFAULT_WORKERS = 3
