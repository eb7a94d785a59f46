"""Setting a table on a page. One that is too wide is set smaller, then in several parts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QRectF

from clinpred_desktop.reports.columns import Column, columns_of
from clinpred_desktop.reports.content import Facts, Table
from clinpred_desktop.reports.pdf_strips import (
    Strip,
    height_of,
    held_together,
    leading_in,
    line_height,
    paragraph,
    wrapped,
)
from clinpred_desktop.reports.pictures.ink import LIGHT, Brush, text_width

_PAD = 6
_WORDS = 130  # Words are not squeezed into a column narrower than this.
_LONG_TABLE = 30  # In rows.
_SHORT_TABLE = 400  # In pixels. One no taller is not broken.


@dataclass(frozen=True)
class _Setting:
    """A column as it is to be set."""

    title: str
    cells: Sequence[str]
    numeric: bool
    least: float
    width: float
    colour: str = LIGHT.text


def _measured(column: Column, size: int, gap: str) -> _Setting:
    cells = column.joined(gap)
    widest = max((text_width(ln, size) for cell in cells for ln in cell.splitlines()), default=0)
    title = text_width(column.title, size, bold=True)
    word = max((text_width(word, size, bold=True) for word in column.title.split()), default=0)
    heading = min(max(word, title / 2.5), _WORDS)
    least = max(heading, min(widest, 2 * _WORDS if column.numeric else _WORDS))
    wanted = max(least, widest, min(title, 1.5 * _WORDS))
    return _Setting(column.title, cells, column.numeric, least + 2 * _PAD, wanted + 2 * _PAD)


def _least(columns: Sequence[_Setting]) -> float:
    return sum(column.least for column in columns)


def _fitted(columns: Sequence[_Setting], width: float) -> list[_Setting]:
    wanted = sum(column.width for column in columns)
    if wanted <= width:
        # A narrow table is not spread so far that the eye loses its row.
        extra = min((width - wanted) / len(columns), width if wanted > 0.55 * width else 50)
        return [replace(column, width=column.width + extra) for column in columns]
    # The columns that need little are satisfied first, and long sentences share what is left.
    spare, widths = width - _least(columns), {}
    order = sorted(range(len(columns)), key=lambda at: columns[at].width - columns[at].least)
    for done, at in enumerate(order):
        column = columns[at]
        weights = [1 if columns[other].numeric else 4 for other in order[done:]]
        given = min(column.width - column.least, spare * weights[0] / sum(weights))
        widths[at], spare = column.least + given, spare - given
    return [replace(column, width=widths[at]) for at, column in enumerate(columns)]


def _parts(columns: Sequence[_Setting], width: float) -> list[list[_Setting]]:
    """As few and as even as can be, each starting with the columns that name the rows."""
    first_is_enough = len(set(columns[0].cells)) == len(columns[0].cells)
    names = list(columns[: 1 if first_is_enough else 2])

    def packed(room: float) -> list[list[_Setting]]:
        parts = [list(names)]
        for column in columns[len(names) :]:
            if len(parts[-1]) > len(names) and _least([*parts[-1], column]) > room:
                parts.append(list(names))
            parts[-1].append(column)
        return parts

    fewest = len(packed(width))
    trials = (packed(width * share / 20) for share in range(10, 21))
    return next(parts for parts in trials if len(parts) == fewest)


def _row(
    columns: Sequence[_Setting], texts: Sequence[str], size: int, *, header: bool = False
) -> list[Strip]:
    """A strip for each line, so that even a row taller than a page can be broken."""
    cells = [
        wrapped(text, column.width - 2 * _PAD, size, bold=header)
        for column, text in zip(columns, texts, strict=True)
    ]
    count, width = max(map(len, cells)), sum(column.width for column in columns)
    pad = 1.2 if len(columns[0].cells) > 2 * _LONG_TABLE and not header else 2.5
    if header:
        cells = [[""] * (count - len(lines)) + lines for lines in cells]

    def strip(at: int) -> Strip:
        above, below = pad * (at == 0), pad * (at == count - 1)
        height = above + line_height(size) + below

        def paint(brush: Brush) -> None:
            if header and at == 0:
                depth = count * line_height(size) + 2 * pad
                brush.box(QRectF(0, 0, width, depth), LIGHT.accent_wash)
            elif below and not header:
                brush.line(0, height, width, height, LIGHT.line, 0.7)
            left, y = 0.0, above + line_height(size) / 2
            for column, lines in zip(columns, cells, strict=True):
                if at < len(lines) and lines[at]:
                    x = left + (column.width - _PAD if column.numeric else _PAD)
                    brush.text(
                        x, y, lines[at], column.colour, size, bold=header, anchor=column.numeric
                    )
                left += column.width

        return Strip(height, paint)

    return held_together([strip(at) for at in range(count)], 5)


def _set(columns: Sequence[_Setting], size: int) -> list[Strip]:
    header = leading_in(_row(columns, [column.title for column in columns], size, header=True))
    cells = zip(*(column.cells for column in columns), strict=True)
    rows = [[replace(line, header=header) for line in _row(columns, one, size)] for one in cells]
    return [*header, *_stacked(rows)]


def _stacked(rows: Sequence[list[Strip]]) -> list[Strip]:
    """No page break leaves the first row or the last on its own."""
    short, strips = sum(map(height_of, rows)) <= _SHORT_TABLE, []
    for at, lines in enumerate(rows):
        near_an_end = short or at < 1 or at >= len(rows) - 2
        strips += leading_in(lines) if near_an_end and at < len(rows) - 1 else lines
    return strips


def table_strips(table: Table, width: float) -> list[Strip]:
    shown = columns_of(table)
    # An interval goes under its estimate only to save a split, and never in a long table.
    styles = [(11, " "), (10, " "), *[(10, "\n")] * (len(table.rows) < _LONG_TABLE)]
    trials = ((s, _parts([_measured(one, s, gap) for one in shown], width)) for s, gap in styles)
    size, parts = min(trials, key=lambda trial: len(trial[1]))
    strips: list[Strip] = []
    for number, part in enumerate(parts):
        if number:
            caption = f"The same rows, further columns ({number + 1} of {len(parts)})"
            strips += leading_in([Strip(12), *paragraph(caption, width, LIGHT.muted, 10), Strip(3)])
        strips += _set(_fitted(part, width), size)
    return strips


def facts_strips(facts: Facts, width: float) -> list[Strip]:
    widest = max((text_width(name, 11) for name, _ in facts.items), default=0)
    names = min(max(widest + 4 * _PAD, 120), 0.3 * width)
    columns = [
        _Setting("", (), False, names, names, LIGHT.muted),
        _Setting("", (), False, width - names, width - names),
    ]
    return _stacked([_row(columns, item, 11) for item in facts.items])
