"""The columns of scores, and the further models, that are to be judged on a sheet."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from clinpred_desktop.errors import UserError
from clinpred_desktop.scoring.model import Model
from clinpred_desktop.spreadsheets.reading import Kind
from clinpred_desktop.ui.sheets.inputs_panel import InputsPanel
from clinpred_desktop.ui.sheets.view_model import SheetViewModel
from clinpred_desktop.ui.widgets import Choice, button, column, label, panel, row, titled
from clinpred_desktop.wording import listed
from clinpred_desktop.workflows.gathering import Applied, ScoreColumn, Subject

_MEANINGS = [
    ("A risk of the event", "risk"),
    ("A score: higher points to the event", "higher"),
    ("A score: lower points to the event", "lower"),
]


class Subjects(QWidget):
    changed = Signal()

    def __init__(self, sheet: SheetViewModel, title: str, models: list[Model]) -> None:
        super().__init__()
        self._sheet, self._models = sheet, models
        self.add = Choice(title, prompt="Add a column or a model")
        self.add.picked.connect(self._add)
        # For each column, what it means; for each model, its inputs.
        self.parts: dict[str, Choice | InputsPanel] = {}
        self._frames: dict[str, QWidget] = {}
        self._list = column()
        self.setLayout(column(titled(title, self.add), self._list))

    def read(self) -> list[Subject]:
        """Raises while something is still to be said."""
        subjects: list[Subject] = []
        for name, part in self.parts.items():
            if isinstance(part, InputsPanel):
                if part.lacking:
                    raise UserError(f"For {name}, choose the column for {listed(part.lacking)}.")
                subjects.append(Applied(part.model, part.sources))
            elif part.value is None:
                raise UserError(
                    f"Say whether {name} is a risk or a score, and which way it points."
                )
            else:
                subjects.append(ScoreColumn(name, part.value))
        return subjects

    def follow_sheet(self) -> None:
        table = self._sheet.table
        assert table is not None
        for name, part in list(self.parts.items()):
            if isinstance(part, InputsPanel):
                part.follow_sheet()
            elif not table.find(name):
                self._forget(name)
        columns = [
            c.name for c in table.columns if c.kind in (Kind.NUMBER, Kind.ORDERED, Kind.CATEGORY)
        ]
        options = [(f"Column: {name}", name) for name in columns if name not in self.parts]
        self.add.offer(
            [*options, *((m.title, m) for m in self._models if m.title not in self.parts)]
        )

    def _add(self, chosen: str | Model) -> None:
        name = chosen if isinstance(chosen, str) else chosen.title
        part: Choice | InputsPanel
        if isinstance(chosen, str):
            part = Choice(f"What {name} is", _MEANINGS, "Say what it is")
            part.picked.connect(self.changed)
        else:
            part = InputsPanel(chosen, self._sheet)
            part.changed.connect(self.changed)
        remove = button("Remove", partial(self._remove, name), "link")
        frame = panel(
            column(row((label(name, "strong"), 1), remove), part, spacing=4, margin=8), "tile"
        )
        self.parts[name], self._frames[name] = part, frame
        self._list.addWidget(frame)
        self.changed.emit()

    def _remove(self, name: str) -> None:
        self.add.setFocus()
        self._forget(name)
        self.changed.emit()

    def _forget(self, name: str) -> None:
        del self.parts[name]
        frame = self._frames.pop(name)
        frame.hide()
        frame.deleteLater()
