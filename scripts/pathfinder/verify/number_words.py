"""Numbers that are written as English words: `ninety`, `two hundred and five`, `a third`, `twice`."""

import re

_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES: dict[str, int] = dict(zip((*_SMALL, *_TENS), (*range(20), *range(20, 100, 10)), strict=True))
_DENOMINATORS = {"third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_FACTORS = {"twice": 2, "doubl": 2, "tripl": 3, "quadr": 4}

_DIGIT = "|".join(_SMALL[1:10])
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{_DIGIT})\b)?|{'|'.join(reversed(_SMALL))})"
_BELOW_1000 = rf"(?:(?:a|{_BELOW_100})[ -]hundred(?: (?:and )?{_BELOW_100}\b)?|{_BELOW_100})"

CARDINAL = (
    rf"(?:(?:half )?a(?= (?:thousand|[mb]illion|trillion))|(?:half a|a|{_DIGIT}) dozen|"
    rf"{_BELOW_1000}(?: thousand,? (?:and )?{_BELOW_1000}\b| and a half| point (?:{_DIGIT}))?)(?:\b|(?=fold))"
)
# "A third option" and "the second half" are no shares.
FRACTION = (
    rf"(?:(?:(?:one|two|three|four|nine)[ -](?:{'|'.join(_DENOMINATORS)})s?\b(?![ -]part)|"
    rf"a (?:{'|'.join(_DENOMINATORS)})(?= (?:of|had|have|were|are|more|less|as|\w+e[dr])\b|"
    r"\s*(?:[^\w\s-]|$))|"
    r"(?<!first )(?<!second )(?<!other )(?<!latter )(?<!and a )half\b(?!-| an? )|"
    rf"(?:{_DIGIT}) (?:in|out of) (?:every )?{_BELOW_1000}\b))"
)
FACTOR = r"(?:twice|(?:doubl|tripl|quadrupl)(?:e[ds]|ing|e(?= the\b|\s*[.,;])))\b"


def cardinal_value(words: str) -> float:
    """Return the value of words that `CARDINAL` matches."""
    words = words.lower()
    if words.startswith("half "):
        return cardinal_value(words.removeprefix("half ")) / 2
    if words.endswith(" and a half"):
        return cardinal_value(words.removesuffix(" and a half")) + 0.5
    whole, _, tenths = words.partition(" point ")
    thousands = value = 0
    for word in re.findall("[a-z]+", whole):
        if word == "thousand":
            thousands, value = value * 1000, 0
        elif word == "hundred":
            value *= 100
        elif word == "dozen":
            value *= 12
        elif word == "a":
            value = 1
        else:
            value += _VALUES.get(word, 0)
    return thousands + value + _VALUES.get(tenths, 0) / 10


def fraction_value(words: str) -> float:
    """Return the value, between 0 and 1, of words that `FRACTION` matches."""
    if words.lower() == "half":
        return 0.5
    numerator, rest = re.split("[ -]", words.lower(), maxsplit=1)
    denominator = _DENOMINATORS.get(rest.removesuffix("s")) or cardinal_value(rest)
    return cardinal_value(numerator) / (denominator or 1)


def factor_value(word: str) -> float:
    """Return the value of a word that `FACTOR` matches."""
    return _FACTORS[word[:5].lower()]
