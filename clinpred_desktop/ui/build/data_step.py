"""Build, step 1: open a sheet and see how it was read."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.library.examples import examples
from clinpred_desktop.ui.build.question_model import QuestionViewModel
from clinpred_desktop.ui.sheets import edits, opening
from clinpred_desktop.ui.sheets.page import SheetPage
from clinpred_desktop.ui.widgets import (
    STRETCH,
    Banner,
    Item,
    button,
    card,
    centred,
    column,
    emblem,
    label,
    literal,
    panel,
    refill,
    row,
    scrolling,
    tip,
)
from clinpred_desktop.wording import shortened


class DataStep(QWidget):
    def __init__(self, question: QuestionViewModel) -> None:
        super().__init__()
        self._question, self._sheet = question, question.sheet
        sheet = question.sheet
        self.problem = Banner()
        self.correct = button(
            "Set the layout…", lambda: edits.LayoutDialog(self, sheet).open(), "link"
        )
        self.correct.hide()
        self._pages = QStackedWidget()
        self._pages.addWidget(self._start_page())
        self.another = button("Open another…", self._show_start, "quiet", "folder-open")
        self.page = SheetPage(sheet, self.another)
        self._pages.addWidget(self.page)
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
        self.resume = button("", self._question.resume, icon="rotate-ccw")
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
            row(STRETCH, self._back, self.resume, STRETCH),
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
            made.setFixedWidth(140)
            items += [label(example.about), row((source, 1), made), 4]
        self._recent = column(spacing=0)
        side = column(
            card(*items, spacing=6),
            (card(label("Recent files", "heading"), scrolling(column(self._recent, STRETCH))), 1),
            spacing=10,
        )
        return panel(row((panel(drop, "drop"), 1), panel(side, width=470), spacing=10))

    def _show_start(self) -> None:
        table = self._sheet.table
        self._back.setText(f"Back to {table.name}".replace("&", "&&") if table else "")
        self._back.setVisible(table is not None)
        work = self._question.unfinished if table is None else None
        self.resume.setText(
            literal(f" Carry on with {shortened(Path(work.path).name, 50)}") if work else ""
        )
        self.resume.setVisible(work is not None)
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
        self.problem.say()
        self.correct.hide()
        self._pages.setCurrentIndex(1)

    def _fail(self, error: UserError) -> None:
        self.problem.say(error)
        self.correct.setVisible(self._sheet.unread is not None)
