"""Find the quantities in a text: each number with its sign, scale, unit and hedge."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto
from functools import cached_property, lru_cache

from pathfinder.verify import number_words, units
from pathfinder.verify.units import Unit

_DIGITS = (
    r"(?<!\d,)\d+,\d\d?(?!\d|[,.]\d)|\d+(?:[,\u00a0\u2009\u202f]\d{3}(?!\d))*(?:\.\d+)*|(?<![^\s(=<>])\.\d+"
)
_IN_DIGITS = (
    rf"(?:(?<![\w)%])(?P<sign>[-+−–]))?(?:(?P<currency>{units.CURRENCY}) ?)?(?P<digits>{_DIGITS})"
    r"(?:(?:[eE]| ?[×x] ?10\^)(?P<exponent>[-+]?\d\d?)\b)?"
)
_IN_WORDS = (
    rf"(?P<fraction>{number_words.FRACTION})|(?P<factor>{number_words.FACTOR})|"
    rf"(?P<cardinal>{number_words.CARDINAL})"
)
_QUANTITY = re.compile(rf"(?<![A-Za-z0-9_.])(?:{_IN_DIGITS}|(?ai:{_IN_WORDS}))")
_SUFFIX = re.compile(rf"(?:(?:-|\s*)(?P<scale>{units.SCALE}))?(?:\+?(?:-|\s*)(?P<unit>{units.UNIT}))?")
_MILLIONS_OF_MONEY = re.compile(r"m\b")
_NEXT_WORD = re.compile(r"[ -]([a-z]{3,})\b")
_NAME_BEFORE = re.compile(r"\b([A-Z][A-Za-z]*|version|release|section|issue)(?:[ -]| ?#)\Z")
_NO_NAMES = re.compile(
    r"(?i)an?|the|in|on|at|by|of|to|for|from|with|and|but|or|so|only|just|all|some|since|until|after|before|"
    r"about|around|roughly|nearly|almost|over|under|between|these|those|its|if|when|then"
)
_RANGE = re.compile(r"\s*(?:[-–—~〜]|to|and|or|vs\.?)\s*")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")


class Hedge(Enum):
    """How a quantity is said to relate to the true figure."""

    NONE = auto()
    ABOUT = auto()
    MORE_THAN = auto()
    LESS_THAN = auto()


_HEDGES_BEFORE = {
    Hedge.ABOUT: re.compile(
        r"(?i)(?:\b(?:about|around|roughly|approximately|approx\.|nearly|almost|some|close to|circa|near|"
        r"order of)|(?<![\d%])[~≈]|약|대략|約|约)\s*\Z"
    ),
    Hedge.MORE_THAN: re.compile(r"(?i)(?:\b(?:more than|over|above|at least|exceed(?:s|ed)?)|[>≥])\s*\Z"),
    Hedge.LESS_THAN: re.compile(r"(?i)(?:\b(?:(?:less|fewer) than|under|below|at most|within)|[<≤])\s*\Z"),
}
_HEDGE_AFTER = re.compile(r" or so\b|\s?(?:정도|가량|안팎|내외)")


@dataclass(frozen=True)
class Quantity:
    """A number as a text gives it. For `about $1.50 billion`, `number` is 1.5 and `scale` is 1e9."""

    text: str
    start: int
    end: int
    # Without its sign. A version with several points, such as 3.7.0, has only its digits.
    number: float
    # The digits in one spelling, without separators or needless zeros. Empty for a number in words.
    digits: str = ""
    # The value of its last digit: 0.01 for 1.50.
    step: float = 1
    sign: str = ""
    scale: float = 1
    unit: Unit | None = None
    hedge: Hedge = Hedge.NONE
    # With no unit, the word that follows it, which may be what it counts.
    next_word: str = ""
    # The word that it forms a name with, as in `PEP 779` or `March 2025`.
    name: str = ""

    @property
    def value(self) -> float:
        """The number with its scale."""
        return self.number * self.scale

    @property
    def is_plain(self) -> bool:
        """Whether it has neither unit nor scale."""
        return self.unit is None and self.scale == 1

    @cached_property
    def is_label(self) -> bool:
        """Whether it is a year, a version or part of a name, which are never rounded or added up."""
        return self.is_plain and bool(self.name or _YEAR.fullmatch(self.text) or self.digits.count(".") > 1)


@lru_cache(maxsize=4096)
def find_quantities(text: str) -> tuple[Quantity, ...]:
    """Return the quantities of a text in order. Both ends of a range such as `5–10%` get its unit."""
    found: list[Quantity] = []
    for match in _QUANTITY.finditer(text):
        if found and match.start() < found[-1].end:
            continue
        quantity = _with_surroundings(text, _with_suffix(text, _bare_quantity(match)))
        gap = text[found[-1].end : quantity.start] if found else None
        if gap is not None and _continues(found[-1], gap, quantity):
            quantity = _joined(text, found.pop(), quantity)
        elif gap is not None and _RANGE.fullmatch(gap) and not found[-1].is_label:
            found[-1], quantity = _as_range(found[-1], quantity)
        found.append(quantity)
    return tuple(found)


def _bare_quantity(match: re.Match[str]) -> Quantity:
    quantity = Quantity(match[0], *match.span(), number=0)
    if match["fraction"]:
        share = number_words.fraction_value(match[0])
        return replace(quantity, number=100 * share, step=10, unit=units.PERCENT)
    if match["factor"]:
        return replace(quantity, number=number_words.factor_value(match[0]), unit=units.TIMES)
    if match["cardinal"]:
        return replace(quantity, number=number_words.cardinal_value(match[0]))
    with_decimal_point = re.sub(r",(?=\d\d?\Z)", ".", match["digits"])
    digits = re.sub(r"[^\d.]", "", with_decimal_point)
    if digits.count(".") > 1:
        return replace(quantity, digits=digits)
    return replace(
        quantity,
        number=float(digits),
        digits=f"{Decimal(digits).normalize():f}",
        step=0.1 ** len(digits.partition(".")[2]),
        sign=re.sub("[−–]", "-", match["sign"] or ""),
        scale=10.0 ** int(match["exponent"] or 0),
        unit=units.unit_named(match["currency"] or ""),
    )


def _with_suffix(text: str, quantity: Quantity) -> Quantity:
    """Add the scale and the unit that follow a number."""
    if quantity.unit and (millions := _MILLIONS_OF_MONEY.match(text, quantity.end)):
        return replace(quantity, text=text[quantity.start : millions.end()], end=millions.end(), scale=1e6)
    suffix = _SUFFIX.match(text, quantity.end)
    if not suffix or not suffix[0] or quantity.digits.count(".") > 1:
        return quantity
    if suffix[0] == "s" and _YEAR.fullmatch(quantity.text):  # the 1990s
        return quantity
    return replace(
        quantity,
        text=text[quantity.start : suffix.end()],
        end=suffix.end(),
        scale=quantity.scale * units.scale_named(suffix["scale"] or ""),
        unit=quantity.unit or units.unit_named(suffix["unit"] or ""),
    )


def _with_surroundings(text: str, quantity: Quantity) -> Quantity:
    """Add what the words before and after a quantity say of it."""
    before = text[max(0, quantity.start - 30) : quantity.start]
    hedge = next((hedge for hedge, words in _HEDGES_BEFORE.items() if words.search(before)), Hedge.NONE)
    if _HEDGE_AFTER.match(text, quantity.end):
        hedge = Hedge.ABOUT
    quantity = replace(quantity, hedge=hedge)
    if quantity.unit:
        return quantity
    name = _NAME_BEFORE.search(before)
    if name and quantity.digits and quantity.is_plain and not _NO_NAMES.fullmatch(name[1]):
        quantity = replace(quantity, name=name[1])
    next_word = _NEXT_WORD.match(text, quantity.end)
    return replace(quantity, next_word=next_word[1]) if next_word else quantity


def _continues(first: Quantity, gap: str, second: Quantity) -> bool:
    """Tell whether two quantities are the parts of one, as in `1억 2천만`."""
    return gap in ("", " ") and not first.text.isascii() and not first.unit and first.scale > second.value > 0


def _joined(text: str, first: Quantity, second: Quantity) -> Quantity:
    return replace(
        second,
        text=text[first.start : second.end],
        start=first.start,
        number=(first.value + second.value) / second.scale,
        digits="",
        hedge=first.hedge,
    )


def _as_range(low: Quantity, high: Quantity) -> tuple[Quantity, Quantity]:
    """Share out the unit, scale and hedge that a range writes only once."""
    if low.scale == 1 and low.number < high.number and low.unit in (None, high.unit or low.unit):
        low = replace(low, scale=high.scale)
    if not low.unit:
        low = replace(low, unit=high.unit, next_word=high.next_word)
    elif not high.unit and not high.is_label and not low.text[0].isalnum():
        high = replace(high, unit=low.unit, next_word="")
    if low.hedge is Hedge.ABOUT:
        high = replace(high, hedge=Hedge.ABOUT)
    return low, high
