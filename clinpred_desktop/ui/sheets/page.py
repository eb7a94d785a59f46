"""An open sheet with the tools that correct, restrict and extend it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from clinpred_desktop.spreadsheets.reading import Condition
from clinpred_desktop.ui.sheets import edits
from clinpred_desktop.ui.sheets.preview import Preview
from clinpred_desktop.ui.sheets.view_model import SheetViewModel
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    button,
    caption,
    column,
    menu_button,
    refill,
    row,
)
from clinpred_desktop.wording import count

TableDialog = type[edits.RestrictDialog | edits.CutoffDialog | edits.DurationDialog]


class SheetPage(QWidget):
    def __init__(self, sheet: SheetViewModel, *more_tools: QWidget) -> None:
        super().__init__()
        self._sheet = sheet
        self._name, self._size, self.notes = caption("", "heading"), caption(""), Banner()
        self.undo = button("Undo", sheet.undo, "quiet", "rotate-ccw")
        self.changes = button("Changes…", self._list_changes, "quiet", "clipboard-list")
        self.derive = menu_button(
            "Derive",
            "sigma",
            {
                "Yes or no, from a cut-off…": partial(self._edit, edits.CutoffDialog),
                "Time between two dates…": partial(self._edit, edits.DurationDialog),
            },
            "quiet",
        )
        restrict = partial(self._edit, edits.RestrictDialog)
        self.restrict = button("Restrict rows…", restrict, "quiet", "funnel")
        self.layout_button = button(
            "Layout…", lambda: edits.LayoutDialog(self, sheet).open(), "quiet", "settings-2"
        )
        tools = self.undo, self.changes, self.derive, self.restrict, self.layout_button
        header = row(self._name, 8, self._size, STRETCH, *tools, *more_tools, spacing=2)
        self._restrictions = row()
        self.preview = Preview(sheet)
        self.setLayout(column(header, self.notes, self._restrictions, (self.preview, 1), spacing=6))
        sheet.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        table, example = self._sheet.table, self._sheet.example
        if table is None:
            return
        metrics, used = self._name.fontMetrics(), int(table.included.sum())
        self._name.setText(metrics.elidedText(table.name, Qt.TextElideMode.ElideMiddle, 220))
        some = f"{used:,} of " if used < len(table) else ""
        self._size.setText(
            f"{some}{count(len(table), 'row')}, {count(len(table.columns), 'column')}"
        )
        notes = table.sheet.notes
        if example:
            notes.insert(0, f"Example data, for practice: {example.citation}. {example.licence}.")
        self.notes.say(" ".join(notes), "info")
        self.undo.setEnabled(self._sheet.can_undo)
        chips = [
            button(f"Only where {condition.text}", partial(self._lift, condition), icon="x")
            for condition in table.reading.restrictions
        ]
        refill(self._restrictions, [*chips, STRETCH] if chips else [])

    def _lift(self, condition: Condition) -> None:
        reading = self._sheet.reading
        others = [other for other in reading.restrictions if other != condition]
        self._sheet.read_as(reading.replace(restrictions=others))

    def _edit(self, dialog: TableDialog) -> None:
        if self._sheet.table:
            dialog(self, self._sheet, self._sheet.table).open()

    def _list_changes(self) -> None:
        if self._sheet.table:
            edits.ChangesDialog(self, self._sheet.table).open()
