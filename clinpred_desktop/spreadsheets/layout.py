"""Finding the table in a sheet: its header, and the rows that are not patients."""

import re
from dataclasses import dataclass

import numpy as np

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.arrays import Ints
from clinpred_desktop.spreadsheets.grid import Grid, batches
from clinpred_desktop.spreadsheets.kinds import is_no_value
from clinpred_desktop.values import fold, is_missing, read_date, read_numeral, tidy

_SEARCHED_ROWS = 100
# The whole label must fit: "Total hip replacement", "Max Weber" and "SD-014" are patients.
_SUMMARY = re.compile(
    r"\W*((grand |sub-? ?|overall )?totals?|sum|summe|gesamt\w*|mean|average|median|count"
    r"|(?P<or_a_value>n|sd|min|max)|minimum|maximum|std\.? ?dev\w*)"
    r"(\W*| ?[:(=].*| (of|for|all|patients|records|rows|cases|count|number)\b.*)"
)
_SUBTOTAL = re.compile(r"^\W*(sub-? ?)?total\b|\b(sub)?total\W*$", re.I)
_NOTE = re.compile(
    r".*\b(records?|rows?|patients|cases|exported|printed|generated|source|notes?|total|end"
    r"|page|report|confidential)\b.*|[`*#=_-].*"
)


@dataclass(frozen=True)
class SetAside:
    rows: tuple[int, ...]  # As the sheet numbers them.
    reason: str


@dataclass(frozen=True)
class Found:
    header: int
    names: list[str]
    units: list[str]
    body: Ints  # Positions in the grid.
    set_aside: list[SetAside]


def find_table(grid: Grid, header_row: int | None) -> Found:
    filled = np.zeros(len(grid), dtype=np.int16)
    for column in grid.columns:
        filled += column.filled()
    used = np.flatnonzero(filled)
    if not len(used):
        raise UserError(f"{grid.name} has no cells with anything in them.", "Choose another sheet.")
    if grid.labels and len(grid) < 2:
        raise UserError(f"{grid.name} has no rows of data.", "Export it again.")
    if grid.labels:
        return Found(0, grid.row(0), [""] * len(grid.columns), np.arange(1, len(grid)), [])
    header = _header(grid, used, filled) if header_row is None else header_row - grid.first_row
    if header not in used[: 100 * _SEARCHED_ROWS]:
        raise UserError(f"Row {header_row} is empty.", "Choose the row with the column names.")
    names, body = _names(grid, header), used[used > header]
    aside = {"above the header": used[used < header].tolist()}

    units = [""] * len(names)
    if len(body) > 2 and _is_units_row(grid, body):
        units = [tidy(text).strip("()[]-") for text in grid.row(body[0])]
        aside["units"], body = [int(body[0])], body[1:]
    aside["totals or notes below the data"] = footer = _footer(grid, body, filled)
    body = body[: len(body) - len(footer)]
    aside["repeated headers or subtotals"] = inside = _interruptions(grid, header, body)
    body = np.setdiff1d(body, inside, assume_unique=True) if inside else body
    if not len(body):
        raise UserError(
            f"{grid.name} has no rows of data below its header in row {header + grid.first_row}.",
            "Choose another sheet or header row, or export it again.",
        )
    set_aside = [
        SetAside(tuple(row + grid.first_row for row in rows), reason)
        for reason, rows in aside.items()
        if rows
    ]
    return Found(header, names, units, body, set_aside)


def _is_value(text: str) -> bool:
    numeral = read_numeral(text)
    return (numeral is not None and numeral.suffix in ("", "%")) or read_date(text) is not None


def _value_count(row: list[str]) -> int:
    return sum(_is_value(text) for text in row[:200] if text)


def _header(grid: Grid, used: Ints, filled: Ints) -> int:
    """The first wide row of words, unless a better one follows it before the values begin."""
    top = used[:_SEARCHED_ROWS].tolist()
    width = np.sort(filled[top])[-2:][0] if len(top) > 3 else filled[top].max()
    best: int | None = None
    for position, row in enumerate(top):
        if 2 * filled[row] <= width:
            continue
        cells = grid.row(row)
        wordy = 2 * _value_count(cells) < min(filled[row], 200)
        labelled = any(text.endswith(":") for text in cells[:2]) and filled[row] <= 2
        if best is None:
            best = row if wordy and not labelled else None
            continue
        if _value_count(cells):
            if max(filled[row], filled[best]) >= width:
                break
            continue  # Both may be lines of a title, such as "Site, Leeds" and "Year, 2024".
        distinct = len({*cells, ""}) > len({*grid.row(best), ""})
        values_follow = position + 1 < len(top) and _value_count(grid.row(top[position + 1])) > 0
        recurs = len(set(cells) & set(grid.row(top[-1])) - {""}) > 0
        after_gap = row > top[position - 1] + 1 and filled[row] >= filled[best]
        if not recurs and values_follow and (distinct or after_gap) and all(map(_nameable, cells)):
            best = row
    if best is None:
        raise UserError(
            f"{grid.name} has no row of column names.",
            "Add one, or say which row it is (--header-row).",
        )
    return best


def _nameable(text: str) -> bool:
    return not text or not is_missing(text)


def _names(grid: Grid, header: int) -> list[str]:
    """A name merged down over two header rows is stored in the upper one."""
    names = grid.row(header)
    above = grid.row(header - 1) if header else []
    if sum(map(bool, above)) > 1:
        names = [name or upper for name, upper in zip(names, above, strict=True)]
    return [tidy(name) for name in names]


