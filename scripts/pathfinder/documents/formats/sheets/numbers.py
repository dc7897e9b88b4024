"""A cell's value as its number format shows it. Dates are written the ISO way, which can't be misread."""

import datetime
import re
from decimal import ROUND_HALF_UP, Context, Decimal

_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|[0#?][0#?,.]*(?:[eE][+-]0+)?|\.[0#?]+|General|.', re.I)
_NOT_A_CODE = re.compile(r'"[^"]*"|\\.|[_*].|\[(?![hms]+\])[^\]]*\]|General', re.I)
_EPOCH = datetime.datetime(1899, 12, 30)
_LAST_DAY = 2_958_465  # 9999-12-31
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def format_value(value: object, code: str) -> str:
    """Write any value of a cell."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return format_number(value, code)
    if isinstance(value, datetime.datetime):
        return _format_moment(value, _NOT_A_CODE.sub("", code).lower())
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime.time):
        return value.isoformat("seconds" if "s" in code.lower() else "minutes")
    return str(value)


def format_number(value: float, code: str, epoch: datetime.datetime = _EPOCH) -> str:
    """Write a number with the digits, separators, signs and units of its format."""
    general = f"{value:.15g}"
    symbols = _NOT_A_CODE.sub("", code).lower()
    if re.search("[ymdhs]", symbols) and 0 <= value <= _LAST_DAY - 1500:
        elapsed = datetime.timedelta(seconds=round(value * 86400))
        return format_value(elapsed if "[" in symbols else epoch + elapsed, code)
    # Fractions and conditions are rare, and the plain value says the same.
    if not re.search("[0#?]", symbols) or "/" in symbols or re.search(r"\[[<>=]", code):
        return general
    sections = code.split(";")
    section, sign = sections[0], "-" if value < 0 else ""
    if value < 0 and len(sections) > 1 and re.search(r"[-−(▲△]", _without_padding(sections[1])):
        section, sign = sections[1], ""
    elif value == 0 and len(sections) > 2 and sections[2]:
        section = sections[2]
    tokens = _TOKEN.findall(section)
    patterns = [token for token in tokens if re.match(r"\.?[0#?]", token)]
    if len(patterns) > 1:  # a telephone number or the like
        return general
    magnitude = abs(Decimal(general)) * 100 ** tokens.count("%")
    pieces = [_digits(magnitude, token) if token in patterns else _literal(token) for token in tokens]
    return sign + "".join(pieces).strip()


def _without_padding(section: str) -> str:
    return re.sub(r"[_*].|\[[^\]]*\]", "", section)


def _digits(magnitude: Decimal, pattern: str) -> str:
    mantissa, _, exponent = pattern.upper().partition("E")
    unscaled = mantissa.rstrip(",")  # each comma at the end divides by a thousand
    whole, _, fraction = unscaled.partition(".")
    if exponent:
        return f"{float(magnitude):.{len(fraction)}E}"
    if not magnitude and "0" not in pattern:
        return "" if "?" in pattern else "0"
    scaled = magnitude.scaleb(-3 * (len(mantissa) - len(unscaled)))
    rounded = scaled.quantize(Decimal(1).scaleb(-len(fraction)), context=_ROUNDING)
    before, _, after = f"{rounded:{',' if ',' in whole else ''}f}".partition(".")
    after = after.rstrip("0").ljust(fraction.count("0"), "0")
    return before.zfill(whole.count("0")) + (f".{after}" if after else "")


def _literal(token: str) -> str:
    if token.startswith("["):
        currency = re.match(r"\[\$([^-\]]*)", token)
        return currency[1] if currency else ""
    if token[0] in "_*":
        return ""
    return token.removeprefix("\\").strip('"')


def _format_moment(moment: datetime.datetime, symbols: str) -> str:
    """Write those parts of a date and a time that the format shows."""
    time = moment.time().isoformat("seconds" if "s" in symbols else "minutes")
    shows_time = "h" in symbols or "s" in symbols
    if shows_time and "d" not in symbols and "y" not in symbols:
        return time
    date = moment.date().isoformat()
    if "d" not in symbols:
        date = date[:7] if "m" in symbols else date[:4]
    return f"{date} {time}" if shows_time and time.strip("0:") else date
