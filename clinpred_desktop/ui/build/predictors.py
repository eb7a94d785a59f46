"""Ticking the predictors, and saying how each is asked for and modelled."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem

from clinpred_desktop.errors import UserError
from clinpred_desktop.fitting.describing import usual_limits
from clinpred_desktop.fitting.recipe import Predictor
from clinpred_desktop.spreadsheets.column import Column
from clinpred_desktop.spreadsheets.kinds import looks_like_codes
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.ui.build.question_model import QuestionViewModel
from clinpred_desktop.ui.report.table import LEFT, plain_look
from clinpred_desktop.ui.widgets import Choice, line_edit, set_role, tip
from clinpred_desktop.values import number_text, parse_number, tidy
from clinpred_desktop.workflows.matching import usual_label

NAME, LABEL, UNIT, SHAPE, MINIMUM, MAXIMUM = range(6)
# Each shape is a log's shift and a number of knots.
_SHAPES = {
    "Straight line": (None, 0),
    "Log": (0.0, 0),
    "Log of x + 1": (1.0, 0),
    "Spline, 3 knots": (None, 3),
    "Spline, 4 knots": (None, 4),
    "Spline, 5 knots": (None, 5),
    "Spline of the log": (0.0, 4),
}
_AS_CATEGORY = "As a category"


class PredictorTable(QTableWidget):
    """Only ticked rows have editors, so that a sheet of 2,000 columns stays quick."""

    ticked = Signal()

    def __init__(self, question: QuestionViewModel) -> None:
        super().__init__(0, 6)
        self._question = question
        self._columns: list[Column] = []
        self.setAccessibleName("Predictors")
        plain_look(self)
        self.setAlternatingRowColors(False)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.verticalHeader().setDefaultSectionSize(36)
        self.setHorizontalHeaderLabels(
            ["Column", "Label on the form", "Unit", "Shape", "Lowest", "Highest"]
        )
        header = self.horizontalHeader()
        header.setDefaultAlignment(LEFT)
        for section, width in ((UNIT, 78), (SHAPE, 134), (MINIMUM, 58), (MAXIMUM, 58)):
            header.resizeSection(section, width)
        for section in (NAME, LABEL):
            header.setSectionResizeMode(section, QHeaderView.ResizeMode.Stretch)
        self.itemChanged.connect(self._tick)
        self.itemPressed.connect(self._toggle)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and (item := self.item(self.currentRow(), NAME)):
            self._toggle(item)
        else:
            super().keyPressEvent(event)

    def _toggle(self, item: QTableWidgetItem) -> None:
        ticked = item.checkState() == Qt.CheckState.Checked
        item.setCheckState(Qt.CheckState.Unchecked if ticked else Qt.CheckState.Checked)

    def show_columns(self, outcomes: Sequence[str | None]) -> None:
        table = self._question.sheet.table
        self._columns = (
            [c for c in table.columns if c.kind.can_predict and c.name not in outcomes]
            if table
            else []
        )
        with QSignalBlocker(self):
            self.setRowCount(0)
            self.setRowCount(len(self._columns))
            for index, column in enumerate(self._columns):
                item = QTableWidgetItem(column.name)
                item.setFlags(Qt.ItemFlag.ItemIsEnabled)  # The whole cell toggles it.
                item.setToolTip(tip(f"{column.name}: {column.kind}"))
                used = column.name in self._question.predictors
                item.setCheckState(Qt.CheckState.Checked if used else Qt.CheckState.Unchecked)
                self.setItem(index, NAME, item)
                if used:
                    self._add_editors(index)

    def tick_all(self, ticked: bool) -> None:
        for index in range(self.rowCount()):
            if item := self.item(index, NAME):
                item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)

    def _tick(self, item: QTableWidgetItem) -> None:
        name, used = self._columns[item.row()].name, item.checkState() == Qt.CheckState.Checked
        self._question.set_predictor(name, Predictor(column=name) if used else None)
        if used:
            self._add_editors(item.row())
        else:
            for section in range(LABEL, MAXIMUM + 1):
                self.removeCellWidget(item.row(), section)
        self.ticked.emit()

    def _add_editors(self, index: int) -> None:
        column = self._columns[index]
        name, predictor = column.name, self._question.predictors[column.name]
        title = line_edit(f"Label of {name}", usual_label(column), predictor.label)
        title.textEdited.connect(lambda text: self._change(name, label=tidy(text)))
        self.setCellWidget(index, LABEL, title)
        if column.kind is not Kind.NUMBER:
            return
        unit = line_edit(
            f"Unit of {name}", text=column.typed.unit if predictor.unit is None else predictor.unit
        )
        unit.textEdited.connect(lambda text: self._change(name, unit=tidy(text)))
        self.setCellWidget(index, UNIT, unit)
        codes = [(_AS_CATEGORY, _AS_CATEGORY)] if looks_like_codes(column.values[:5000]) else []
        shape = Choice(f"Shape of {name}", [*((text, text) for text in _SHAPES), *codes])
        shape.select(
            next(
                (t for t, s in _SHAPES.items() if s == (predictor.log_shift, predictor.knots)), None
            )
        )
        shape.picked.connect(partial(self._shape, column))
        self.setCellWidget(index, SHAPE, shape)
        known = column.values[column.values == column.values]
        limits = usual_limits(name, column.typed.unit, known) if len(known) else (None, None)
        for section, field, limit in zip(
            (MINIMUM, MAXIMUM), ("minimum", "maximum"), limits, strict=True
        ):
            given = getattr(predictor, field)
            texts = ["" if value is None else number_text(value) for value in (limit, given)]
            editor = line_edit(f"Possible {field} of {name}", *texts)
            editor.setToolTip("The form refuses a value past this as impossible.")
            editor.textEdited.connect(partial(self._limit, name, field, editor))
            self.setCellWidget(index, section, editor)

    def _change(self, name: str, **changes: object) -> None:
        self._question.set_predictor(name, self._question.predictors[name].replace(**changes))

    def _shape(self, column: Column, shape: str) -> None:
        if shape == _AS_CATEGORY:
            self._question.sheet.set_kind(column, Kind.CATEGORY)
        else:
            self._change(column.name, log_shift=_SHAPES[shape][0], knots=_SHAPES[shape][1])

    def _limit(self, name: str, field: str, editor: QLineEdit, text: str) -> None:
        key, value = f"{name}\n{field}", None
        self._question.mistakes.pop(key, None)
        try:
            value = (
                parse_number(text, mark=self._question.sheet.session.mark) if text.strip() else None
            )
        except UserError as error:
            self._question.mistakes[key] = UserError(
                f"The {field} of {name}: {error.cause}", error.remedy
            )
        set_role(editor, "invalid" if key in self._question.mistakes else "")
        self._change(name, **{field: value})
