"""Reading a column of dates, under one order of day and month."""

import numpy as np

from clinpred_desktop.spreadsheets.kinds import is_no_value
from clinpred_desktop.spreadsheets.numbers import stray_doubts
from clinpred_desktop.spreadsheets.reading import DATES, MISSING, OTHER
from clinpred_desktop.spreadsheets.typed import Choice, Raw, Typed
from clinpred_desktop.values import DateReading, read_date, tidy
from clinpred_desktop.wording import quoted

_EXCEL_EPOCH = 25569  # Excel's serial number for 1 January 1970.


def read_dates(raw: Raw) -> Typed:
    cells = raw.cells.as_texts()
    raw = Raw(raw.name, cells, raw.rows, raw.answers)
    readings: dict[int, DateReading] = {}
    changed: dict[int, str] = {}
    strays = []
    for code in cells.counts:
        reply = raw.reply(code)
        text = cells.texts[code] if reply is None else reply
        if reading := read_date(text) or _serial(text):
            readings[code] = reading
            changed |= {} if reply is None else {code: reply}
        elif is_no_value(text):
            changed[code] = MISSING
        else:
            strays.append(code)

    day_first = any(reading.month_first is None for reading in readings.values())
    month_first = any(reading.day_first is None for reading in readings.values())
    unsure = [c for c, r in readings.items() if None not in r and r.day_first != r.month_first]
    doubts = []
    if day_first == month_first:  # The column shows neither order, or both.
        month_first = raw.answers.get(DATES) == "month-first"
        if unsure and raw.answers.get(DATES) not in ("day-first", "month-first"):
            example = quoted(tidy(cells.texts[unsure[0]]))
            doubts.append(
                raw.doubt(
                    DATES,
                    f"dates such as {example} in {{rows}} could have the day or the month first.",
                    raw.positions(unsure),
                    Choice("Day first", "day-first"),
                    Choice("Month first", "month-first"),
                )
            )
            for code in unsure:
                del readings[code]

    days = np.full(len(cells.texts), np.nan)
    for code, reading in readings.items():
        days[code] = next(day for day in reading[:: -1 if month_first else 1] if day is not None)
    if raw.answers.get(OTHER) == MISSING:
        changed |= dict.fromkeys(strays, MISSING)
    else:
        doubts += stray_doubts(raw, strays, "a date")
    return Typed(days[cells.codes], doubts=doubts, changes=raw.changes(changed))


def _serial(text: str) -> DateReading | None:
    """A date that has lost its format and shows as Excel's count of days, or as 20240131."""
    text = text.strip()
    if len(text) == 8 and text.isdecimal():
        return read_date(f"{text[:4]}-{text[4:6]}-{text[6:]}")
    if text.replace(".", "", 1).isdecimal() and 3000 < float(text) < 73000:
        return DateReading(float(text) - _EXCEL_EPOCH, float(text) - _EXCEL_EPOCH)
    return None
