"""The units and scale words that a number may carry, in the spellings that people use."""

import re
from functools import cache
from typing import NamedTuple


class Unit(NamedTuple):
    """What a unit measures, and its size in the smallest unit of that kind."""

    dimension: str
    size: float = 1
    # Its size when a kilobyte is taken as 1,024 bytes. People write KB and KiB for either.
    binary_size: float = 0

    def sizes(self) -> tuple[float, float]:
        """Return the unit's size in the decimal reading and in the binary one."""
        return self.size, self.binary_size or self.size


PERCENT = Unit("share", 0.01)
POINTS = Unit("points", 0.01)
TIMES = Unit("factor")
_DAY = 86_400

_CURRENCIES = {
    r"(?:US|[ACS]|HK|NZ)?\$|USD": Unit("dollars"),
    r"€|EUR": Unit("euros"),
    r"£|GBP": Unit("pounds"),
    r"₩|KRW": Unit("won"),
    r"¥|JPY|CNY": Unit("yen or yuan"),
}
# A spelling comes before any other that it begins with. Single letters are read in one case only.
_UNITS = {
    r"(?:percentage|percent|%)[ -]?points?|pp|[%％]p|퍼센트 ?포인트|%포인트": POINTS,
    r"basis points?": Unit("points", 0.0001),
    r"[%％]|per ?cent|pct|Prozent|pour cent|por ciento|퍼센트|パーセント": PERCENT,
    # Before another number, these multiply.
    r"(?:×|(?-i:x)|times)(?!\s*[($€£]*\d)|fold|배|倍": TIMES,
    r"kbps|kbits?|kilobits?": Unit("bits", 1e3),
    r"mbps|mbits?|megabits?": Unit("bits", 1e6),
    r"gbps|gbits?|gigabits?": Unit("bits", 1e9),
    r"bytes?|바이트": Unit("bytes"),
    r"ki?b|k(?:ilo|ibi)bytes?": Unit("bytes", 1e3, 2**10),
    r"mi?b|me(?:ga|bi)bytes?": Unit("bytes", 1e6, 2**20),
    r"gi?b|gi(?:ga|bi)bytes?": Unit("bytes", 1e9, 2**30),
    r"ti?b|te(?:ra|bi)bytes?": Unit("bytes", 1e12, 2**40),
    r"pi?b|pe(?:ta|bi)bytes?": Unit("bytes", 1e15, 2**50),
    r"ns|nanoseconds?": Unit("time", 1e-9),
    r"[µμ]s|microseconds?": Unit("time", 1e-6),
    r"ms|msecs?|milliseconds?|밀리초": Unit("time", 1e-3),
    r"(?-i:s)|secs?|seconds?|초|秒": Unit("time"),
    r"mins?|minutes?|분(?![의기])": Unit("time", 60),
    r"(?-i:h)|hrs?|hours?|시간": Unit("time", 3600),
    r"days?": Unit("time", _DAY),
    r"weeks?": Unit("time", 7 * _DAY),
    r"months?|개월": Unit("time", 365.25 / 12 * _DAY),
    r"years?|yrs?": Unit("time", 365.25 * _DAY),
    r"[µμ]g|mcg|micrograms?": Unit("mass", 1e-6),
    r"mg|milligrams?": Unit("mass", 1e-3),
    r"(?-i:g)|grams?": Unit("mass"),
    r"kg|kilograms?": Unit("mass", 1e3),
    r"lbs?": Unit("mass", 453.592),
    r"tonnes?|tons?": Unit("mass", 1e6),
    r"nm|nanomet(?:er|re)s?": Unit("length", 1e-9),
    r"mm|millimet(?:er|re)s?": Unit("length", 1e-3),
    r"cm|centimet(?:er|re)s?": Unit("length", 1e-2),
    r"met(?:er|re)s?": Unit("length"),
    r"km|kilomet(?:er|re)s?": Unit("length", 1e3),
    r"inch(?:es)?": Unit("length", 0.0254),
    r"ft|feet|foot": Unit("length", 0.3048),
    r"miles?": Unit("length", 1609.344),
    r"ml|millilit(?:er|re)s?": Unit("volume", 1e-3),
    r"(?-i:L)|lit(?:er|re)s?": Unit("volume"),
    r"hz|hertz": Unit("frequency"),
    r"khz": Unit("frequency", 1e3),
    r"mhz": Unit("frequency", 1e6),
    r"ghz": Unit("frequency", 1e9),
    r"kwh|kilowatt[ -]hours?": Unit("energy", 1e3),
    r"mwh|megawatt[ -]hours?": Unit("energy", 1e6),
    r"gwh|gigawatt[ -]hours?": Unit("energy", 1e9),
    r"twh|terawatt[ -]hours?": Unit("energy", 1e12),
    r"(?-i:W)|watts?": Unit("power"),
    r"kw|kilowatts?": Unit("power", 1e3),
    r"(?-i:MW)|megawatts?": Unit("power", 1e6),
    r"gw|gigawatts?": Unit("power", 1e9),
    r"° ?C|℃|degrees C(?:elsius)?": Unit("celsius"),
    r"° ?F|℉|degrees F(?:ahrenheit)?": Unit("fahrenheit"),
    r"(?:US )?dollars?|USD|달러": Unit("dollars"),
    r"cents?": Unit("dollars", 0.01),
    r"euros?|EUR|€(?!\d)|유로": Unit("euros"),
    r"GBP": Unit("pounds"),
    r"KRW|원": Unit("won"),
}
_SCALES = {
    r"thousands?|(?<=\d)k|천(?!만)|千(?!万)": 1e3,
    r"만(?!큼)|万": 1e4,
    r"millions?|mn|mio|(?<=\d)(?-i:M)|백만|百万": 1e6,
    r"천만|千万": 1e7,
    r"억|億|亿": 1e8,
    r"billions?|bn|(?<=\d)(?-i:B)": 1e9,
    r"trillions?|tn|조|兆": 1e12,
}

CURRENCY = "|".join(_CURRENCIES)
UNIT = rf"(?i:{'|'.join(_UNITS)})(?![A-Za-z])"
SCALE = rf"(?i:{'|'.join(_SCALES)})(?![A-Za-z])"


@cache
def unit_named(spelling: str) -> Unit | None:
    """Return the unit or currency that is written like this, if there is one."""
    for pattern, unit in (_UNITS | _CURRENCIES).items():
        if re.fullmatch(pattern, spelling, re.IGNORECASE):
            return unit
    return None


@cache
def scale_named(spelling: str) -> float:
    """Return what a scale word or letter multiplies by: 1e6 for `million` or `M`, and 1 for anything else."""
    for pattern, factor in _SCALES.items():
        if re.fullmatch(rf"0(?:{pattern})", f"0{spelling}", re.IGNORECASE):
            return factor
    return 1
