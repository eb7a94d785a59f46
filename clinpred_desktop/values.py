"""Typed text to a value: the same rules for cells, form fields and command-line arguments."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Literal, NamedTuple

from clinpred_desktop.errors import UserError
from clinpred_desktop.wording import quoted

DecimalMark = Literal[".", ","]

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u2060\ufeff]")
_MISSING = {"", "na", "n/a", "n.a", "nan", "null", ".", "<na>", "nat", "#n/a", "#null!", "#nv"}
_YES = {"yes", "y", "true", "1", "ja", "oui", "sí", "si", "wahr", "vrai", "checked"}
_NO = {"no", "n", "false", "0", "nein", "non", "falsch", "faux", "unchecked"}
UNKNOWN = {"?", "??", "unknown", "unk", "not known", "missing", "not recorded", "not done"}


def tidy(text: str) -> str:
    """The text as it reads, without stray spaces or invisible characters."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def fold(text: str) -> str:
    """What two spellings of one name or level have in common."""
    folded = unicodedata.normalize("NFKC", tidy(text)).casefold()
    return folded[:-1] if folded.endswith(".") and folded[-2:-1].isalpha() else folded


def is_missing(text: str) -> bool:
    return fold(text) in _MISSING


def yes_or_no(text: str) -> bool | None:
    key = level_key(text)
    return True if key in _YES else False if key in _NO else None


def level_key(text: str) -> str:
    """Like `fold`, and the code `2.0` is the code `2`."""
    key = fold(text)
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", key)


def match_level(text: str, levels: Sequence[str]) -> int | None:
    """The position of the level that `text` spells, if any."""
    keys = [level_key(level) for level in levels]
    if (key := level_key(text)) in keys:
        return keys.index(key)
    meanings = [yes_or_no(level) for level in levels]
    meaning = yes_or_no(text)
    # Among the codes 0, 1 and 2, nothing says that "yes" is 1.
    if meaning is not None and None not in meanings and meanings.count(meaning) == 1:
        return meanings.index(meaning)
    return None


class Numeral(NamedTuple):
    """What a text means under each decimal mark: None where it cannot be read that way."""

    with_point: float | None
    with_comma: float | None
    suffix: str

    @property
    def ambiguous(self) -> bool:
        readings = (self.with_point, self.with_comma)
        return None not in readings and self.with_point != self.with_comma

    def value(self, mark: DecimalMark) -> float:
        """The reading under `mark`, or else the only reading that there is."""
        readings = (self.with_point, self.with_comma)[:: 1 if mark == "." else -1]
        return next(reading for reading in readings if reading is not None)


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{thousands} '’])\d{{3}}(?:(?P=gap)\d{{3}})*"
    return re.compile(
        rf"[+-]?(?:(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[+-]?\d+)?", re.I | re.A
    )


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_DIGITS_THEN_REST = re.compile(r"([+-]?[.,]?\d(?:[\d.,'’]| (?=\d{3}\b))*(?:[eE][+-]?\d+)?) ?(.*)")
_CURRENCY_FIRST = re.compile(r"(-?)([$£€¥]) ?(.+)")
# Not NFKC, which would read 10² as 102.
_PLAIN_SIGNS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x2212: 45, 0x2013: 45}


def read_numeral(text: str) -> Numeral | None:
    """The number that `text` starts with, and whatever follows it."""
    spelling = tidy(text).translate(_PLAIN_SIGNS)
    if money := _CURRENCY_FIRST.fullmatch(spelling):
        spelling = money.expand(r"\1\3 \2")
    parts = _DIGITS_THEN_REST.fullmatch(spelling)
    if parts is None:
        return None
    with_point, with_comma = (_read_digits(parts[1], mark) for mark in ".,")
    if with_point is None and with_comma is None:
        return None
    return Numeral(with_point, with_comma, parts[2])


def is_unit(suffix: str) -> bool:
    """Whether what follows a number could be its unit, unlike the rest of 20-50 or 3+."""
    return re.match(r"[%°$£€¥]|[^\W\d]", suffix) is not None


def _read_digits(digits: str, mark: str) -> float | None:
    match = _PATTERNS[mark].fullmatch(digits)
    if match is None:
        return None
    value = float(digits.replace(match["gap"] or " ", "").replace(mark, "."))
    return value if math.isfinite(value) else None


