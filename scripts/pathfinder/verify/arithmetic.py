"""Check the arithmetic that a text shows, such as `16 × 0.2 GB = 3.2 GB`."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import NamedTuple

from pathfinder.verify import units
from pathfinder.verify.quantities import Hedge, Quantity, find_quantities

_OPERATORS = {
    r"\+|\bplus\b": "+",
    r"−|(?<=\s)[-–](?=\s)|\bminus\b": "-",
    r"[×*·]|\b(?:x|times|multiplied by)\b": "*",
    r"÷|/(?![A-Za-z])|\bdivided by\b": "/",
}
_TOKEN = re.compile("|".join([*_OPERATORS, r"/?[^\W\d]+|\S"]))
# These patterns read one letter a token: q for a quantity, o for an operator and w for a word.
_OPERAND = r"\(*qw{0,3}\)*"
_EXPRESSION = re.compile(rf"{_OPERAND}(?:o{_OPERAND}){{0,20}}")
_EQUALS = re.compile(r"w{0,2}=w{0,2}")
_RATE = re.compile(r"/[A-Za-z]|\bper\b|\ban? (?:second|minute|hour|day|week|month|year)\b")
_FUNCTIONS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


class _Token(NamedTuple):
    kind: str
    start: int
    end: int
    symbol: str = ""
    quantity: Quantity | None = None


@dataclass(frozen=True)
class Calculation:
    """An expression with at least one operator, and the quantities that the text gives as its result."""

    start: int
    end: int
    operands: tuple[Quantity, ...]
    results: tuple[Quantity, ...]
    # What it comes to in the numbers as they are written.
    value: float
    # Whether an equals sign joins it to a figure that is not its result.
    is_wrong: bool


def find_calculations(text: str) -> list[Calculation]:
    """Return the calculations that a sentence shows, each with the verdict on its result."""
    quantities = find_quantities(text)
    if len(quantities) < 3:
        return []
    tokens = _tokens(text, quantities)
    kinds = "".join(token.kind for token in tokens)
    spans = [match.span() for match in _EXPRESSION.finditer(kinds)]
    other_side = {}
    for left, right in pairwise(spans):
        if _EQUALS.fullmatch(kinds[left[1] : right[0]]):
            other_side[left] = right
            if "o" not in kinds[left[0] : left[1]]:
                other_side[right] = left
    calculations: list[Calculation] = []
    for span in spans:
        start, end = span
        # An operator beside it leads to a variable, so this is only a part of a formula.
        if "o" in kinds[start:end] and "o" not in kinds[start - 1 : start] + kinds[end : end + 1]:
            other = tokens[slice(*other_side[span])] if span in other_side else []
            calculations += _calculate(text, tokens[start:end], other, quantities)
    return calculations


def follows_from(result: Quantity, inputs: Sequence[Quantity]) -> bool:
    """Tell whether a quantity is the sum, difference, product, ratio or relative change of two others."""
    amounts = [quantity for quantity in inputs if quantity.value and not quantity.is_label]
    for first, second in combinations(amounts[:20], 2):
        if any(_rounds_to(value, result) for value in _outcomes(first, second, result)):
            return True
    return False


def _outcomes(first: Quantity, second: Quantity, result: Quantity) -> Iterator[float]:
    """Yield what two quantities may come to, in the smallest unit of the result's kind."""
    low, high = sorted((_in_base_units(first), _in_base_units(second)))
    kinds = _dimension(first), _dimension(second)
    wanted = _dimension(result)
    if kinds[0] == kinds[1]:
        if wanted == kinds[0] or (kinds[0] == "share" and result.unit == units.POINTS):
            yield from (high + low, high - low)
        elif kinds[0] == "share" and result.next_word.startswith("point"):
            yield 100 * (high - low)
        if wanted == "factor":
            yield high / low
        elif wanted == "share" != kinds[0]:
            yield from (low / high, 1 - low / high, high / low - 1)
        elif not wanted:
            yield from (high / low, high * low)
    elif wanted in kinds and {"", "share", "factor"} & (set(kinds) - {wanted}) and 1 not in (low, high):
        yield from (high * low, high / low, low / high)


def _dimension(quantity: Quantity) -> str:
    return quantity.unit.dimension if quantity.unit else ""


def _tokens(text: str, quantities: Sequence[Quantity]) -> list[_Token]:
    tokens: list[_Token] = []
    position = 0
    for quantity in quantities:
        tokens += map(_token, _TOKEN.finditer(text, position, quantity.start))
        if tokens and tokens[-1].symbol == "of" and len(tokens) > 1 and _is_share(tokens[-2]):
            tokens[-1] = tokens[-1]._replace(kind="o", symbol="*")
        tokens.append(_Token("q", quantity.start, quantity.end, quantity=quantity))
        position = quantity.end
    return [*tokens, *map(_token, _TOKEN.finditer(text, position))]