def _numeric_columns(grid: Grid, rows: Ints) -> list[int]:
    sample = rows[np.linspace(0, len(rows) - 1, min(len(rows), 9)).astype(int)]
    return [
        index
        for index, column in enumerate(grid.columns)
        if 2 * sum(_is_value(column.text(row)) for row in sample) > len(sample)
    ]


def _is_units_row(grid: Grid, body: Ints) -> bool:
    cells = grid.row(body[0])
    if _value_count(cells):
        return False
    if not "".join(cells).strip("-"):  # A rule under the header, or dashes for "no unit".
        return True
    over_numbers = [cells[index] for index in _numeric_columns(grid, body[1:])]
    units = [text for text in over_numbers if not is_no_value(text) and text[0] not in "<>"]
    return bool(units) and not _like_a_patient(grid, cells, body[1:50])


def _shape(text: str) -> str:
    return re.sub(r"\d+", "0", fold(text))


def _like_a_patient(grid: Grid, cells: list[str], others: Ints) -> bool:
    """Whether a row has a level that these others have, or an identifier shaped like theirs."""
    words = [(index, text) for index, text in enumerate(cells) if text and not _is_value(text)]
    return any(
        _shape(text) in {_shape(grid.columns[index].text(row)) for row in others}
        for index, text in words[:20]
        if not is_no_value(text)
    )


def _label(grid: Grid, row: int) -> str:
    return fold(next(text for text in grid.row(row) if text))


def _footer(grid: Grid, body: Ints, filled: Ints) -> list[int]:
    """The last rows, as long as each is a summary or a note."""
    footer: list[int] = []
    usual = np.median(filled[body[:1000]]) if len(body) else 0
    for position in range(len(body) - 1, max(0, len(body) - 30), -1):
        row, label = int(body[position]), _label(grid, body[position])
        alone = filled[row] <= 2 and filled[row] < usual and not _is_value(label)
        apart = body[position] - body[max(0, position - 5)] > min(position, 5)
        note = alone and (apart or _NOTE.fullmatch(label) or label.count(" ") > 2)
        if note or _SUMMARY.fullmatch(label):
            if _like_a_patient(grid, grid.row(row), body[:position][-200:]):
                break
        elif not _sums_the_rest(grid, body[: position + 1], filled):
            break
        footer.insert(0, row)
    # "Max" and "N" are statistics only beside others.
    if len(footer) == 1 and (summary := _SUMMARY.fullmatch(_label(grid, footer[0]))):
        return [] if summary["or_a_value"] else footer
    return footer


def _is_total(grid: Grid, row: int, others: Ints) -> bool:
    """Whether a row has a number that is far above those of these others."""
    for column in grid.columns[:200]:
        if _is_value(text := column.text(row)) and not read_date(text):
            largest = max(abs(_number(column.text(other))) for other in others)
            if abs(_number(text)) > 3 * largest > 0:
                return True
    return False


def _sums_the_rest(grid: Grid, rows: Ints, filled: Ints) -> bool:
    """A totals row with no label."""
    cells = grid.row(rows[-1])
    if len(rows) < 6 or _value_count(cells) < filled[rows[-1]]:
        return False
    largest = 0.0
    for column, text in zip(grid.columns, cells, strict=True):
        if (total := _number(text)) and total == total:
            above = column.take(rows[:-1])
            texts = sum(_number(above.texts[code]) * n for code, n in above.counts.items())
            if not np.isclose(np.nansum(above.numbers) + texts, total, rtol=1e-4):
                return False
            largest = max(largest, abs(total))
    return largest > 5


def _number(text: str) -> float:
    numeral = read_numeral(text)
    return numeral.value(".") if numeral else 0.0


def _interruptions(grid: Grid, header: int, body: Ints) -> list[int]:
    """Headers repeated on each page, and subtotals."""
    names = grid.row(header)
    found: set[int] = set()
    for index in [index for index, name in enumerate(names) if name][:3]:
        column, name = grid.columns[index], names[index]
        codes = []
        for batch in batches(len(column.texts)):
            texts = column.texts[batch]
            # One search of them all is much quicker than one of each.
            if any(map("\0".join(texts).__contains__, (name, "otal", "OTAL"))):
                codes += [
                    code
                    for code, text in enumerate(texts, batch.start)
                    if text == name or "otal" in text or "OTAL" in text
                ]
        rows = body[np.isin(column.codes[body], codes)] if codes else body[:0]
        others = np.setdiff1d(body[:400], rows)[:200]
        rare = 3 * len(rows) < len(body)  # Or "Total" is a level, as of hip replacement.
        for row in rows.tolist() if len(others) else []:
            if grid.row(row) == names or (rare and _is_subtotal(grid, row, others)):
                found.add(row)
    return sorted(found)


def _is_subtotal(grid: Grid, row: int, others: Ints) -> bool:
    """A subtotal colectomy has a sex, a date or an identifier beside it, or ordinary numbers."""
    label, *rest = [text for text in grid.row(row) if text]
    if not (_SUBTOTAL.search(label) and all(_is_value(t) and not read_date(t) for t in rest)):
        return False
    usual = min(sum(map(bool, grid.row(other))) for other in others[:20])
    return 1 + len(rest) < usual or _is_total(grid, row, others)
