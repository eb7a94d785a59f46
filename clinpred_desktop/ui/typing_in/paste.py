"""Pasting a table of coefficients, and seeing what will be taken from it."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from clinpred_desktop.ui.dialogs import Dialog
from clinpred_desktop.ui.typing_in.view_model import DraftViewModel
from clinpred_desktop.ui.widgets import Choice, label, panel, row, titled
from clinpred_desktop.wording import count, listed, quoted
from clinpred_desktop.workflows.typing_in.draft import LINEAR, filled
from clinpred_desktop.workflows.typing_in.pasting import Pasted, read_coefficients


class PasteDialog(Dialog):
    def __init__(self, parent: QWidget, typed: DraftViewModel) -> None:
        super().__init__(parent, "Paste a table of coefficients")
        self._typed = typed
        self._pasted: Pasted | None = None
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setAccessibleName("The table")
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.setFixedHeight(220)
        self.text.textChanged.connect(self._read)
        self.column = Choice("Column", prompt="Choose the column")
        self.column.picked.connect(self._show_taken)
        self.scale = Choice("Scale", [("Coefficients", False), ("Odds or hazard ratios", True)])
        self.scale.select(typed.draft.exponentiated)
        scale = panel(titled("Which holds", self.scale))
        self._taken = label(role="muted")
        self.lay_out(
            label("From a paper, a spreadsheet, R or Stata: a row for each term.", "muted"),
            self.text,
            row((titled("Take the column", self.column), 2), (scale, 1), spacing=12),
            self._taken,
            action="Replace the terms" if filled(typed.draft.terms) else "Use these terms",
            width=720,
        )
        if typed.draft.form == LINEAR:
            scale.hide()
        self._read()

    def submit(self) -> None:
        assert self._pasted is not None
        rows = self._pasted.rows(self.column.value)
        self._typed.take_terms(rows, exponentiated=self.scale.value)
        self.accept()

    def _read(self) -> None:
        self._pasted = None
        self.column.offer([])
        self.attempt(self._offer_columns)
        self._show_taken()

    def _offer_columns(self) -> None:
        if not self.text.toPlainText().strip():
            return
        pasted = self._pasted = read_coefficients(self.text.toPlainText())
        titles = [title or f"Column {at + 1}" for at, title in enumerate(pasted.titles)]
        options = [
            (f"{title}:  {';  '.join(numbers[:3])} …", at)
            for at, (title, numbers) in enumerate(zip(titles, pasted.columns, strict=True))
        ]
        self.column.offer(options, pasted.likeliest)

    def _show_taken(self) -> None:
        pasted, column = self._pasted, self.column.value
        self.primary.setEnabled(column is not None)
        self._taken.clear()
        if pasted is None:
            return
        if column is not None and pasted.holds_ratios(column) is not None:
            self.scale.select(pasted.holds_ratios(column))
        text = f"{count(len(pasted.terms), 'term')}: {listed(pasted.terms, most=12)}."
        if pasted.left_out:
            text += f"\nLeft out, with no number: {listed(list(map(quoted, pasted.left_out)))}."
        self._taken.setText(text)
