"""A report is data: built once, then shown on screen or written to a workbook or a PDF."""

import math
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from clinpred_desktop.schema import Frozen
from clinpred_desktop.scoring.estimate import Estimate
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.scoring.status import Status

Cell = str | int | float | None
Style = Literal["main", "points", "rings", "chosen", "reference", "other"]
MARKED = ("points", "rings", "chosen")


class Format(StrEnum):
    """Each is an Excel number format."""

    TEXT = "@"
    COUNT = "#,##0"
    ONE_PLACE = "0.0"
    TWO_PLACES = "0.00"
    THREE_PLACES = "0.000"
    FOUR_PLACES = "0.0000"
    SIX_PLACES = "0.000000"
    WHOLE_PERCENT = "0%"
    PERCENT = "0.0%"
    FULL = "General"

    def show(self, cell: Cell) -> str:
        if cell is None or isinstance(cell, str):
            return cell or ""
        places = len(self.partition(".")[2].rstrip("%"))
        if self in (Format.FULL, Format.TEXT):
            return f"{cell:.10g}"
        return f"{cell:z,.{places}{'%' if self.endswith('%') else 'f'}}"


class Heading(Frozen):
    title: str
    format: Format = Format.TEXT
    group: str = ""  # A heading above this one, shared with its neighbours.


class Text(Frozen):
    kind: Literal["text"] = "text"
    text: str
    style: Literal["body", "heading", "note", "warning"] = "body"
    quotes_cells: bool = False


class Facts(Frozen):
    kind: Literal["facts"] = "facts"
    items: tuple[tuple[str, str], ...]


class Table(Frozen):
    kind: Literal["table"] = "table"
    headings: tuple[Heading, ...]
    rows: tuple[tuple[Cell, ...], ...]

    @classmethod
    def of(cls, headings: Sequence[Heading], rows: Iterable[Sequence[Cell]]) -> "Table":
        return cls(headings=tuple(headings), rows=[[_defined(c) for c in row] for row in rows])

    @property
    def is_prose(self) -> bool:
        """All words, and some of them sentences, which must be wrapped."""
        lengths = (len(str(cell)) for row in self.rows for cell in row)
        return all(h.format is Format.TEXT for h in self.headings) and max(lengths, default=0) > 36

    def shares(self) -> list[float]:
        """How the width of prose is best divided among its columns."""
        columns = zip([head.title for head in self.headings], *self.rows, strict=True)
        weights = [min(max(len(str(cell or "")) for cell in one), 60) + 4 for one in columns]
        return [weight / sum(weights) for weight in weights]

    def texts(self) -> list[list[str]]:
        """The headings, and then each row as it is shown."""
        rows = [
            [head.format.show(cell) for head, cell in zip(self.headings, row, strict=True)]
            for row in self.rows
        ]
        return [[head.group or head.title for head in self.headings], *rows]

    def without(self, unwanted: Callable[[Heading], bool]) -> "Table":
        kept = [index for index, head in enumerate(self.headings) if not unwanted(head)]
        return Table.of(
            [self.headings[i] for i in kept], ([row[i] for i in kept] for row in self.rows)
        )


class Series(Frozen):
    name: str
    style: Style
    shade: int = 0  # Tells apart several of one style.
    x: tuple[float, ...]
    y: tuple[float, ...]
    # A line has these as a band; points have them as error bars.
    lower: tuple[float, ...] = ()
    upper: tuple[float, ...] = ()


class Scale(Frozen):
    title: str
    low: float = 0
    high: float = 1
    format: Format = Format.WHOLE_PERCENT
    names: tuple[tuple[float, str], ...] = ()  # Ticks, in place of numbers.


class Chart(Frozen):
    title: str
    x: Scale
    y: Scale
    series: tuple[Series, ...]
    sideways: bool = False  # With x running down the page.


class Charts(Frozen):
    """Side by side."""

    kind: Literal["charts"] = "charts"
    charts: tuple[Chart, ...]


class NomogramOf(Frozen):
    kind: Literal["nomogram"] = "nomogram"
    model: Model


Block = Annotated[Text | Facts | Table | Charts | NomogramOf, Field(discriminator="kind")]


class Section(Frozen):
    title: str
    blocks: tuple[Block, ...]


class Evidence(Frozen):
    """A report's headline, for the documents that quote it."""

    basis: str
    rows: int
    checked_on: str
    measures: dict[str, Estimate]
    verdict: str  # Blank for a fit's own report.


class Report(Frozen):
    title: str
    label: str  # What kind of report it is, and when it was made.
    status: Status | None  # The model's, which may change after the report is made.
    example: bool
    sections: tuple[Section, ...]
    one_page: bool = False  # On paper, however much it holds.
    evidence: Evidence | None = None

    def first_table(self, title: str) -> Table | None:
        """In the section with this title."""
        blocks = (block for one in self.sections if one.title == title for block in one.blocks)
        return next((block for block in blocks if isinstance(block, Table)), None)

    def without_cells(self) -> "Report":
        """A stray cell could hold anything, a patient's name included."""

        def kept(section: Section) -> Section:
            blocks = [b for b in section.blocks if not (isinstance(b, Text) and b.quotes_cells)]
            return section.replace(blocks=blocks)

        return self.replace(sections=[kept(section) for section in self.sections])

    @property
    def subtitle(self) -> str:
        marks = [self.status.text] if self.status else []
        return " · ".join([self.label, *marks, *["Example, for practice"] * self.example])


def _defined(cell: Cell) -> Cell:
    return (float(cell) if math.isfinite(cell) else None) if isinstance(cell, float) else cell


def heading(text: str) -> Text:
    return Text(text=text, style="heading")


def note(text: str) -> Text:
    return Text(text=text, style="note")


def in_rows(charts: Sequence[Chart], across: int = 2) -> list[Charts]:
    return [Charts(charts=charts[at : at + across]) for at in range(0, len(charts), across)]


def with_interval(group: str, shown_as: Format) -> list[Heading]:
    return [Heading(title=t, format=shown_as, group=group) for t in ("Estimate", "Lower", "Upper")]


def cells(figure: Estimate) -> tuple[Cell, Cell, Cell]:
    return figure.estimate, figure.lower, figure.upper
