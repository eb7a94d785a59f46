"""Build, step 1: open a sheet and see how it was read."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.examples import examples
from clinpred_desktop.spreadsheets.reading import Condition
from clinpred_desktop.ui.sheets import edits, opening
from clinpred_desktop.ui.sheets.preview import Preview
from clinpred_desktop.ui.sheets.view_model import SheetViewModel
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    Item,
    button,
    caption,
    card,
    centred,
    column,
    emblem,
    label,
    menu_button,
    panel,
    refill,
    row,
    tip,
)
from clinpred_desktop.wording import count


class DataStep(QWidget):
    def __init__(self, sheet: SheetViewModel) -> None:
        super().__init__()
        self._sheet = sheet
        self.problem = Banner()
        self.correct = button("Set the layout…", self._lay_out, "link")
        self.correct.hide()
        self._pages = QStackedWidget()
        self._pages.addWidget(self._start_page())
        self._pages.addWidget(self._sheet_page())
        self.setLayout(column(row((self.problem, 1), self.correct), (self._pages, 1)))
        sheet.changed.connect(self._show_sheet)
        sheet.failed.connect(self._fail)
        self._show_start()

    def _start_page(self) -> QWidget:
        self.choose = button(
            "Open a file…",
            lambda: opening.choose_file(self, self._sheet),
            "primary",
            "folder-open",
            "Ctrl+O",
        )
        self.paste = button(
            "Paste cells", lambda: opening.paste(self._sheet), "", "clipboard-paste", "Ctrl+V"
        )
        self._back = button("", lambda: self._pages.setCurrentIndex(1), "link")
        drop = column(
            STRETCH,
            emblem("file-spreadsheet", 48),
            centred("Drop a spreadsheet here", "title"),
            centred(
                "One row for each patient, with the outcome and what was known "
                "beforehand.\nExcel, CSV, OpenDocument, SPSS, Stata or "
                "SAS. The file is never changed.",
                "muted",
            ),
            8,
            row(STRETCH, self.choose, self.paste, STRETCH),
            row(STRETCH, self._back, STRETCH),
            STRETCH,
            spacing=10,
            margin=20,
        )
        self.examples: dict[str, QPushButton] = {}
        items: list[Item] = [label("Try an example", "heading")]
        for example in examples():
            made = self.examples[example.key] = button(
                f"Open {example.title}", partial(self._sheet.open, example.data)
            )
            source = label(f"{example.citation}. {example.licence}.", "hint")
            items += [label(example.about), source, row(made, STRETCH), 4]
        self._recent = column(spacing=0)
        side = column(
            card(*items, spacing=6),
            (card(label("Recent files", "heading"), self._recent, STRETCH), 1),
            spacing=10,
        )
        return panel(row((panel(drop, "drop"), 1), panel(side, width=420), spacing=10))

    def _sheet_page(self) -> QWidget:
        self._name, self._size, self.notes = caption("", "heading"), caption(""), Banner()
        self._name.setMaximumWidth(260)
        self.undo = button("Undo", self._sheet.undo, "quiet", "rotate-ccw")
        self.another = button("Open another…", self._show_start, "quiet", "folder-open")
        self.layout_button = button("Layout…", self._lay_out, "quiet", "settings-2")
        self.restrict = button(
            "Restrict rows…", partial(self._edit, edits.RestrictDialog), "quiet", "funnel"
        )
        derivations = {
            "Yes or no, from a cut-off…": partial(self._edit, edits.CutoffDialog),
            "Time between two dates…": partial(self._edit, edits.DurationDialog),
        }
        self.derive = menu_button("Derive", "sigma", {**derivations}, "quiet")
        self.changes = button("Changes…", self._list_changes, "quiet", "clipboard-list")
        tools = (
            self.undo,
            self.changes,
            self.derive,
            self.restrict,
            self.layout_button,
            self.another,
        )
        self._restrictions = row()
        self.preview = Preview(self._sheet)
        header = row(self._name, 8, self._size, STRETCH, *tools, spacing=2)
        return panel(column(header, self.notes, self._restrictions, (self.preview, 1), spacing=6))

    def _show_start(self) -> None:
        table = self._sheet.table
        self._back.setText(f"Back to {table.name}".replace("&", "&&") if table else "")
        self._back.setVisible(table is not None)
        self.recent = []
        for name in self._sheet.session.settings.recent_files:
            short = self.fontMetrics().elidedText(
                Path(name).name, Qt.TextElideMode.ElideMiddle, 360
            )
            self.recent.append(button(short, partial(self._sheet.open, Path(name)), "link"))
            self.recent[-1].setToolTip(tip(name))
        refill(
            self._recent, self.recent or [label("Files that you open are listed here.", "muted")]
        )
        self._pages.setCurrentIndex(0)

    def _show_sheet(self) -> None:
        table, example = self._sheet.table, self._sheet.example
        assert table is not None
        self.problem.say()
        self.correct.hide()
        self._name.setText(
            self._name.fontMetrics().elidedText(table.name, Qt.TextElideMode.ElideMiddle, 220)
        )
        used = int(table.included.sum())
        rows = (
            count(len(table), "row") if used == len(table) else f"{used:,} of {len(table):,} rows"
        )
        self._size.setText(f"{rows}, {count(len(table.columns), 'column')}")
        credit = (
            [f"Example data, for practice: {example.citation}. {example.licence}."]
            if example
            else []
        )
        self.notes.say(" ".join([*credit, *table.sheet.notes]), "info")
        self.undo.setEnabled(self._sheet.can_undo)
        chips = [
            button(f"Only where {c.text}", partial(self._lift, c), icon="x")
            for c in table.reading.restrictions
        ]
        refill(self._restrictions, [*chips, STRETCH] if chips else [])
        self._pages.setCurrentIndex(1)

    def _fail(self, error: UserError) -> None:
        self.problem.say(error)
        self.correct.setVisible(self._sheet.unread is not None)

    def _lift(self, condition: Condition) -> None:
        reading = self._sheet.reading
        self._sheet.read_as(
            reading.replace(restrictions=[c for c in reading.restrictions if c != condition])
        )

    def _lay_out(self) -> None:
        edits.LayoutDialog(self, self._sheet).open()

    def _edit(
        self, dialog: type[edits.RestrictDialog | edits.CutoffDialog | edits.DurationDialog]
    ) -> None:
        if self._sheet.table:
            dialog(self, self._sheet, self._sheet.table).open()

    def _list_changes(self) -> None:
        if self._sheet.table:
            edits.ChangesDialog(self, self._sheet.table).open()
