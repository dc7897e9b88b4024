"""Whether the numbers in a statement stand in the quotations that it rests on."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

from pathfinder.text.negation import negations
from pathfinder.verify import arithmetic, units, wording
from pathfinder.verify.quantities import Hedge, Quantity, find_quantities

# "(2)", "Step 2" and the "2." of a heading number the text's own parts.
_LIST_NUMBER = re.compile(
    r"(?i)(?<![^\s])\(\d\d?\)(?= +\w)|(?:^|(?<=[:;,] ))\d\d?\)|^\s*\d\d?(?:\.\d)*[.:](?=\s|$)|"
    r"\b(?:step|option|part|item|point|question|scenario|table|figure|row)s? \d\d?(?:(?:–|-| and |"
    r" to )\d\d?)?"
    r"(?![\d%]|[.,]\d)|\d\d?단계"
)
# In a test that the writer proposes, this names a measure and states no figure.
_PERCENTILE = re.compile(r"\b9\d(?:\.9+)?th(?=[ -]percentile)")
# A unit or scale that is given once for many numbers: "Size (MB)", "in millions", "timeout_ms".
_SHARED_UNIT = re.compile(rf"(?:[(\[_]|\bin |\bof |, |\| )({units.UNIT}|{units.CURRENCY})(?! ?\d)")
_SHARED_SCALE = re.compile(rf"(?<![\d\s])\s*\b({units.SCALE})")
_PLURAL = re.compile(r"people|children|men|women|staff|(?!has|was|does|always|perhaps)[a-z]+[^siu]s")
_VERSION = re.compile(r"\d+\.(?:10*|[2-9]0+)")
_ENGLISH = re.compile(r"(?i)\b(?:the|and|of|is|was|were|with|had)\b")
_REMAINDER = re.compile(r"(?i)\b(?:rest|remain\w*|others?|leav\w+)\b")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_ORDINAL = re.compile(rf"\b({'|'.join(_ORDINALS)})\b")
# "2018/19" and "2018–2019" are the same years, and the 19 is no number of its own.
_SHORT_LAST_YEAR = re.compile(r"(?:(?<=\b19\d\d)|(?<=\b20\d\d))[–/]\d\d\b(?![-/.,]?\d|%)")
_YEAR_RANGE = re.compile(r"\b(19|20)\d\d ?[-–/] ?(?:(\d\d)\b(?![-/])|(?:19|20)(\d\d)\b)")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH = re.compile(rf"\b({'|'.join(_MONTHS)})[a-z]*\.? \d")


@dataclass(frozen=True)
class Grounds:
    """The texts in which the numbers of a statement may stand."""

    # Quotations. A share or a factor may also be worked out from two of their numbers.
    quotations: Sequence[str] = ()
    # The text round the quotations, and whatever else may be repeated, such as the user's question.
    context: Sequence[str] = ()
    # Titles, addresses and dates. A bare number in one backs a name or a date, and no measure.
    labels: Sequence[str] = ()
    # Quantities that the text under check has already assumed or worked out.
    established: Sequence[Quantity] = ()


@dataclass(frozen=True)
class NumberCheck:
    """What became of the quantities of one statement."""

    checked: list[Quantity]
    unbacked: list[Quantity]
    # Those that are the writer's own: assumed, or worked out.
    established: list[Quantity]
    wrong_calculations: list[arithmetic.Calculation]


def find_numbers(text: str) -> list[str]:
    """Return the numbers that a text gives in digits, in one spelling: `−1,200.50` gives `-1200.5`."""
    return [quantity.sign + quantity.digits for quantity in find_quantities(text) if quantity.digits]


def unquoted_numbers(text: str, quotations: Iterable[str]) -> list[str]:
    """Return the numbers in `text` that no quotation has, each as `describe` gives it."""
    return unbacked_numbers(text, Grounds(quotations=list(quotations)))


def unbacked_numbers(text: str, grounds: Grounds) -> list[str]:
    """Return the numbers in `text` that the grounds do not back, each as `describe` gives it."""
    unbacked = check_numbers(text, grounds).unbacked
    return list(dict.fromkeys(describe(quantity, grounds) for quantity in unbacked))


def describe(quantity: Quantity, grounds: Grounds) -> str:
    """Name an unbacked quantity by its digits, or as it is written if its unit or scale is the fault."""
    texts = (*grounds.quotations, *grounds.context, *grounds.labels)
    digits = quantity.sign + quantity.digits
    if not quantity.digits or quantity.scale != 1 or any(digits in find_numbers(text) for text in texts):
        counted = quantity.next_word if _PLURAL.fullmatch(quantity.next_word) else ""
        return " ".join(f"{quantity.text} {counted}".split())
    return digits


def check_numbers(text: str, grounds: Grounds) -> NumberCheck:
    """Hold each quantity of a statement against its grounds.

    A quantity is backed if they have it, rounded or in another unit; if the statement assumes it; or if it
    is worked out from backed ones. A number with no sign matches either sign.
    """
    for pattern in (_LIST_NUMBER, _PERCENTILE, _SHORT_LAST_YEAR):
        text = pattern.sub(lambda match: " " * len(match[0]), text)
    stated = find_quantities(text)
    if not stated:
        return NumberCheck([], [], [], [])
    backed = [quantity for quantity in stated if _is_backed(quantity, text, grounds)]
    own = [
        quantity for quantity in stated if quantity not in backed and wording.assumes(text, quantity.start)
    ]
    calculations = arithmetic.find_calculations(text)
    for calculation in calculations:
        is_grounded = any(operand in backed + own for operand in calculation.operands)
        if is_grounded and (calculation.results or calculation.is_wrong):
            own += [each for each in stated if calculation.start <= each.start < calculation.end]
            own += calculation.results
    own += _multiplied_in_words(stated, backed, grounds)
    checked = [each for each in stated if each in backed or not _is_manner_of_speech(each, grounds)]
    unbacked = []
    for quantity in checked:
        if quantity in backed or quantity in own:
            continue
        inputs = [each for each in stated if each in backed + own or each not in checked]
        if _is_worked_out(quantity, inputs, grounds):
            own.append(quantity)
        else:
            unbacked.append(quantity)
    return NumberCheck(checked, unbacked, own, [each for each in calculations if each.is_wrong])


def _multiplied_in_words(
    stated: Sequence[Quantity], backed: list[Quantity], grounds: Grounds
) -> list[Quantity]:
    """Return each count and its total, as in "20 files make 100 MB" where a file is quoted at 5 MB."""
    found = []
    for count in filter(_is_count, stated):
        rates = list(backed)
        for text in grounds.quotations:
            if re.search(rf"\b(?:per|an?|each) {count.next_word.removesuffix('s')}\b", text):
                rates += find_quantities(text)
        for rate, total in product(rates, stated):
            is_total = total.unit and total not in backed and rate.unit and count != rate
            if is_total and arithmetic.follows_from(total, [count, rate]):
                found += [count, total]
    return found


def _is_backed(stated: Quantity, statement: str, grounds: Grounds) -> bool:
    texts = (*grounds.quotations, *grounds.context)
    if stated.name and _VERSION.fullmatch(stated.text):  # version 3.10 is not version 3.1
        version = re.compile(rf"(?<![\d.]){re.escape(stated.text)}(?!\d)")
        return any(map(version.search, (*texts, *grounds.labels)))
    readings = list(_readings(stated, statement))
    shared_units = [unit for text in texts for unit in _shared_units(text)]
    shared_scales = {scale for text in texts for scale in _shared_scales(text)}
    for text in texts:
        for quoted, reading in product(find_quantities(text), readings):
            if _agrees(reading, _in_setting(quoted, reading, text, shared_units, shared_scales)):
                return True
    in_labels = [quantity for label in grounds.labels for quantity in find_quantities(label)]
    measures = [quantity for quantity in in_labels if not quantity.is_plain]
    if any(_agrees(stated, known) for known in (*grounds.established, *measures)):
        return True
    if not stated.is_plain or stated.sign:
        return False
    if _is_count(stated):
        return any(_agrees(stated, known) for known in in_labels if known.next_word)
    return any(stated.digits in _numbers_in_names(text) for text in (*texts, *grounds.labels))


def _readings(stated: Quantity, statement: str) -> Iterator[Quantity]:
    """Yield a quantity, and the others that say the same: 0.4 or 1.4× for 40%, or the other 60%."""
    yield stated
    if stated.unit == units.TIMES and 1 < stated.value < 2:
        yield replace(stated, number=100 * (stated.value - 1), step=100 * stated.step, unit=units.PERCENT)
    if stated.unit == units.PERCENT and stated.value < 100:
        yield replace(stated, number=stated.value / 100, step=stated.step / 100, unit=None, digits="")
        yield replace(stated, number=1 + stated.value / 100, step=stated.step / 100, unit=units.TIMES)
        if stated.hedge is Hedge.ABOUT or negations(statement) or _REMAINDER.search(statement):
            yield replace(stated, number=100 - stated.value, hedge=Hedge.NONE)


def _in_setting(
    quoted: Quantity, stated: Quantity, text: str, shared_units: list[units.Unit], shared_scales: set[float]
) -> Quantity:
    """Give a quoted number the unit and scale that it may have: its table's, or else the stated unit."""
    if quoted.is_label and not quoted.name:
        return quoted
    if quoted.scale == 1 and stated.scale in shared_scales:
        quoted = replace(quoted, scale=stated.scale)
    if quoted.unit or not stated.unit or (_is_count(quoted) and _ENGLISH.search(text)):
        return quoted
    shared = [unit for unit in shared_units if unit.dimension == stated.unit.dimension]
    if shared and stated.unit not in shared:
        return replace(quoted, unit=shared[0])
    return replace(quoted, unit=stated.unit) if quoted.digits else quoted


