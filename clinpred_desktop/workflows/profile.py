"""A column at a glance, for `inspect` and the Data step."""

from dataclasses import dataclass

import numpy as np

from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.wording import count, listed

_BINS = 24


@dataclass(frozen=True)
class Profile:
    missing: int
    summary: str
    counts: list[int]  # For each level, or for each bin of a histogram.
    ends: tuple[str, str] | None = None  # Of the histogram.


def profile(column: Column) -> Profile:
    known = column.values[~np.isnan(column.values)]
    doubted = sum(
        int(np.isnan(column.values[doubt.positions]).sum()) for doubt in column.typed.doubts
    )
    missing = len(column.values) - len(known) - doubted
    if not len(known):
        return Profile(missing, "no values", [])
    if column.kind.has_levels:
        counts = np.bincount(known.astype(int), minlength=len(column.levels)).tolist()
        sizes = [f"{level} ({n:,})" for level, n in zip(column.levels, counts, strict=True)]
        return Profile(missing, listed(sizes, most=6), counts)
    if column.kind not in (Kind.NUMBER, Kind.DATE):
        return Profile(missing, count(len(column.typed.levels), "different value"), [])
    lowest, highest = float(known.min()), float(known.max())
    ends = column.describe(lowest), column.describe(highest)
    # Halved, so that the widest range of numbers does not overflow.
    span = (highest / 2 - lowest / 2) / _BINS or 1
    if not (known % 1).any():  # Equally many whole numbers in each bin, or there are false peaks.
        span = (np.floor(2 * span) + 1) / 2 if highest > lowest else 1
    bins = ((known / 2 - lowest / 2) / span).astype(int)
    summary = f"{ends[0]} to {ends[1]}"
    if column.kind is Kind.NUMBER:
        summary += f", median {column.describe(float(np.median(known)))}"
    counts = np.bincount(bins.clip(max=_BINS - 1)).tolist()
    return Profile(missing, summary, counts, ends)
