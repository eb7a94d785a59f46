"""One column's profile, with its type, levels and questions."""

from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from clinpred_desktop.reports.pictures.ink import Brush
from clinpred_desktop.scoring.inputs import MOST_LEVELS
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.kinds import looks_like_codes
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.ui.assess.canvases import Canvas
from clinpred_desktop.ui.sheets.questions import question_items
from clinpred_desktop.ui.sheets.view_model import SheetViewModel
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Choice,
    Item,
    caption,
    column,
    icon_button,
    label,
    line_edit,
    refill,
    row,
    scrolling,
    titled,
)
from clinpred_desktop.wording import capitalised
from clinpred_desktop.workflows.profile import Profile, profile


class ColumnPanel(QWidget):
    def __init__(self, sheet: SheetViewModel) -> None:
        super().__init__()
        self._sheet, self._job = sheet, sheet.session.job(self)
        self.shown: Column | None = None
        self.names: list[QLineEdit] = []
        self._items = column(spacing=10)
        self._items.setContentsMargins(0, 0, 2, 0)
        self.setLayout(column(scrolling(self._items)))

    def show_column(self, chosen: Column) -> None:
        self._job.start(
            lambda _: profile(chosen), partial(self._show, chosen), self._sheet.failed.emit
        )

    def _show(self, chosen: Column, found: Profile) -> None:
        self.shown = chosen
        editing = next((name.accessibleName() for name in self.names if name.hasFocus()), None)
        self.names = []
        self.kind = Choice("Type", [(capitalised(kind), kind) for kind in Kind])
        self.kind.select(chosen.kind)
        self.kind.setEnabled(not chosen.sources)
        self.kind.picked.connect(lambda kind: self._sheet.set_kind(chosen, Kind(kind)))
        hint = ""
        if chosen.kind is Kind.NUMBER and looks_like_codes(chosen.values):
            hint = "If these numbers are codes, make this a category."
        elif not chosen.kind.can_predict:
            hint = "This type is never a predictor."
        rows = len(chosen.values)
        items: list[Item] = [label(chosen.name, "heading"), titled("Type", self.kind, hint)]
        items += question_items(self._sheet, chosen.doubts)
        missing = f"{found.missing:,} of {rows:,} missing ({found.missing / rows:.1%})"
        items.append(label(missing if found.missing else "None missing", "muted"))
        if chosen.kind.has_levels and len(chosen.levels) <= MOST_LEVELS and not chosen.sources:
            items += self._levels(chosen, found)
        else:
            items.append(label(capitalised(found.summary)))
        if found.ends:
            canvas = Canvas(f"Histogram of {chosen.name}", 130)
            canvas.draw(partial(_paint_histogram, found))
            items.append(canvas)
        refill(self._items, [*items, STRETCH])
        for name in self.names:  # Tab has just taken the user on to the next level.
            if name.accessibleName() == editing:
                name.setFocus()
                name.selectAll()

    def _levels(self, chosen: Column, found: Profile) -> list[Item]:
        rows = []
        for position, (level, size) in enumerate(zip(chosen.levels, found.counts, strict=False)):
            name = line_edit(f"Name of {level}", "Missing", level)
            name.editingFinished.connect(partial(self._rename, chosen, position, name))
            self.names.append(name)
            up = icon_button(
                f"Move {level} up",
                partial(self._sheet.move_level, chosen, position, -1),
                "arrow-up",
            )
            up.setEnabled(position > 0)
            tally = caption(f"{size:,}")
            tally.setMinimumWidth(52)
            tally.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            rows.append(row((name, 1), tally, up, spacing=4))
        hint = "Type to rename. Give two levels one name to merge them. The first is the reference."
        return [titled("Levels", column(*rows, spacing=4), hint)]

    def _rename(self, chosen: Column, position: int, name: QLineEdit) -> None:
        if name.isModified():
            name.setModified(False)
            self._sheet.rename_level(chosen, position, name.text())


def _paint_histogram(found: Profile, brush: Brush, area: QRectF) -> None:
    base, width = area.height() - 20, area.width() / len(found.counts)
    for index, size in enumerate(found.counts):
        height = max(2, base * size / max(found.counts)) if size else 0
        brush.box(QRectF(index * width, base - height, width - 1.5, height), brush.ink.accent, 1.5)
    brush.line(0, base, area.width(), base, brush.ink.line)
    for anchor, text in enumerate(found.ends or ()):
        brush.text(anchor * area.width(), base + 11, text, brush.ink.muted, anchor=anchor)