@lru_cache(maxsize=4096)
def _shared_units(text: str) -> list[units.Unit]:
    return [unit for spelling in _SHARED_UNIT.findall(text) if (unit := units.unit_named(spelling))]


@lru_cache(maxsize=4096)
def _shared_scales(text: str) -> list[float]:
    return [units.scale_named(spelling) for spelling in _SHARED_SCALE.findall(text)]


@lru_cache(maxsize=4096)
def _numbers_in_names(text: str) -> frozenset[str]:
    """Return the digits of names, versions and dates: 779 of `pep-0779`, 3.7 of `v3.7.2`, 3 of `March`."""
    found = {str(_MONTHS.index(month) + 1) for month in _MONTH.findall(text)}
    found.update(str(_ORDINALS.index(word) + 1) for word in _ORDINAL.findall(text.lower()))
    for century, short_year, year in _YEAR_RANGE.findall(text):
        found.update((century + (short_year or year), short_year or year))
    measures = [quantity for quantity in find_quantities(text) if not quantity.is_plain]
    for match in re.finditer(r"\d+(?:,\d{3})*(?:\.\d+)*", text):
        if not any(measure.start <= match.start() < measure.end for measure in measures):
            parts = match[0].split(".")
            shortest = min(2, len(parts))
            for length in range(shortest, len(parts) + 1):
                found.update(find_numbers(".".join(parts[:length])))
    return frozenset(found)


