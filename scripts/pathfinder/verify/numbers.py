"""Whether the numbers in a statement stand in the quotations that it rests on."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

_NUMBER = re.compile(
    r"(?<![A-Za-z0-9_.])(?:(?<![\w)%])([-+]))?[$€£₩]?(\d+(?:,\d{3}(?!\d))*(?:\.\d+)*)", re.ASCII
)
_SPELLED = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve"),
)


def find_numbers(text: str) -> list[str]:
    """Return the numbers in a text, in order and in one spelling: `−1,200.50` gives `-1200.5`."""
    with_plain_minus = re.sub(r"−|(?<![\w%])–(?=\d)", "-", text)
    numbers = []
    for sign, written in _NUMBER.findall(unicodedata.normalize("NFKC", with_plain_minus)):
        digits = written.replace(",", "")
        if digits.count(".") == 1:  # with more points it is a version, whose zeros matter
            digits = f"{Decimal(digits).normalize():f}"
        numbers.append(sign + digits)
    return numbers


def unquoted_numbers(text: str, quotations: Iterable[str]) -> list[str]:
    """Return the numbers in `text` that no quotation has.

    A number with no sign matches either sign, and a quotation may spell out a number up to twelve.
    """
    stated = find_numbers(text)
    if not stated:
        return []
    quoted_text = " \n ".join(quotations)
    words = set(re.findall("[a-z]+", quoted_text.lower()))
    quoted = set(find_numbers(quoted_text))
    quoted.update(str(value) for value, word in enumerate(_SPELLED) if word in words)
    unsigned = {number.lstrip("+-") for number in quoted}
    with_plus = {f"+{number}" for number in quoted}
    accepted = quoted | unsigned | with_plus
    return [number for number in dict.fromkeys(stated) if number not in accepted]
