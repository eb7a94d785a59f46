"""A page is a stack of strips: a line of text, a line of a table, a row of charts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtGui import QTextLayout, QTextOption

from clinpred_desktop.reports.pictures.ink import Brush, text_width, typeface

_LEADING = 1.42


@dataclass(frozen=True)
class Strip:
    height: float
    paint: Callable[[Brush], None] | None = None  # From its own top left corner. None for a gap.
    keep: bool = False  # On the same page as the next.
    header: Sequence["Strip"] = ()  # Repeated above it, should it come first on a page.


def height_of(strips: Sequence[Strip]) -> float:
    return sum(strip.height for strip in strips)


def line_height(size: int) -> float:
    return _LEADING * size


def wrapped(text: str, width: float, size: int, *, bold: bool = False) -> list[str]:
    """A word that is longer than a line is broken, never cut off."""
    lines = []
    for raw in text.splitlines() or [""]:
        paragraph = "".join(" " if letter < " " else letter for letter in raw)
        if text_width(paragraph, size, bold=bold) <= width + 0.01:
            lines.append(paragraph)
            continue
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout = QTextLayout(paragraph, typeface(size, bold=bold))
        layout.setTextOption(option)
        units = paragraph.encode("utf-16-le", "replace")  # Qt counts in these.
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width + 0.5)
            start, end = line.textStart(), line.textStart() + line.textLength()
            lines.append(units[2 * start : 2 * end].decode("utf-16-le", "replace").rstrip())
        layout.endLayout()
    return lines


def held_together(strips: Sequence[Strip], ends: int = 2) -> list[Strip]:
    """So that no page break leaves fewer than `ends` of them on their own."""
    last = len(strips) - 1
    return [
        replace(strip, keep=True) if at < last and (at < ends - 1 or at > last - ends) else strip
        for at, strip in enumerate(strips)
    ]


def leading_in(strips: Sequence[Strip]) -> list[Strip]:
    return [replace(strip, keep=True) for strip in strips]


def paragraph(
    text: str, width: float, colour: str, size: int, *, bold: bool = False, indent: float = 0
) -> list[Strip]:
    height = line_height(size)

    def strip(line: str) -> Strip:
        return Strip(height, lambda b: b.text(indent, height / 2, line, colour, size, bold=bold))

    return held_together([strip(line) for line in wrapped(text, width - indent, size, bold=bold)])


def paginated(strips: Sequence[Strip], depth: float) -> list[list[Strip]]:
    runs: list[list[Strip]] = [[]]
    for strip in strips:
        runs[-1].append(strip)
        if not strip.keep:
            runs.append([])
    pages: list[list[Strip]] = [[]]
    used = 0.0
    for run in filter(None, runs):
        whole = height_of([*run[0].header, *run]) <= depth
        for part in [run] if whole else [[strip] for strip in run]:
            if used + height_of(part) > depth and used:
                while part and part[0].paint is None:  # No page starts with a gap.
                    part = part[1:]
                if not part:
                    used = depth
                    continue
                pages.append([*part[0].header])
                used = height_of(pages[-1])
            pages[-1] += part
            used += height_of(part)
    return pages