def _is_count(quantity: Quantity) -> bool:
    """Tell whether a quantity counts things, as `40 patients` does."""
    return (
        not quantity.is_label and "." not in quantity.digits and bool(_PLURAL.fullmatch(quantity.next_word))
    )


def _agrees(stated: Quantity, quoted: Quantity) -> bool:
    """Tell whether a stated quantity is the quoted one, allowing for its unit and for fair rounding."""
    if stated.sign and stated.sign != (quoted.sign or "+"):
        return False
    if stated.digits.count(".") > 1 or quoted.digits.count(".") > 1:
        return stated.digits in (quoted.digits, f"{quoted.digits}.0")
    if not stated.unit:
        if quoted.unit and (stated.is_label or _is_count(stated)) and quoted.unit.dimension != "time":
            return stated.is_label and stated.digits == quoted.digits
        return _is_fair(stated, quoted.value, exactly=stated.is_label or quoted.is_label)
    if not quoted.unit or quoted.unit.dimension != stated.unit.dimension:
        return False
    sizes = zip(quoted.unit.sizes(), stated.unit.sizes(), strict=True)
    return any(_is_fair(stated, quoted.value * size / stated_size) for size, stated_size in sizes)


def _is_fair(stated: Quantity, figure: float, *, exactly: bool = False) -> bool:
    """Tell whether a stated quantity is a fair way to give a figure in the same unit."""
    if math.isclose(stated.value, figure):
        return True
    if exactly or not figure:
        return False
    if stated.hedge is Hedge.MORE_THAN:
        return stated.value < figure < 1.5 * stated.value
    if stated.hedge is Hedge.LESS_THAN:
        return stated.value / 1.5 < figure < stated.value
    error = abs(stated.value - figure)
    half_step = 0.501 * stated.step * stated.scale
    zeros = len(re.findall("0(?=0*$)", f"{stated.number:.0f}")) if stated.step == 1 else 0
    if stated.hedge is Hedge.ABOUT:
        return error <= 0.05 * figure or error <= min(half_step * 10**zeros, 0.25 * figure)
    return error <= min(half_step, 0.07 * figure) or (zeros > 1 and error <= 0.01 * figure)


def _is_manner_of_speech(stated: Quantity, grounds: Grounds) -> bool:
    """Tell whether a number in words, as in "two reasons", has no counterpart that it could misstate."""
    if stated.digits or stated.scale != 1 or not stated.text.isascii():
        return False
    is_share_or_factor = stated.unit in (units.PERCENT, units.TIMES) and "cent" not in stated.text
    if not is_share_or_factor and (stated.number > 12 or (stated.unit and stated.unit.dimension != "time")):
        return False
    for text in grounds.quotations:
        for quoted in find_quantities(text):
            if stated.unit and quoted.unit and stated.unit.dimension == quoted.unit.dimension:
                return False
            if stated.unit == units.TIMES and quoted.unit == units.PERCENT and stated.text.endswith("ed"):
                return False
            same_noun = stated.next_word.removesuffix("s") == quoted.next_word.removesuffix("s")
            if same_noun and stated.number > 1 and _is_count(stated):
                return False
    return True


def _is_worked_out(stated: Quantity, inputs: Sequence[Quantity], grounds: Grounds) -> bool:
    """Tell whether a quantity follows from two beside it or, if it compares, from two in one quotation."""
    if stated.is_label:
        return False
    if arithmetic.follows_from(stated, [*inputs, *grounds.established[-6:]]):
        return True
    is_share = stated.unit == units.PERCENT and (stated.hedge is Hedge.ABOUT or not stated.digits)
    if not is_share and stated.unit not in (units.TIMES, units.POINTS):
        return False
    for text in grounds.quotations:
        quoted = [each for each in find_quantities(text) if not is_share or each.unit != units.PERCENT]
        if arithmetic.follows_from(stated, quoted):
            return True
    return False
