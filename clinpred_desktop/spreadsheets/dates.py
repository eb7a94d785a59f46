"""Reading a column of dates, under one order of day and month."""

from collections.abc import Sequence

import numpy as np

from clinpred_desktop.scoring.arrays import Floats
from clinpred_desktop.spreadsheets.grid import Cells, batches
from clinpred_desktop.spreadsheets.kinds import is_no_value
from clinpred_desktop.spreadsheets.numbers import stray_doubts
from clinpred_desktop.spreadsheets.reading import DATES, MISSING, OTHER
from clinpred_desktop.spreadsheets.typed import Choice, Doubt, Raw, Typed
from clinpred_desktop.values import DateReading, read_clock, read_date, tidy
from clinpred_desktop.wording import quoted

_EXCEL_EPOCH = 25569  # Excel's serial number for 1 January 1970.
_ORDERS = {"day-first": 0, "month-first": 1}


def read_dates(raw: Raw) -> Typed:
    cells = raw.cells.as_texts()
    raw = Raw(raw.name, cells, raw.rows, raw.answers)
    used, texts = cells.tally[0], list(cells.texts)
    changed: dict[int, str] = {}
    if raw.answers.keys() - {DATES, OTHER}:
        for code in cells.counts:
            if (reply := raw.reply(code)) is not None:
                texts[code] = changed[code] = reply
    readings = np.full((len(texts), 2), np.nan)
    readings[used] = _readings([texts[code] for code in used.tolist()])
    days, doubts = _settle_order(raw, readings)

    strays = []
    for code in used[np.isnan(readings[used]).all(axis=1)].tolist():
        if is_no_value(texts[code]) or raw.answers.get(OTHER) == MISSING:
            changed[code] = MISSING
        else:
            strays.append(code)
    doubts += stray_doubts(raw, strays, "a date")
    return Typed(days[cells.codes], doubts=doubts, changes=raw.changes(changed))


def _readings(texts: list[str]) -> Floats:
    """Each text's days with the day first and with the month first, or NaN."""
    # A million time stamps share a few thousand days and times, so each part is read once.
    days, times = (
        Cells.joined(
            [Cells.of_texts([text[part] for text in texts[batch]]) for batch in batches(len(texts))]
        )
        for part in (slice(10), slice(10, None))
    )
    clocks = [read_clock(rest[1:]) if rest[0] in " T" else None for rest in times.texts[1:]]
    readings = _read_each(days.texts)[days.codes] + np.array([0, *clocks], float)[times.codes, None]
    unread = np.flatnonzero(np.isnan(readings).all(axis=1))
    readings[unread] = _read_each([texts[position] for position in unread.tolist()])
    return readings


def _read_each(texts: Sequence[str]) -> Floats:
    readings = np.empty((len(texts), 2))
    for position, text in enumerate(texts):
        readings[position] = read_date(text) or _serial(text) or np.nan
    return readings


def _settle_order(raw: Raw, readings: Floats) -> tuple[Floats, list[Doubt]]:
    day_first, month_first = readings.T
    shows = [(np.isnan(b) & ~np.isnan(a)).any() for a, b in (readings.T, readings.T[::-1])]
    # A column that shows neither order, or both, cannot settle the dates that could be either.
    order = shows.index(True) if sum(shows) == 1 else _ORDERS.get(raw.answers.get(DATES, ""))
    days = np.fmin(day_first, month_first)
    unsure = np.flatnonzero(np.abs(day_first - month_first) > 0)
    days[unsure] = np.nan if order is None else readings[unsure, order]
    if order is not None or not len(unsure):
        return days, []
    example = quoted(tidy(raw.cells.texts[unsure[0]]))
    finding = f"dates such as {example} in {{rows}} could have the day or the month first."
    choices = Choice("Day first", "day-first"), Choice("Month first", "month-first")
    return days, [raw.doubt(DATES, finding, raw.positions(unsure.tolist()), *choices)]


def _serial(text: str) -> DateReading | None:
    """A date that has lost its format and shows as Excel's count of days, or as 20240131."""
    text = text.strip()
    if len(text) == 8 and text.isdecimal():
        return read_date(f"{text[:4]}-{text[4:6]}-{text[6:]}")
    if text.replace(".", "", 1).isdecimal() and 3000 < float(text) < 73000:
        return DateReading(float(text) - _EXCEL_EPOCH, float(text) - _EXCEL_EPOCH)
    return None