def _is_share(token: _Token) -> bool:
    return token.quantity is not None and token.quantity.unit == units.PERCENT


def _token(match: re.Match[str]) -> _Token:
    word = match[0]
    for pattern, symbol in _OPERATORS.items():
        found = re.compile(pattern).match(match.string, match.start())
        if found and found[0] == word:
            return _Token("o", *match.span(), symbol)
    if word in ("=", "≈", "equals"):
        return _Token("=", *match.span())
    if word in ("(", ")"):
        return _Token(word, *match.span(), word)
    return _Token("w" if word[-1].isalpha() or word == "~" else ".", *match.span(), word)


def _calculate(
    text: str, tokens: list[_Token], other_side: list[_Token], quantities: Sequence[Quantity]
) -> Iterator[Calculation]:
    """Yield the calculation that these tokens are, unless they can't be worked out."""
    operands = tuple(token.quantity for token in tokens if token.quantity)
    values = _values(tokens)
    if not values or all(operand.is_label for operand in operands):
        return
    results = [each for each in quantities if each not in operands and _is_result(each, operands, values)]
    stated = [token.quantity for token in other_side if token.quantity]
    if len(stated) > 1 and any(_near(*pair, 0.02) for pair in zip(values, _values(other_side), strict=False)):
        results += stated
    start, end = tokens[0].start, operands[-1].end
    if stated:
        start, end = min(start, stated[0].start), max(end, stated[-1].end)
    # A rate may hide a change of unit, and "100 + 20%" has two readings.
    adds_a_share = any(token.symbol in ("+", "-") for token in tokens) and (
        0 < sum(map(_is_share, tokens)) < len(operands)
    )
    is_certain = not adds_a_share and not _RATE.search(text, start, end + 12)
    is_wrong = is_certain and bool(stated) and stated[0] not in results
    yield Calculation(start, end, operands, tuple(results), values[0], is_wrong)


def _values(tokens: Sequence[_Token]) -> list[float]:
    """Work an expression out as it is written, then in the smallest units, then in binary ones."""
    readings: tuple[Callable[[Quantity], float], ...] = (
        lambda quantity: quantity.value,
        _in_base_units,
        lambda quantity: _in_base_units(quantity, binary=True),
    )
    try:
        return [_evaluate(ast.parse(_formula(tokens, reading), mode="eval").body) for reading in readings]
    except (SyntaxError, ValueError, ArithmeticError):
        return []


def _formula(tokens: Sequence[_Token], reading: Callable[[Quantity], float]) -> str:
    formula = ""
    for token in tokens:
        if token.quantity:
            formula += f"({token.quantity.sign}{reading(token.quantity)!r})"
        elif token.kind != "w":
            formula += token.symbol
    # A parenthesis of the sentence may open or close at its edge.
    unclosed = formula.count("(") - formula.count(")")
    return "(" * -unclosed + formula + ")" * unclosed


def _evaluate(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=float() | int() as number):
            return number
        case ast.UnaryOp(op=sign, operand=operand):
            return -_evaluate(operand) if isinstance(sign, ast.USub) else _evaluate(operand)
        case ast.BinOp(left=left, op=symbol, right=right):
            return _FUNCTIONS[type(symbol)](_evaluate(left), _evaluate(right))
    raise ValueError("not arithmetic")


def _is_result(result: Quantity, operands: Sequence[Quantity], values: Sequence[float]) -> bool:
    as_written, decimal, binary = map(abs, values)
    if _rounds_to(decimal, result) or _rounds_to(binary, result, binary=True):
        return True
    same_kind = {operand.unit for operand in operands if _dimension(operand) == _dimension(result)}
    if result.unit and same_kind and result.unit not in same_kind:
        return False
    return any(_rounds_to(value, result, as_written=True) for value in (as_written, decimal))


def _in_base_units(quantity: Quantity, *, binary: bool = False) -> float:
    return quantity.value * (quantity.unit.sizes()[binary] if quantity.unit else 1)


def _rounds_to(value: float, result: Quantity, *, binary: bool = False, as_written: bool = False) -> bool:
    """Tell whether a value, in the smallest unit unless `as_written`, is the result within its rounding."""
    if result.unit and not as_written:
        value /= result.unit.sizes()[binary]
    if result.hedge is not Hedge.NONE and _near(value, result.value, 0.1):
        return True
    within_last_digit = abs(value - result.value) <= 0.501 * result.step * result.scale
    is_round = result.digits.endswith("00") and _near(value, result.value, 0.02)
    return is_round or (within_last_digit and _near(value, result.value, 0.2))


def _near(first: float, second: float, tolerance: float) -> bool:
    return abs(first - second) <= tolerance * max(abs(first), abs(second)) + 1e-12
