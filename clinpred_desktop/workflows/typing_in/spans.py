"""Bands of a number as a paper prints them, such as "<45", "45-64" and "65 or more"."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from clinpred_desktop.errors import UserError
from clinpred_desktop.values import DecimalMark, fold, number_text, parse_number
from clinpred_desktop.wording import quoted

_NUMBER = r"[-−]?\d+(?:[.,]\d+)?"
_LOW = rf"(?:(?P<over>>|over|above|more than)|>=|≥|from)? ?(?P<low>{_NUMBER})"
_HIGH = rf"(?:(?P<under><|under|below|less than)|<=|≤|up to)? ?(?P<high>{_NUMBER})"
_SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<low>(?P<high>{_NUMBER}))",
        rf"{_LOW} ?(?:to|-|–) ?{_HIGH}",
        rf"{_LOW}(?: ?\+| or more| or over| and over)?",
        rf"{_HIGH}(?: or less| or under| or fewer)?",
    )
]


@dataclass(frozen=True)
class Span:
    text: str
    low: float
    high: float
    over: bool  # Its low end is not in it.
    under: bool  # Nor its high end.
    step: float  # One in the last digit of its high end.

    def holds(self, value: float) -> bool:
        above = value > self.low if self.over else value >= self.low
        return above and (value < self.high if self.under else value <= self.high)


def read_span(text: str, mark: DecimalMark) -> Span:
    found = next(filter(None, (spelling.fullmatch(fold(text)) for spelling in _SPELLINGS)), None)
    parts = found.groupdict() if found else {}
    low = parse_number(parts["low"], mark=mark) if "low" in parts else -math.inf
    high = parse_number(parts["high"], mark=mark) if "high" in parts else math.inf
    if not found or low > high:
        raise UserError(
            f"{quoted(text)} is not a band.", "Write it as in “under 45”, “45 to 64” or “65+”."
        )
    decimals = len(parts.get("high", "").replace(",", ".").partition(".")[2])
    return Span(text, low, high, bool(parts.get("over")), bool(parts.get("under")), 0.1**decimals)


def banded(name: str, bands: Sequence[tuple[Span, str]], ends: tuple[float, float]) -> str:
    """A formula that gives each band's own. They must cover all between the `ends`, once."""
    bands = sorted(bands, key=lambda band: (band[0].low, band[0].over))
    spans = [span for span, _ in bands]
    if len(spans) < 2:
        raise UserError(f"{quoted(spans[0].text)} is the only band.", "Give a row for every band.")
    for lower, upper in pairwise(spans):
        _check_meeting(lower, upper)
    for end, span in zip(ends, (spans[0], spans[-1]), strict=True):
        if not (span.holds(end) or spans[0].low < end < spans[-1].high):
            raise UserError(f"No band holds {number_text(end)}.", "Add one, or widen the nearest.")
    formula = bands[0][1]
    if not any(span.over for span in spans[1:]):
        later = ", ".join(f"{span.low!r}, {value}" for span, value in bands[1:])
        return f"bands({name}, {formula}, {later})"
    for span, value in bands[1:]:
        formula = f"if({name} {'>' if span.over else '>='} {span.low!r}, {value}, {formula})"
    return formula


def _check_meeting(lower: Span, upper: Span) -> None:
    gap = upper.low - lower.high
    if lower.high == math.inf:  # "From 45" runs to the next start.
        meet = lower.low < upper.low
    elif gap == 0:
        meet = lower.under != upper.over
    else:  # As in "45 to 64" and then "65 to 74".
        meet = 0 < gap < 1.001 * lower.step and not (lower.under or upper.over)
    if not meet:
        raise UserError(
            f"{quoted(lower.text)} and {quoted(upper.text)} overlap or leave a gap.",
            "Put each value in one band, as in “45 to under 65” and “65 or more”.",
        )