def parse_number(text: str, unit: str = "", mark: DecimalMark = ".") -> float:
    """A number that a person typed, with or without its `unit`. `mark` is their usual one."""
    numeral = read_numeral(text)
    if numeral is None or (numeral.suffix and not unit):
        raise UserError(f"{quoted(text)} is not a number.", "Type digits only.")
    if fold(numeral.suffix) not in ("", fold(unit)):
        raise UserError(f"{quoted(text)} is not a number in {unit}.", f"Type it in {unit}.")
    if numeral.ambiguous and mark not in text:
        small, large = sorted((numeral.value("."), numeral.value(",")), key=abs)
        raise UserError(
            f"{quoted(text)} could mean {number_text(small)} or {number_text(large)}.",
            f"Type {number_text(small).replace('.', mark)} or {number_text(large)}.",
        )
    return numeral.value(mark)


def parse_risk(text: str, mark: DecimalMark = ".") -> float:
    """A percentage that a person typed, as a probability strictly between 0 and 1."""
    percent = parse_number(text, "%", mark)
    if not 0 < percent < 100:
        raise UserError(f"{quoted(text)} is not a risk.", "Type a percentage between 0 and 100.")
    return round(percent / 100, 12)


def parse_probability(text: str) -> float:
    """0.2 or 20%. A bare 20 could be either a slip or a percentage, so it is refused."""
    if text.strip().endswith("%"):
        return parse_risk(text)
    if not 0 < (probability := parse_number(text)) < 1:
        raise UserError(f"{quoted(text)} is not a risk.", "Write it as in 0.2 or 20%.")
    return probability


def number_text(value: float, digits: int = 15) -> str:
    """`value` to `digits` significant figures, without needless zeros or exponents."""
    return f"{float(f'{value:.{digits}g}') + 0.0:.15g}"


class DateReading(NamedTuple):
    """Days since 1970 under each order of day and month: None where that is no date."""

    day_first: float | None
    month_first: float | None


_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, 9)
}
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(am|pm)? ?(z|utc|[+-]\d\d:?\d\d)?")
_CLOCK_AT_END = re.compile(rf"[ t:]({_CLOCK.pattern})$")
_DATE = re.compile(
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]{0,2}"
    r"((?<!\d)\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]{0,2}((?<!\d)\d{1,4})",
    re.A,
)
_EPOCH = date(1970, 1, 1).toordinal()


def read_clock(text: str) -> float | None:
    """A time of day, as a share of the day. A time zone is passed over."""
    clock = _CLOCK.fullmatch(fold(text))
    if clock is None or int(clock[2]) > 59:
        return None
    hour = int(clock[1]) % 12 + 12 * (clock[4] == "pm") if clock[4] else int(clock[1])
    share = (hour + int(clock[2]) / 60 + float(clock[3] or 0) / 3600) / 24
    return share if share <= 1 else None


def read_date(text: str) -> DateReading | None:
    if len(text) == 10 and text[4::3] == "--":  # By far the commonest spelling, and the quickest.
        with suppress(ValueError):
            day = date.fromisoformat(text).toordinal() - _EPOCH
            return DateReading(day, day)
    spelling = fold(text)
    time: float | None = 0.0
    if clock := _CLOCK_AT_END.search(spelling):
        spelling, time = spelling[: clock.start()].rstrip(", "), read_clock(clock[1])
    parts = _DATE.fullmatch(spelling)
    if parts is None or time is None:
        return None
    first, second, third = parts.groups()
    if first.isdigit() and len(first) == 4:
        orders = [(first, second, third)] * 2
    elif first.isalpha():
        orders = [(third, first, second)] * 2
    elif second.isalpha() or "." in spelling:  # Nobody writes the month first with dots.
        orders = [(third, second, first)] * 2
    else:
        orders = [(third, second, first), (third, first, second)]
    days = [_days(*order) for order in orders]
    if days == [None, None]:
        return None
    return DateReading(*(None if day is None else day + time for day in days))


def _days(year: str, month: str, day: str) -> int | None:
    if len(year) not in (2, 4):
        return None
    # Records are of the past, so a two-digit year is the latest that is at most a year ahead.
    latest = date.today().year + 1  # noqa: DTZ011
    full_year = int(year) if len(year) == 4 else latest - (latest - int(year)) % 100
    try:
        return date(full_year, _MONTHS.get(month) or int(month), int(day)).toordinal() - _EPOCH
    except ValueError:
        return None


def date_text(days: float) -> str:
    whole, minutes = divmod(round(days * 1440), 1440)
    clock = f" {minutes // 60:02}:{minutes % 60:02}" if minutes else ""
    # Databases write "no end yet" as the last second of 9999, which would round past it.
    return date.fromordinal(min(whole + _EPOCH, date.max.toordinal())).isoformat() + clock
